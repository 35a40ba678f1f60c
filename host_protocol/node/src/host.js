/** @import * as api from "../types/index.js" */
/** @import { Prepared } from "./call.js" */
/** @import { OneShotAdmission, PoolAdmission } from "./admission.js" */
import { refuse } from "./config.js";
import { finish } from "./errors.js";
import { NO_PAYLOAD } from "./worker.js";

/** @type {Prepared} */
const NO_IMAGE = { payload: NO_PAYLOAD };

/** The operations, written once for `Processor` and `Pool`. They are described in types/index.d.ts. */
export class Host {
  #admission;

  /** @param {OneShotAdmission | PoolAdmission} admission */
  constructor(admission) {
    this.#admission = admission;
  }

  /**
   * @param {api.Source} source
   * @param {api.ReadSettings} settings
   * @returns {Promise<api.Result>}
   */
  async read(source, { limits, signal, image, normaliser, ...options } = {}) {
    return (await this.#perform({ op: "read", options }, [source], { limits, signal, image, normaliser })).result;
  }

  /**
   * @param {api.Source} source
   * @param {api.PagesSettings} settings
   * @returns {AsyncGenerator<api.Result, void, undefined>}
   */
  async *pages(source, { limits, signal, image, normaliser, pages, ...options } = {}) {
    const call = this.#admission.open({ limits, signal });
    const failures = [];
    try {
      const first = call.deadline();
      const prepared = await call.prepare(source, { image, normaliser }, true, first);
      const count = image?.pixels ? 1 : (await call.send({ op: "inspect" }, prepared, first)).result.page_count;
      const ahead = [];
      for (const page of pages ?? Array(count).keys()) {
        const onePage = { ...prepared, image: { ...prepared.image, page } };
        ahead.push(call.send({ op: "read", options }, onePage, call.deadline()));
        if (ahead.length >= call.workerSet.size) yield (await ahead.shift())?.result;
      }
      for (const reply of ahead) yield (await reply).result;
    } catch (error) {
      failures.push(error);
    } finally {
      await finish(failures, () => this.#admission.end(call));
    }
  }

  /**
   * @param {api.Source} source
   * @param {api.SourceSettings} settings
   * @returns {Promise<api.Inspection>}
   */
  async inspect(source, settings = {}) {
    return (await this.#perform({ op: "inspect" }, [source], settings)).result;
  }

  /**
   * @param {api.CallSettings} settings
   * @returns {Promise<api.Info>}
   */
  async info(settings = {}) {
    return (await this.#perform({ op: "info" }, [], settings)).result;
  }

  /**
   * @param {api.ExportFormat} format
   * @param {api.Result | Iterable<api.Result>} results
   * @param {api.ExportSettings} settings
   * @returns {Promise<api.Exported>}
   */
  async export(format, results, { source, break_signatures, ...settings } = {}) {
    const listed = Symbol.iterator in results ? [...results] : [results];
    const request = { op: "export", format, results: listed, break_signatures };
    const { result, payload } = await this.#perform(request, source === undefined ? [] : [source], settings);
    return Object.freeze({ ...result, data: payload });
  }

  /**
   * @param {{op: string, options?: object}} request
   * @param {[api.Source] | []} sources
   * @param {api.SourceSettings} settings
   */
  async #perform(request, sources, { limits, signal, image, normaliser, ...unknown }) {
    refuse(Object.keys(unknown), "setting");
    const call = this.#admission.open({ limits, signal });
    const failures = [];
    try {
      const deadline = call.deadline();
      const { byPath } = this.#admission;
      const prepared = sources.length
        ? await call.prepare(sources[0], { image, normaliser }, byPath, deadline)
        : NO_IMAGE;
      return await call.send(request, prepared, deadline);
    } catch (error) {
      failures.push(error);
      throw error;
    } finally {
      await finish(failures, () => this.#admission.end(call));
    }
  }
}
