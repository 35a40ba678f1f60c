// Where a stretch of a line's text is on the page.
/** @import { Character, Line, Point, Quad, Result } from "../types/index.js" */

/** @typedef {Character & {words?: Line["words"], characters?: readonly Character[]}} Part */

/**
 * The quads that cover this stretch of the text. A part with no finer boxes counts whole.
 * @type {(whole: Part, first: number, last: number) => Quad[]}
 */
export function smallestParts(whole, first, last) {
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
export function around(quads, page) {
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
export function centre([a, b, c, d]) {
  return [Math.floor((a[0] + b[0] + c[0] + d[0]) / 4), Math.floor((a[1] + b[1] + c[1] + d[1]) / 4)];
}
