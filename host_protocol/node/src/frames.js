// The wire format: `OCR1`, two lengths, JSON and a payload. No I/O.

const HEADER_BYTES = 25;
const ANY_HEADER = "OCR1 000000000 000000000\n";
const HEADER = /^OCR1 (\d{9}) (\d{9})\n$/;
export const LONGEST_PART = 999_999_999;

/** A reply that breaks the protocol. The message says how, and quotes none of it. */
export class Violation extends Error {}

/**
 * @param {number} jsonBytes
 * @param {number} payloadBytes
 */
export function header(jsonBytes, payloadBytes) {
  return `OCR1 ${String(jsonBytes).padStart(9, "0")} ${String(payloadBytes).padStart(9, "0")}\n`;
}

/** Gathers one frame. It holds no more than has arrived, and no more than its caps. */
export class FrameReader {
  #header = "";
  /** @type {Buffer[]} */
  #chunks = [];
  #received = 0;
  #caps;

  /** @param {{json: number, payload: number}} caps */
  constructor(caps) {
    this.#caps = caps;
  }

  /**
   * @param {Buffer} chunk
   * @returns {{json: Buffer, payload: Buffer} | undefined} the frame, once it is whole
   */
  push(chunk) {
    const missing = HEADER_BYTES - this.#header.length;
    this.#header += chunk.toString("latin1", 0, missing);
    // Completing a partial header shows at once whether it can still become one.
    const match = HEADER.exec(this.#header + ANY_HEADER.slice(this.#header.length));
    if (!match) throw new Violation("it does not start with a frame header");
    const [json, payload] = [Number(match[1]), Number(match[2])];
    if (json > this.#caps.json || payload > this.#caps.payload) throw new Violation("it is longer than allowed");
    if (this.#header.length < HEADER_BYTES) return undefined;

    this.#chunks.push(chunk.subarray(missing));
    this.#received += chunk.length - missing;
    if (this.#received < json + payload) return undefined;
    if (this.#received > json + payload) throw new Violation("more output follows it");
    const body = Buffer.concat(this.#chunks);
    return { json: body.subarray(0, json), payload: body.subarray(json) };
  }
}
