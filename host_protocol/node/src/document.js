/** @import * as api from "../types/index.js" */
/** @import { Call, Prepared } from "./call.js" */
import { stat } from "node:fs/promises";

import { hostError, OcrError } from "./errors.js";

/** One version of one file, which each request opens anew. Each has its own deadline. */
export class Document {
  #call;
  #prepared;
  #version;

  /**
   * @param {Call} call
   * @param {api.Source} source
   * @param {{image?: api.ImageSettings, normaliser?: api.Normaliser}} settings
   */
  static async open(call, source, settings) {
    const deadline = call.deadline();
    const prepared = await call.prepare(source, settings, true, deadline);
    return new Document(call, prepared, await deadline.race(versionOf(prepared)));
  }

  /**
   * @param {Call} call
   * @param {Prepared} prepared
   * @param {string | undefined} version
   */
  constructor(call, prepared, version) {
    this.#call = call;
    this.#prepared = prepared;
    this.#version = version;
  }

  /**
   * The pages in order, with as many in work as there are workers.
   * @param {api.Options} options
   * @param {Iterable<number>} [pages]
   * @returns {AsyncGenerator<api.Result, void, undefined>}
   */
  async *pages(options, pages) {
    const ahead = [];
    for (const page of pages ?? Array(await this.#countPages()).keys()) {
      const reply = this.send({ op: "read", options }, page);
      reply.catch(() => {}); // It is heard in its turn, or else nobody wants it.
      if (ahead.push(reply) >= this.#call.workerSet.size) yield (await ahead.shift())?.result;
    }
    for (const reply of ahead) yield (await reply).result;
  }

  /**
   * @param {{op: string, options?: object}} request
   * @param {number} [page]
   */
  async send(request, page) {
    const deadline = this.#call.deadline();
    const requireUnchanged = async () => {
      if ((await deadline.race(versionOf(this.#prepared))) === this.#version) return;
      throw hostError("input_changed", "the file was changed or removed while it was being read");
    };
    const prepared = { ...this.#prepared, image: { ...this.#prepared.image, page } };
    const reply = await this.#call.send(request, prepared, deadline).catch(async (error) => {
      // A changed file is the likelier cause of a worker's complaint.
      if (error instanceof OcrError && error.stage !== "host") await requireUnchanged();
      throw error;
    });
    await requireUnchanged();
    return reply;
  }

  async #countPages() {
    return this.#prepared.image?.pixels ? 1 : (await this.send({ op: "inspect" })).result.page_count;
  }
}

/**
 * Not the change time, which also moves when a viewer or a backup only marks the file.
 * @param {Prepared} prepared
 */
async function versionOf({ image }) {
  const file = image?.path ? await stat(image.path, { bigint: true }).catch(() => undefined) : undefined;
  return file && `${file.ino} ${file.size} ${file.mtimeNs}`;
}
