// The two ways in which a call gets a worker.
/** @import { CallSettings } from "../types/index.js" */
/** @import { Setup } from "./config.js" */
import { Call } from "./call.js";
import { hostError } from "./errors.js";
import { Roster } from "./roster.js";

/** Stops what a call leaves running when it ends. One serves them all, since an error is slow to make. */
const ENDED = hostError("cancelled", "the call has ended");

/** A worker and a folder for each call. */
export class OneShot {
  /** Whether bytes and streams are spooled, and not sent as the payload. */
  byPath = true;

  /** @param {Setup} setup */
  constructor(setup) {
    this.setup = setup;
  }

  /** @param {CallSettings} settings */
  open(settings) {
    return new Call(new Roster(this.setup, 1), settings);
  }

  /** @param {Call} call */
  async end(call) {
    await call.stop(ENDED);
    await call.roster.close();
  }
}

/** One roster for all calls, of which only `queue` may wait. */
export class Shared {
  byPath = false;
  /** @type {Set<Call>} */
  #calls = new Set();
  /** @type {Promise<void> | undefined} */
  #closing;

  /**
   * @param {Roster} roster
   * @param {number} queue
   */
  constructor(roster, queue) {
    this.roster = roster;
    this.queue = queue;
  }

  /** @param {CallSettings} settings */
  open(settings) {
    if (this.#closing) throw closed();
    if (this.#calls.size >= this.roster.size + this.queue) {
      throw hostError("busy", `every worker is busy and the queue of ${this.queue} is full`);
    }
    const call = new Call(this.roster, settings);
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
    return (this.#closing ??= stopCalls().then(() => this.roster.close()));
  }
}

function closed() {
  return hostError("engine_closed", "the pool is closed");
}
