// Checks a reply again on this side of the pipe, and freezes it. Unknown fields pass.
/** @import { ImageSettings, Limits, Result } from "../types/index.js" */
import { Violation } from "./frames.js";

/** @typedef {{id: number, op: string, image?: ImageSettings}} Request */
/** @typedef {(value: any) => unknown} Check truthy for a good value */

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** @type {Check} */
const text = (value) => typeof value === "string";
/** @type {Check} */
const flag = (value) => typeof value === "boolean";
/** @type {(least: number, most?: number) => Check} */
const whole =
  (least, most = Infinity) =>
  (value) =>
    Number.isInteger(value) && value >= least && value <= most;
/** @type {Check} */
const confidence = (value) => typeof value === "number" && value >= 0 && value <= 1;
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value == null || check(value);
/** @type {(check: Check, length?: number) => Check} */
const list = (check, length) => (value) =>
  Array.isArray(value) && value.length === (length ?? value.length) && value.every(check);
/** @type {(check: Check) => Check} */
const dictionary = (check) => (value) => isObject(value) && Object.values(value).every(check);

/** @type {(checks: Record<string, Check>) => Check} */
function record(checks) {
  const fields = Object.entries(checks);
  return (value) => {
    if (!isObject(value)) return false;
    for (const [name, check] of fields) {
      if (!check(value[name])) throw new Violation(`\`${name}\` is missing or out of range`);
    }
    return true;
  };
}

const number = Number.isFinite;
const count = optional(whole(0));
const spanned = optional(whole(1));
const mark = optional(flag);
const failure = record({
  code: text,
  stage: text,
  message: text,
  limit: optional(text),
  allowed: count,
  actual: count,
});
const model = record({ sha256: text, precision: text, requested_provider: text, provider: text });

/** @type {Record<string, (value: any, request: Request, limits: Required<Limits>) => unknown>} */
const RESULTS = {
  read: checkPage,
  inspect: record({ format: text, page_count: whole(1) }),
  export: record({ format: text, media_type: text }),
  info: record({
    version: text,
    protocol: whole(1),
    libraries: dictionary(text),
    bundle: text,
    detector: model,
    recogniser: model,
    threads: whole(1),
    languages: list(text),
    limits: isObject,
  }),
};

/**
 * @param {Buffer} json
 * @param {Request} request
 * @param {Required<Limits>} limits
 * @returns {{id?: number, ok: boolean, result: any, error: any}}
 */
export function parseReply(json, request, limits) {
  let reply;
  try {
    reply = freeze(JSON.parse(UTF8.decode(json)));
  } catch {
    throw new Violation("it is not JSON, or is nested too deeply");
  }
  if (!record({ ok: flag })(reply)) throw new Violation("it is not an object");
  // A worker that could not parse the request cannot echo its id.
  if (reply.id !== request.id && (reply.ok || reply.id != null)) throw new Violation("it answers another request");
  if (reply.ok && json.length > limits.max_output_bytes) throw new Violation("it is past max_output_bytes");
  const complete = reply.ok
    ? reply.error == null && RESULTS[request.op](reply.result, request, limits)
    : reply.result == null && failure(reply.error);
  if (!complete) throw new Violation("it is neither a result nor an error");
  return reply;
}

/** @type {typeof RESULTS.read} */
function checkPage(page, request, limits) {
  /** @type {(known?: number) => Check} */
  const side = (known) => whole(known ?? 1, known ?? limits.max_side);
  const pixels = request.image?.pixels;
  if (!record({ width: side(pixels?.width), height: side(pixels?.height), page_count: whole(1) })(page)) return false;
  const [across, down] = [whole(0, page.width), whole(0, page.height)];
  const quad = list((point) => Array.isArray(point) && point.length === 2 && across(point[0]) && down(point[1]), 4);
  const span = { text, confidence, quad };
  const characters = optional(list(record(span)));
  const word = record({ ...span, characters, bold: mark, italic: mark, monospaced: mark });
  const line = record({ ...span, words: list(word), vertical: mark, right_to_left: mark, source: optional(text) });
  const lines = list(line);
  const blockFields = record({ quad, lines, role: optional(text), level: count });
  /** @type {Check} */
  const block = (value) => blockFields(value) && optional(list(list(whole(0, value.lines.length - 1))))(value.rows);
  const cell = record({ text, quad, rows: spanned, columns: spanned, confidence: optional(confidence) });
  const tiles = list(record({ quad, scale: number }));
  record({
    page: (index) => index === (request.image?.page ?? 0) && index < page.page_count,
    dpi: optional(list(number, 2)),
    rotation: (degrees) => [0, 90, 180, 270].includes(degrees),
    text,
    blocks: list(block),
    warnings: list(record({ code: text, message: text, quads: list(quad), count })),
    tables: optional(list(record({ quad, rows: list(list(cell)), header_rows: count }))),
    diagnostics: optional(record({ timings_ms: dictionary(number), rejected: lines, tiles })),
  })(page);
  checkTotals(page, limits);
  return true;
}

/**
 * @param {Result} page
 * @param {Required<Limits>} limits
 */
function checkTotals(page, limits) {
  const lines = page.blocks.flatMap((block) => block.lines);
  const units = lines.reduce((sum, line) => sum + line.text.length, 0);
  if (page.width * page.height > limits.max_pixels) throw new Violation("it is past max_pixels");
  if (lines.length > limits.max_regions) throw new Violation("it is past max_regions");
  if (Math.max(units, page.text.length) > limits.max_text_units) throw new Violation("it is past max_text_units");
}

/** @param {any} value */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {any} value */
function freeze(value) {
  if (typeof value !== "object" || value === null) return value;
  for (const part of Array.isArray(value) ? value : Object.values(value)) freeze(part);
  return Object.freeze(value);
}
