/** @import { CallSettings, ImageSettings, Normaliser, Source } from "../types/index.js" */
/** @import { WorkerSet } from "./worker-set.js" */
import { setMaxListeners } from "node:events";

import { checkedLimits, lowered } from "./config.js";
import { Deadline } from "./deadline.js";
import { spool } from "./folder.js";
import { LONGEST_PART } from "./frames.js";
import { absolute, chunks, gather, isPath } from "./sources.js";
import { NO_PAYLOAD } from "./worker.js";

/** @typedef {{image?: ImageSettings & {path?: string}, payload: Uint8Array}} Prepared */

/** One call by the user: its limits, its cancellation, its spooled file and its requests. */
export class Call {
  #givenLimits;
  #controller = new AbortController();
  #signal;
  #follow = () => this.#controller.abort(this.#signal?.reason);
  /** @type {Set<Promise<unknown>>} */
  #underWay = new Set();
  /** @type {string | undefined} */
  #file;

  /**
   * @param {WorkerSet} workerSet
   * @param {CallSettings} settings
   */
  constructor(workerSet, { limits = {}, signal }) {
    this.workerSet = workerSet;
    this.#givenLimits = checkedLimits(limits);
    this.limits = lowered(workerSet.launch.limits, this.#givenLimits);
    this.#signal = signal;
    signal?.throwIfAborted();
    // One signal for a whole batch is ordinary, and no leak to be warned of.
    setMaxListeners(0, this.#controller.signal, ...(signal ? [signal] : []));
    signal?.addEventListener("abort", this.#follow);
  }

  /** A deadline that starts now. */
  deadline() {
    return new Deadline(this.limits.timeout_ms, this.#controller.signal);
  }

  /**
   * Turns a source into what a worker takes: a path or a payload.
   * @param {Source} source
   * @param {{image?: ImageSettings, normaliser?: Normaliser}} settings
   * @param {boolean} byPath whether to spool bytes and streams
   * @param {Deadline} deadline
   * @returns {Promise<Prepared>}
   */
  async prepare(source, { image, normaliser }, byPath, deadline) {
    const input = { limit: "max_input_bytes", allowed: this.limits.max_input_bytes };
    const frame = { limit: "frame_bytes", allowed: LONGEST_PART };
    if (image?.pixels) {
      if (normaliser) throw new TypeError("raw pixels need no normaliser");
      return { image, payload: await gather(source, frame, deadline) };
    }
    if (normaliser) {
      const png = await deadline.race(normaliser(await gather(source, input, deadline), deadline.signal));
      const budget = { limit: "max_intermediate_bytes", allowed: this.workerSet.launch.maxIntermediateBytes };
      return this.#spool(chunks(png, budget, deadline), { ...image, apply_exif: false, format: "png" });
    }
    if (isPath(source)) return { image: { ...image, path: absolute(source) }, payload: NO_PAYLOAD };
    if (byPath) return this.#spool(chunks(source, input, deadline), image);
    return { image, payload: await gather(source, input.allowed < frame.allowed ? input : frame, deadline) };
  }

  /**
   * @param {{op: string, options?: object}} request
   * @param {Prepared} prepared
   * @param {Deadline} deadline
   */
  send(request, { image, payload }, deadline) {
    for (const [name, value] of Object.entries({ ...image, ...request.options })) {
      // JSON would turn it into null, which means "the default".
      if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${name} must be a finite number`);
    }
    const whole = { ...request, image, limits: this.#givenLimits };
    return this.#track(this.workerSet.exchange(whole, payload, this.limits, deadline));
  }

  /**
   * Stops whatever is still under way, and waits until its workers have let go of the spooled file.
   * @param {unknown} reason
   */
  async stop(reason) {
    this.#signal?.removeEventListener("abort", this.#follow);
    this.#controller.abort(reason);
    await Promise.allSettled(this.#underWay);
  }

  async discardFile() {
    if (this.#file) await this.workerSet.folder.discard(this.#file);
  }

  /**
   * @param {AsyncIterable<Uint8Array>} bytes
   * @param {ImageSettings | undefined} image
   */
  async #spool(bytes, image) {
    this.#controller.signal.throwIfAborted();
    const path = (this.#file = this.workerSet.folder.reserve());
    await this.#track(spool(bytes, path));
    return { image: { ...image, path }, payload: NO_PAYLOAD };
  }

  /**
   * @template T
   * @param {Promise<T>} work
   */
  #track(work) {
    const forget = () => this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(forget, forget);
    return work;
  }
}
