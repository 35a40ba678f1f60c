// The two ways in which a call gets a worker.
/** @import { CallSettings } from "../types/index.js" */
/** @import { Launch } from "./config.js" */
import { Call } from "./call.js";
import { hostError } from "./errors.js";
import { WorkerSet } from "./worker-set.js";

/** Stops what a call leaves running when it ends. One serves them all, since an error is slow to make. */
const ENDED = hostError("cancelled", "the call has ended");

/** A worker and a folder for each call. */
export class OneShotAdmission {
  /** Whether bytes and streams are spooled, and not sent as the payload. */
  byPath = true;

  /** @param {Launch} launch */
  constructor(launch) {
    this.launch = launch;
  }

  /** @param {CallSettings} settings */
  open(settings) {
    return new Call(new WorkerSet(this.launch, 1), settings);
  }

  /** @param {Call} call */
  async end(call) {
    await call.stop(ENDED);
    await call.workerSet.close();
  }
}

/** One set of workers for all calls, of which only `queue` may wait. */
export class PoolAdmission {
  byPath = false;
  /** @type {Set<Call>} */
  #calls = new Set();
  /** @type {Promise<void> | undefined} */
  #closing;

  /**
   * @param {WorkerSet} workerSet
   * @param {number} queue
   */
  constructor(workerSet, queue) {
    this.workerSet = workerSet;
    this.queue = queue;
  }

  /** @param {CallSettings} settings */
  open(settings) {
    if (this.#closing) throw closed();
    if (this.#calls.size >= this.workerSet.size + this.queue) {
      throw hostError("busy", `every worker is busy and the queue of ${this.queue} is full`);
    }
    const call = new Call(this.workerSet, settings);
    this.#calls.add(call);
    return call;
  }

  /** @param {Call} call */
  async end(call) {
    await call.stop(ENDED);
    this.#calls.delete(call);
    await call.discardFile();
  }

  close() {
    const stopCalls = () => Promise.all([...this.#calls].map((call) => call.stop(closed())));
    return (this.#closing ??= stopCalls().then(() => this.workerSet.close()));
  }
}

function closed() {
  return hostError("engine_closed", "the pool is closed");
}
