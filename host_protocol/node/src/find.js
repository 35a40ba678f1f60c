// Finds text in a result, across words and wrapped lines, and says where it is.
/** @import { Line, Match, Point, Quad, Result } from "../types/index.js" */
import { around, centre, smallestParts } from "./boxes.js";

/** Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may break between any two characters. */
const BREAKS_ANYWHERE = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]/;
const ENDS_IN_HYPHEN = /[\p{L}\p{N}][-\u2010\u00ad]$/u;
const HYPHEN_IN_WORD = /^\p{L}.\p{L}/u;

/** @typedef {{number: number, gap: string, wraps?: boolean}} Step a line of the page, and what leads to it */
/** @typedef {{number: number, first: number, last: number}} Stretch the part of one line that a match covers */
/** @typedef {{text: string, stretches: Stretch[]}} Found */

/**
 * @param {Result} result
 * @param {string | RegExp} query
 * @returns {Match[]}
 */
export function find(result, query) {
  const pattern =
    typeof query === "string" ? literal(query) : new RegExp(query, `${query.flags.replace(/[gy]/g, "")}g`);
  const lines = result.blocks.flatMap((block) => block.lines);
  const found = [...search(lines, [...inReadingOrder(result)], pattern)];
  for (const column of columns(result, lines)) {
    for (const match of search(lines, column, pattern)) if (match.stretches.length > 1) found.push(match);
  }
  const matches = [];
  const reached = lines.map(() => 0);
  for (const { text, stretches } of found.sort(earliestThenLongest)) {
    if (stretches.every(({ number, last }) => last <= reached[number])) continue;
    const quads = stretches.map(({ number, first, last }) => around(smallestParts(lines[number], first, last), result));
    matches.push({ text, quads, centre: centre(quads[0]) });
    for (const { number, last } of stretches) reached[number] = Math.max(reached[number], last);
  }
  return matches;
}

/** @type {(a: Found, b: Found) => number} */
function earliestThenLongest({ stretches: a }, { stretches: b }) {
  const [aEnd, bEnd] = [a[a.length - 1], b[b.length - 1]];
  return a[0].number - b[0].number || a[0].first - b[0].first || bEnd.number - aEnd.number || bEnd.last - aEnd.last;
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

/** @type {(result: Result) => Generator<Step>} */
function* inReadingOrder(result) {
  let number = 0;
  for (const { lines, rows, role } of result.blocks) {
    const sameRow = new Set(rows?.flatMap((row) => row.filter((index, at) => row[at - 1] === index - 1)));
    for (const index of lines.keys()) {
      if (sameRow.has(index)) yield { number: number++, gap: " " };
      else if (index === 0 || role === "table") yield { number: number++, gap: "\n" };
      else yield { number: number++, gap: " ", wraps: true };
    }
  }
}

/**
 * Text that wraps within a cell is not together in reading order, so tables are also searched downwards.
 * @type {(result: Result, lines: Line[]) => Generator<Step[]>}
 */
function* columns(result, lines) {
  let end = 0;
  for (const block of result.blocks) {
    const start = end;
    end += block.lines.length;
    if (!block.rows?.some((row) => row.length > 1)) continue;
    /** @type {number[][]} each from the bottom up */
    const found = [];
    for (let number = start; number < end; number++) {
      const above = found.filter(([lowest]) => overlap(lines[lowest].quad, lines[number].quad));
      if (above.length) above.sort((a, b) => b[0] - a[0])[0].unshift(number);
      else found.push([number]);
    }
    yield* found.map((column) => column.reverse().map((number) => ({ number, gap: "\n" })));
  }
}

/**
 * Whether they share any width, along the upper one's top edge.
 * @type {(upper: Quad, lower: Quad) => boolean}
 */
function overlap([[x0, y0], [x1, y1]], lower) {
  const along = (/** @type {Point} */ [x, y]) => (x - x0) * (x1 - x0) + (y - y0) * (y1 - y0);
  return along(lower[1]) > 0 && along(lower[0]) < along([x1, y1]);
}

/** @type {(lines: Line[], steps: Step[], pattern: RegExp) => Generator<Found>} */
function* search(lines, steps, pattern) {
  const texts = steps.map(({ number }) => lines[number].text);
  // Nothing says whether a line ends in the middle of a word, so the text is searched both ways.
  for (const rejoined of [false, true]) {
    const pieces = texts.map((text, at) =>
      at + 1 < steps.length ? ending(text, texts[at + 1], steps[at + 1], rejoined) : text,
    );
    const places = pieces.flatMap((piece, at) => piece.split("").map((_, offset) => [at, offset]));
    for (const { 0: text, index = 0 } of pieces.join("").matchAll(pattern)) {
      if (!text) continue;
      const [[from, start], [to, end]] = [places[index], places[index + text.length - 1]];
      const stretches = [];
      for (let at = from; at <= to; at++) {
        const [first, last] = [at === from ? start : 0, Math.min(at === to ? end + 1 : Infinity, texts[at].length)];
        if (texts[at].slice(first, last).trim()) stretches.push({ number: steps[at].number, first, last });
      }
      if (stretches.length) yield { text, stretches };
    }
  }
}

/**
 * A line's text, with whatever leads on to the next.
 * @type {(text: string, next: string, step: Step, rejoined: boolean) => string}
 */
function ending(text, next, { gap, wraps }, rejoined) {
  if ((wraps || gap === "\n") && ENDS_IN_HYPHEN.test(text)) {
    return rejoined && HYPHEN_IN_WORD.test(text.slice(-2) + next) ? text.slice(0, -1) : text;
  }
  return rejoined && wraps && BREAKS_ANYWHERE.test(text.slice(-1) + next.slice(0, 1)) ? text : text + gap;
}
