/** @import { Limits } from "../types/index.js" */
/** @import { Launch } from "./config.js" */
/** @import { Request } from "./worker.js" */
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { Deadline, LONGEST_TIMER_MS } from "./deadline.js";
import { finish, hostError, OcrError } from "./errors.js";
import { Folder } from "./folder.js";
import { failedToLoad, NO_PAYLOAD, Worker } from "./worker.js";

/** After a failed start, the wait before the next one doubles from the first of these to the second. */
const [FIRST_BACK_OFF_MS, LONGEST_BACK_OFF_MS] = [100, 5000];
/**
 * Lets the caller have its result before a new process competes for the cores. A caller who comes straight
 * back starts a worker itself, and need not wait for it to warm up.
 */
const REPLACE_AFTER_MS = 20;
const START_TIMEOUT_MS = 120_000;
const INFO = { op: "info", limits: {} };

/** Up to `size` workers, lent to requests in turn, and the folder that they share. */
export class WorkerSet {
  #idleTimeoutMs;
  #freshWorkers;
  #freeTurns;
  #closed = new AbortController();
  /** @type {Set<(value: void) => void>} */
  #waiting = new Set();
  /** @type {Set<Promise<unknown>>} */
  #startingAhead = new Set();
  /** @type {Set<Worker>} */
  #workers = new Set();
  /** @type {{worker: Worker, timer?: NodeJS.Timeout}[]} */
  #idle = [];
  /** A new worker did not prove itself. The next must show whether the image or the start is at fault. */
  #verifyFirst = false;
  /** @type {{error: OcrError, ms: number, until: number} | undefined} */
  #backOff;

