import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, rmSync, writeFile } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

import { hostError } from "./errors.js";

const append = promisify(writeFile);
// On Windows a virus scanner, or a worker that has just been killed, can hold a file for a moment.
const PATIENTLY = { force: true, recursive: true, maxRetries: 6, retryDelay: 50 };

/** An owner-only folder of spooled images. It exists only while it holds one, but workers know its name. */
export class Folder {
  /** @type {Set<string>} */
  #files = new Set();
  #spooled = 0;

  /** @param {string} parent */
  constructor(parent) {
    this.path = join(parent, `pipeocr-${randomUUID()}`);
  }

  /** The path for a new file, which the caller must `discard`. */
  reserve() {
    if (this.#files.size === 0) onDisk(() => mkdirSync(this.path, { mode: 0o700 }));
    const file = join(this.path, `image-${++this.#spooled}`);
    this.#files.add(file);
    return file;
  }

  /** @param {string} file */
  async discard(file) {
    try {
      await rm(file, PATIENTLY);
    } finally {
      // In one step with the count, so that no other call reserves a file in between.
      if (this.#files.delete(file) && this.#files.size === 0) rmSync(this.path, PATIENTLY);
    }
  }

  async clear() {
    await Promise.all([...this.#files].map((file) => this.discard(file)));
  }
}

/**
 * @param {AsyncIterable<Uint8Array>} chunks
 * @param {string} file
 */
export async function spool(chunks, file) {
  // Opened at once: a stream that failed while nothing was reading it would bring the process down.
  const descriptor = onDisk(() => openSync(file, "wx", 0o600));
  try {
    for await (const chunk of chunks) await append(descriptor, chunk).catch(unwritable);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * @template T
 * @param {() => T} step
 */
function onDisk(step) {
  try {
    return step();
  } catch (error) {
    return unwritable(error);
  }
}

/**
 * @param {any} error
 * @returns {never}
 */
function unwritable(error) {
  throw hostError("unavailable", `the temporary folder cannot be written to (${error.code})`);
}
