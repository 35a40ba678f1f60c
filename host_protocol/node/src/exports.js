// What goes into an export request, and what comes out of one.
/** @import { Exported, ExportFormat, Limits, Options, Result } from "../types/index.js" */
import { checkBudget } from "./errors.js";

/** @type {Options} */
const WORDS = { words: "measured" };
/** @type {Record<ExportFormat, Options>} */
const OPTIONS = {
  text: {},
  json: {},
  layout: {},
  md: { tables: true },
  tsv: WORDS,
  hocr: WORDS,
  alto: WORDS,
  pdf: WORDS,
  csv: { tables: true },
  overlay: {},
};

/**
 * The caller's options, over those that this format needs.
 * @param {ExportFormat} format
 * @param {Options} given
 * @returns {Options}
 */
export function optionsFor(format, given) {
  if (!Object.hasOwn(OPTIONS, format)) throw new RangeError(`${format} is not an export format`);
  return { ...OPTIONS[format], ...Object.fromEntries(Object.entries(given).filter(([, value]) => value != null)) };
}

/**
 * Only `json` uses characters and diagnostics, which make a result several times as long.
 * @param {ExportFormat} format
 * @param {Result} result
 * @returns {Result}
 */
export function trimmedFor(format, result) {
  if (format === "json") return result;
  const blocks = result.blocks.map((block) => ({
    ...block,
    lines: block.lines.map((line) => ({ ...line, words: line.words.map(({ characters, ...word }) => word) })),
  }));
  return { ...result, blocks, diagnostics: undefined };
}

/**
 * @param {{format: ExportFormat, results: Result[], break_signatures?: boolean}} request
 * @param {Required<Limits>} limits
 * @param {(request: {op: string}) => Promise<{result: any, payload: Buffer}>} send
 * @returns {Promise<Exported>}
 */
export async function exportInParts(request, limits, send) {
  const parts = [];
  let [described, size] = [undefined, 0];
  for (const results of divided(request, limits.max_request_bytes)) {
    const part = { op: "export", ...request, results };
    const { result, payload } = await send(part);
    checkBudget("the file", (size += payload.length), { limit: "max_export_bytes", allowed: limits.max_export_bytes });
    parts.push(payload);
    described = result;
  }
  return Object.freeze({ ...Object(described), data: parts.length === 1 ? parts[0] : Buffer.concat(parts) });
}

/**
 * The results of requests whose files, joined, are the whole. Only `json`, a line a page, can be divided.
 * @param {{format: ExportFormat, results: Result[]}} request
 * @param {number} maxRequestBytes
 */
function* divided({ format, results }, maxRequestBytes) {
  const room = maxRequestBytes / 2; // the rest is ample for the request's other fields
  let [first, size] = [0, 0];
  for (const [index, result] of format === "json" ? results.entries() : []) {
    const bytes = Buffer.byteLength(JSON.stringify(result));
    if (index > first && size + bytes > room) {
      yield results.slice(first, index);
      [first, size] = [index, 0];
    }
    size += bytes;
  }
  yield results.slice(first);
}