  /**
   * @param {Launch} launch
   * @param {number} size
   * @param {{idleTimeoutMs?: number, freshWorkers?: boolean}} settings
   */
  constructor(launch, size, { idleTimeoutMs, freshWorkers = false } = {}) {
    this.folder = new Folder(launch.temporaryParent);
    this.size = this.#freeTurns = size;
    this.launch = launch;
    this.#idleTimeoutMs = idleTimeoutMs;
    this.#freshWorkers = freshWorkers;
    setMaxListeners(0, this.#closed.signal);
  }

  /**
   * Waits for a worker and has it answer.
   * @param {Request} request
   * @param {Uint8Array} payload
   * @param {Required<Limits>} limits
   * @param {Deadline} deadline
   */
  async exchange(request, payload, limits, deadline) {
    const knownBackOff = this.#backOff;
    await this.#takeTurn(deadline);
    const obtain = async () => this.#takeIdle() ?? this.#start(deadline, knownBackOff !== this.#backOff);
    return this.#useTurn(obtain, request, payload, limits, deadline);
  }

  /**
   * @param {() => Promise<Worker>} obtain
   * @param {Request} request
   * @param {Uint8Array} payload
   * @param {Required<Limits>} limits
   * @param {Deadline} deadline
   */
  async #useTurn(obtain, request, payload, limits, deadline) {
    /** @type {Worker | undefined} */
    let worker;
    let [unproven, verifying] = [false, false];
    try {
      worker = await obtain();
      unproven = !worker.verified;
      verifying = unproven && this.#verifyFirst;
      if (verifying) await worker.exchange(INFO, NO_PAYLOAD, this.launch.limits, deadline);
      return await worker.exchange(request, payload, limits, deadline);
    } catch (error) {
      throw worker && !worker.verified && error instanceof OcrError ? this.#startError(error, verifying) : error;
    } finally {
      if (unproven && worker?.verified) [this.#verifyFirst, this.#backOff] = [false, undefined];
      // `info` shows a worker nothing of the caller's.
      if (worker && this.#freshWorkers && request.op !== "info") {
        worker.usable = false;
        setTimeout(() => this.#startAhead(), REPLACE_AFTER_MS).unref();
      }
      if (worker) this.#takeBack(worker);
      this.#passTurn();
    }
  }

  /** Starts and verifies a worker for a later request, which will hear of any failure when it tries again. */
  #startAhead() {
    const alive = [...this.#workers].filter((worker) => worker.usable).length;
    if (this.#closed.signal.aborted || this.#freeTurns === 0 || alive >= this.size) return;
    this.#freeTurns--;
    const deadline = new Deadline(START_TIMEOUT_MS, this.#closed.signal);
    const starting = this.#useTurn(() => this.#start(deadline, false), INFO, NO_PAYLOAD, this.launch.limits, deadline)
      .catch(() => {})
      .finally(() => this.#startingAhead.delete(starting));
    this.#startingAhead.add(starting);
  }

  /** Stops the workers and then removes the folder. No request may be under way. */
  async close() {
    this.#closed.abort();
    await Promise.all(this.#startingAhead);
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    const stops = await Promise.allSettled([...this.#workers].map((worker) => worker.stop()));
    const failures = stops.flatMap((stop) => (stop.status === "rejected" ? [stop.reason] : []));
    await finish(failures, () => this.folder.clear());
  }

  /** @param {Deadline} deadline */
  async #takeTurn(deadline) {
    deadline.check();
    if (this.#freeTurns > 0) return void this.#freeTurns--;
    /** @type {(value: void) => void} */
    let wake = () => {};
    try {
      await deadline.race(new Promise((resolve) => this.#waiting.add((wake = resolve))));
    } catch (error) {
      // The turn may have been handed over in the same instant.
      if (!this.#waiting.delete(wake)) this.#passTurn();
      throw error;
    }
  }

  #passTurn() {
    const [next] = this.#waiting;
    if (this.#waiting.delete(next)) next();
    else this.#freeTurns++;
  }

  /** The most recently used, so that those which the load does not need stay idle and can go. */
  #takeIdle() {
    for (let idle; (idle = this.#idle.pop()); this.#retire(idle.worker)) {
      clearTimeout(idle.timer);
      idle.worker.hold(true);
      if (idle.worker.usable) return idle.worker;
    }
    return undefined;
  }

  /** @param {Worker} worker */
  #takeBack(worker) {
    if (!worker.usable) return this.#retire(worker);
    const release = () => {
      this.#idle = this.#idle.filter((idle) => idle.worker !== worker);
      this.#retire(worker);
    };
    const ms = this.#idleTimeoutMs;
    this.#idle.push({ worker, timer: ms ? setTimeout(release, Math.min(ms, LONGEST_TIMER_MS)).unref() : undefined });
    worker.hold(false);
  }

  /**
   * One that will not stop stays on the list, so that `close` reports it.
   * @param {Worker} worker
   */
  #retire(worker) {
    worker.stop().then(
      () => this.#workers.delete(worker),
      () => {},
    );
  }

  /**
   * @param {Deadline} deadline
   * @param {boolean} failedMeanwhile whether a start failed while this request waited for its turn
   */
  async #start(deadline, failedMeanwhile) {
    if (this.#backOff) {
      const wait = this.#backOff.until - performance.now();
      // Requests that were waiting when it failed would each learn the same, one back-off after another.
      const hopeless = failedMeanwhile && ![...this.#workers].some((worker) => worker.usable);
      if (hopeless || wait >= deadline.check()) throw this.#backOff.error;
      if (wait > 0) await deadline.race(sleep(wait, undefined, { ref: false }));
    }
    deadline.check();
    const flags = ["--host-folder", this.folder.path, ...(this.#freshWorkers ? ["--warm-up", "page"] : [])];
    const worker = await Worker.start(this.launch, flags).catch((error) => {
      throw this.#startFailed(error);
    });
    this.#workers.add(worker);
    return worker;
  }

  /**
   * What to make of an error from a worker that has not yet shown that it can load its models.
   * @param {OcrError} error
   * @param {boolean} verifying whether it was only asked for `info`
   */
  #startError(error, verifying) {
    if (failedToLoad(error)) return this.#startFailed(error);
    if (error.code !== "worker_crashed") return error;
    this.#verifyFirst = true;
    return verifying ? this.#startFailed(hostError("worker_start_failed", error.message, error.stderr)) : error;
  }

  /** @param {OcrError} error */
  #startFailed(error) {
    const ms = Math.min(this.#backOff ? 2 * this.#backOff.ms : FIRST_BACK_OFF_MS, LONGEST_BACK_OFF_MS);
    this.#backOff = { error, ms, until: performance.now() + ms };
    this.#verifyFirst = true;
    return error;
  }
}
