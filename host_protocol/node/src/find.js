// Finds text in a result, across words and wrapped lines, and says where it is.
/** @import { Character, Line, Match, Point, Quad, Result } from "../types/index.js" */

/** Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may break between any two characters. */
const BREAKS_ANYWHERE = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]/;
const ENDS_IN_HYPHEN = /[\p{L}\p{N}][-\u2010\u00ad]$/u;
const HYPHEN_IN_WORD = /^\p{L}.\p{L}/u;

/** @typedef {[line: number, offset: number]} Place */
/** @typedef {Character & {words?: Line["words"], characters?: readonly Character[]}} Part */

/**
 * @param {Result} result
 * @param {string | RegExp} query
 * @returns {Match[]}
 */
export function find(result, query) {
  const pattern =
    typeof query === "string" ? literal(query) : new RegExp(query, `${query.flags.replace(/[gy]/g, "")}g`);
  const lines = result.blocks.flatMap((block) => block.lines);
  // Nothing says whether a line ends in the middle of a word, so the page is searched both ways.
  const found = [...search(result, pattern, false), ...search(result, pattern, true)];
  found.sort((a, b) => compare(a.start, b.start) || compare(b.end, a.end));
  const matches = [];
  /** @type {Place} */
  let reached = [0, 0];
  for (const { start, end, text } of found) {
    const quads = compare(end, reached) > 0 ? [...quadsBetween(result, lines, start, end)] : [];
    if (quads.length === 0) continue;
    matches.push({ text, quads, centre: centre(quads[0]) });
    reached = end;
  }
  return matches;
}

/**
 * Matches in any case, with any spacing between its words, and with straight or curly quotes.
 * @param {string} query
 */
function literal(query) {
  if (!query.trim()) throw new RangeError("there is nothing to find in an empty string");
  const escaped = query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const spaced = escaped.replace(/\s+/g, "\\s+");
  return new RegExp(spaced.replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]'), "giu");
}

/**
 * @param {Result} result
 * @param {RegExp} pattern
 * @param {boolean} rejoined
 * @returns {Generator<{start: Place, end: Place, text: string}>}
 */
function* search(result, pattern, rejoined) {
  /** @type {string[]} */
  const pieces = [];
  for (const { line, gap, wraps } of linesAndGaps(result)) {
    const before = pieces.pop();
    if (before !== undefined) pieces.push(ending(before, line.text, gap, wraps, rejoined));
    pieces.push(line.text);
  }
  const places = pieces.flatMap((piece, line) => piece.split("").map((_, at) => /** @type {Place} */ ([line, at])));
  for (const { 0: text, index = 0 } of pieces.join("").matchAll(pattern)) {
    if (!text) continue;
    const [line, offset] = places[index + text.length - 1];
    yield { start: places[index], end: [line, offset + 1], text };
  }
}

/**
 * A line's text, with whatever leads on to the next.
 * @type {(text: string, next: string, gap: string, wraps: boolean, rejoined: boolean) => string}
 */
function ending(text, next, gap, wraps, rejoined) {
  if ((wraps || gap === "\n") && ENDS_IN_HYPHEN.test(text)) {
    return rejoined && HYPHEN_IN_WORD.test(text.slice(-2) + next) ? text.slice(0, -1) : text;
  }
  return rejoined && wraps && BREAKS_ANYWHERE.test(text.slice(-1) + next.slice(0, 1)) ? text : text + gap;
}

/**
 * Each line, what separates it from the one before, and whether it is that line's text wrapping.
 * @param {Result} result
 */
function* linesAndGaps(result) {
  for (const { lines, rows, role } of result.blocks) {
    const sameRow = new Set(rows?.flatMap((row) => row.filter((index, at) => row[at - 1] === index - 1)));
    for (const [index, line] of lines.entries()) {
      if (sameRow.has(index)) yield { line, gap: " ", wraps: false };
      else if (index === 0 || role === "table") yield { line, gap: "\n", wraps: false };
      else yield { line, gap: " ", wraps: true };
    }
  }
}

/** @type {(result: Result, lines: Line[], start: Place, end: Place) => Generator<Quad>} */
function* quadsBetween(result, lines, start, end) {
  for (let index = start[0]; index <= end[0]; index++) {
    const line = lines[index];
    const [first, last] = [index === start[0] ? start[1] : 0, index === end[0] ? end[1] : line.text.length];
    if (line.text.slice(first, last).trim()) yield around(smallestParts(line, first, last), result);
  }
}

/**
 * The quads that cover this stretch of the text. A part with no finer boxes counts whole.
 * @type {(whole: Part, first: number, last: number) => Quad[]}
 */
function smallestParts(whole, first, last) {
  const quads = [];
  let end = 0;
  for (const part of whole.words ?? whole.characters ?? []) {
    const start = whole.text.indexOf(part.text, end);
    if (start < 0) return [whole.quad];
    end = start + part.text.length;
    if (first <= start && end <= last) quads.push(part.quad);
    else if (start < last && first < end) quads.push(...smallestParts(part, first - start, last - start));
  }
  return quads.length ? quads : [whole.quad];
}

/**
 * One rectangle around them all, at the slant of the widest.
 * @type {(quads: Quad[], page: Result) => Quad}
 */
function around(quads, page) {
  if (quads.length === 1) return quads[0];
  const tops = quads.map(([[x0, y0], [x1, y1]]) => ({ x: x1 - x0, y: y1 - y0, length: Math.hypot(x1 - x0, y1 - y0) }));
  const top = tops.reduce((widest, other) => (other.length > widest.length ? other : widest));
  const [cos, sin] = top.length ? [top.x / top.length, top.y / top.length] : [1, 0];
  const along = quads.flat().map(([x, y]) => x * cos + y * sin);
  const across = quads.flat().map(([x, y]) => y * cos - x * sin);
  /** @type {(u: number, v: number) => Point} */
  const corner = (u, v) => [
    Math.min(Math.max(Math.round(u * cos - v * sin), 0), page.width),
    Math.min(Math.max(Math.round(u * sin + v * cos), 0), page.height),
  ];
  const [left, right] = [Math.min(...along), Math.max(...along)];
  const [upper, lower] = [Math.min(...across), Math.max(...across)];
  return [corner(left, upper), corner(right, upper), corner(right, lower), corner(left, lower)];
}

/** @type {(quad: Quad) => Point} */
function centre([a, b, c, d]) {
  return [Math.floor((a[0] + b[0] + c[0] + d[0]) / 4), Math.floor((a[1] + b[1] + c[1] + d[1]) / 4)];
}

/** @type {(a: Place, b: Place) => number} */
function compare(a, b) {
  return a[0] - b[0] || a[1] - b[1];
}
