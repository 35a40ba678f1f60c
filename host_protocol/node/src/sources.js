// Reads what callers hand in, within a byte budget and a deadline.
/** @import { Bytes, Source } from "../types/index.js" */
/** @import { Deadline } from "./deadline.js" */
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

import { checkBudget, hostError } from "./errors.js";

/** @typedef {{limit: string, allowed: number}} Budget */

/**
 * @param {Source} source
 * @returns {source is string | URL}
 */
export function isPath(source) {
  return typeof source === "string" || source instanceof URL;
}

/**
 * Absolute, because a warm worker keeps the working folder that it started in.
 * @param {string | URL} path
 */
export function absolute(path) {
  return typeof path === "string" ? resolve(path) : fileURLToPath(path);
}

/**
 * The whole of a source. Bytes that are already in memory are not copied.
 * @param {Source} source
 * @param {Budget} budget
 * @param {Deadline} deadline
 * @returns {Promise<Uint8Array>}
 */
export async function gather(source, budget, deadline) {
  if (isPath(source)) {
    const file = await deadline.race(stat(source).catch(unreadable));
    if (!file.isFile()) unreadable();
    checkBudget("the image", file.size, budget);
    return deadline.race(readFile(source).catch(unreadable));
  }
  const all = [];
  for await (const chunk of chunks(source, budget, deadline)) all.push(chunk);
  return all.length === 1 ? all[0] : Buffer.concat(all);
}

/**
 * @param {Bytes} bytes
 * @param {Budget} budget
 * @param {Deadline} deadline
 */
export async function* chunks(bytes, budget, deadline) {
  const { iterator, release } = iterate(bytes);
  try {
    for (let total = 0; ;) {
      deadline.check();
      const { done, value } = await deadline.race(iterator.next());
      if (done) return;
      if (!(value instanceof Uint8Array)) throw new TypeError("an image's stream must give bytes");
      checkBudget("the image", (total += value.length), budget);
      yield value;
    }
  } finally {
    // Not awaited: it queues behind a read that may never end.
    if (release) iterator.return?.()?.catch(() => {});
  }
}

/**
 * An iterator, and whether to `release` it: only where that leaves the caller's stream open.
 * @param {Bytes} bytes
 * @returns {{iterator: AsyncIterator<unknown>, release?: boolean}}
 */
function iterate(bytes) {
  if (ArrayBuffer.isView(bytes))
    return { iterator: only(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)) };
  if (bytes instanceof ArrayBuffer) return { iterator: only(new Uint8Array(bytes)) };
  if (bytes instanceof Blob) return { iterator: bytes.stream().values(), release: true };
  if (bytes instanceof Readable) return { iterator: bytes.iterator({ destroyOnReturn: false }), release: true };
  if (bytes instanceof ReadableStream) return { iterator: bytes.values({ preventCancel: true }), release: true };
  if (bytes?.[Symbol.asyncIterator]) return { iterator: bytes[Symbol.asyncIterator]() };
  throw new TypeError("an image must be a path, a file URL, bytes or a stream of bytes");
}

/** @returns {never} */
function unreadable() {
  throw hostError("input_not_found", "the image's path does not name a readable file");
}

/** @param {Uint8Array} chunk */
async function* only(chunk) {
  yield chunk;
}
