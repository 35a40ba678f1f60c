// What each of these does is described in types/index.d.ts.
/** @import * as api from "../types/index.js" */
import { checkCounts, launchSettings, usableCores } from "./config.js";
import { Host } from "./host.js";
import { WorkerSet } from "./worker-set.js";
import { OneShotAdmission, PoolAdmission } from "./admission.js";

export { OcrError } from "./errors.js";
export { find } from "./find.js";

export class Processor extends Host {
  /** @param {api.Config} config */
  constructor(config = {}) {
    super(new OneShotAdmission(launchSettings(config)));
  }
}

export class Pool extends Host {
  #admission;

  /** @param {api.PoolConfig} config */
  constructor({ workers, threads, queue = 64, idleTimeoutMs, freshWorkers, ...config } = {}) {
    checkCounts({ workers, threads, idleTimeoutMs }, 1);
    checkCounts({ queue }, 0);
    // Two threads a worker, unless told otherwise: half the memory of one each, at nearly the throughput.
    const cores = usableCores();
    workers = Math.min(workers ?? Math.max(1, Math.floor(cores / (threads ?? 2))), cores);
    threads = Math.min(threads ?? cores, Math.floor(cores / workers));
    const workerSet = new WorkerSet(launchSettings({ ...config, threads }), workers, { idleTimeoutMs, freshWorkers });
    const admission = new PoolAdmission(workerSet, queue);
    super(admission);
    this.#admission = admission;
    this.workers = workers;
    this.threads = threads;
  }

  /** @param {api.CallSettings} [settings] */
  async warm(settings) {
    await Promise.all(Array.from({ length: this.workers }, () => this.info(settings)));
  }

  close() {
    return this.#admission.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/**
 * @param {api.Source} source
 * @param {api.ReadSettings} [settings]
 * @param {api.Config} [config]
 */
export async function read(source, settings, config) {
  return new Processor(config).read(source, settings);
}

/**
 * @param {api.Source} source
 * @param {api.ExportFormat} format
 * @param {api.ConvertSettings} [settings]
 * @param {api.Config} [config]
 */
export async function convert(source, format, settings, config) {
  const pool = new Pool(config);
  try {
    return await pool.convert(source, format, settings);
  } finally {
    await pool.close();
  }
}
