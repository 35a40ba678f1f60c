/** @import { Failure } from "../types/index.js" */

export class OcrError extends Error {
  /**
   * @param {Failure} failure
   * @param {string} [stderr]
   */
  constructor({ code, stage, message, limit, allowed, actual }, stderr) {
    super(message);
    this.name = "OcrError";
    this.code = code;
    this.stage = stage;
    if (limit != null) {
      this.limit = limit;
      this.allowed = allowed;
      this.actual = actual;
    }
    if (stderr) this.stderr = stderr;
  }
}

/**
 * @param {string} code
 * @param {string} message
 * @param {string} [stderr]
 */
export function hostError(code, message, stderr) {
  return new OcrError({ code, stage: "host", message }, stderr);
}

/**
 * @param {string} subject
 * @param {number} actual
 * @param {{limit: string, allowed: number}} budget
 */
export function checkBudget(subject, actual, { limit, allowed }) {
  if (actual <= allowed) return;
  const message = `${subject} has at least ${actual} bytes; ${limit} is ${allowed}`;
  throw new OcrError({ code: "resource_limit_exceeded", stage: "host", message, limit, allowed, actual });
}

/**
 * Runs `cleanUp` after `failures` (none, or the work's own), and throws whatever went wrong in either.
 * @param {unknown[]} failures
 * @param {() => Promise<void>} cleanUp
 */
export async function finish(failures, cleanUp) {
  try {
    await cleanUp();
  } catch (error) {
    throw failures.length ? new AggregateError([...failures, error], "the call and its clean-up both failed") : error;
  }
  if (failures.length) throw failures[0];
}
