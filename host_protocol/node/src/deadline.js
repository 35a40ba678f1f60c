import { hostError } from "./errors.js";

/** Node runs a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The time that a call has left, and the signal that can end it sooner. */
export class Deadline {
  #end;

  /**
   * @param {number} ms
   * @param {AbortSignal} signal
   */
  constructor(ms, signal) {
    this.ms = ms;
    this.signal = signal;
    this.#end = performance.now() + ms;
  }

  /** Whole milliseconds left, or else the reason why the call must stop. */
  check() {
    this.signal.throwIfAborted();
    const left = Math.ceil(this.#end - performance.now());
    if (left <= 0) throw this.#exceeded();
    return left;
  }

  /**
   * Waits for `work`, but not past an abort, nor for more than `graceMs` after the deadline.
   * @template T
   * @param {T | Promise<T>} work
   * @returns {Promise<T>}
   */
  race(work, graceMs = 0) {
    const { signal } = this;
    /** @type {NodeJS.Timeout} */
    let timer;
    /** @type {() => void} */
    let abort;
    /** @type {Promise<never>} */
    const stopped = new Promise((_, reject) => {
      const wait = Math.min(this.#end + graceMs - performance.now(), LONGEST_TIMER_MS);
      timer = setTimeout(() => reject(this.#exceeded()), Math.max(wait, 0));
      abort = () => reject(signal.reason);
      if (signal.aborted) abort();
      signal.addEventListener("abort", abort);
    });
    return Promise.race([stopped, work]).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    });
  }

  #exceeded() {
    return hostError("deadline_exceeded", `the call did not finish within ${this.ms} ms`);
  }
}

/**
 * Waits for `work`, for at most `ms`.
 * @param {Promise<unknown>} work
 * @param {number} ms
 */
export async function within(work, ms) {
  let timer;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
