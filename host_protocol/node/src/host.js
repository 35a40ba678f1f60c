/** @import * as api from "../types/index.js" */
/** @import { Call, Prepared } from "./call.js" */
/** @import { OneShotAdmission, PoolAdmission } from "./admission.js" */
import { refuse } from "./config.js";
import { Document } from "./document.js";
import { finish } from "./errors.js";
import { exportInParts, optionsFor, trimmedFor } from "./exports.js";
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
      const document = await Document.open(call, source, { image, normaliser });
      yield* document.pages(options, pages);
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
    const listed = Array.from(Symbol.iterator in results ? results : [results], (page) => trimmedFor(format, page));
    return this.#withSource(source === undefined ? [] : [source], settings, (send, limits) =>
      exportInParts({ format, results: listed, break_signatures }, limits, send),
    );
  }

  /**
   * @param {api.Source} source
   * @param {api.ExportFormat} format
   * @param {api.ConvertSettings} settings
   * @returns {Promise<api.Converted>}
   */
  async convert(source, format, { limits, signal, image, normaliser, pages, break_signatures, ...given } = {}) {
    const options = optionsFor(format, given);
    return this.#withCall({ limits, signal }, async (call) => {
      const document = await Document.open(call, source, { image, normaliser });
      const results = [];
      for await (const page of document.pages(options, pages)) results.push(trimmedFor(format, page));
      const request = { format, results, break_signatures };
      const file = await exportInParts(request, call.limits, (part) => document.send(part));
      const warned = results.filter((page) => page.warnings.length);
      return Object.freeze({ ...file, warnings: Object.fromEntries(warned.map((page) => [page.page, page.warnings])) });
    });
  }

  /**
   * @param {{op: string, options?: object}} request
   * @param {[api.Source] | []} sources
   * @param {api.SourceSettings} settings
   */
  #perform(request, sources, settings) {
    return this.#withSource(sources, settings, (send) => send(request));
  }

  /**
   * Runs requests about one source, or none, within one deadline.
   * @template T
   * @param {[api.Source] | []} sources
   * @param {api.SourceSettings} settings
   * @param {(send: (request: {op: string}) => ReturnType<Call["send"]>, limits: Call["limits"]) => Promise<T>} work
   */
  async #withSource(sources, { limits, signal, image, normaliser, ...unknown }, work) {
    refuse(Object.keys(unknown), "setting");
    return this.#withCall({ limits, signal }, async (call) => {
      const deadline = call.deadline();
      const { byPath } = this.#admission;
      const prepared = sources.length
        ? await call.prepare(sources[0], { image, normaliser }, byPath, deadline)
        : NO_IMAGE;
      return work((request) => call.send(request, prepared, deadline), call.limits);
    });
  }

  /**
   * @template T
   * @param {api.CallSettings} settings
   * @param {(call: Call) => Promise<T>} work
   */
  async #withCall(settings, work) {
    const call = this.#admission.open(settings);
    const failures = [];
    try {
      return await work(call);
    } catch (error) {
      failures.push(error);
      throw error;
    } finally {
      await finish(failures, () => this.#admission.end(call));
    }
  }
}
