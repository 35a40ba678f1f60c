"""Measures lines on the straightened page, and breaks them at every gap that might part two cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from pipeocr.values.geometry import parts_of, to_quads
from pipeocr.values.script import breadth
from pipeocr.values.text import BROAD_GAP, Direction, Piece
from pipeocr.values.upright import UprightPage, Values, weighted_median, word_boxes
from pipeocr_protocol import Line

from .rules import BEYOND_LETTERS, are_ruled
from .skew import PARALLEL, corners_of, perspective_slope, spines

# In ems: the padding of a tight grid.
RULED_GAP = 0.33
# The least and the most that a size can be of its line's thickness, and an em of the size.
SIZES = 0.6, 0.8
EMS = 0.7, 1.7
DIRECTIONS = list(Direction)


def pieces_of(lines: Sequence[Line], page: UprightPage) -> list[list[Piece]]:
    """The pieces of each line, from left to right."""
    corners = page.from_image(corners_of(lines))
    centres, along, thickness = spines(corners)
    run, rise = np.abs(along).T
    # On a flat page a smaller angle sets a line apart than on one that is curled or seen from the side.
    flat = rise <= np.tan(PARALLEL / 2 + 2 * weighted_median(np.arctan2(rise, run), run)) * run
    flat |= (rise < run) & [len(line.text) == 1 for line in lines]  # the tilt of a dash's box is chance
    slopes = np.where(flat, along[:, 1] / np.where(run > 0, along[:, 0], 1), 0)

    counts = np.array([len(line.words) or 1 for line in lines])
    firsts = np.cumsum(counts) - counts
    owner = np.repeat(np.arange(len(lines)), counts)
    left, top, right, bottom = word_boxes(lines, page).T
    # The detector's margin varies, and ink is short where no letter rises or falls: each bounds the other.
    sizes = np.clip(np.maximum.reduceat(bottom - top, firsts), *np.outer(SIZES, thickness))
    letters = np.array([breadth(line.text) for line in lines]) - counts + 1
    ems = 2 * np.add.reduceat(right - left, firsts) / np.maximum(letters, 1)
    ems = np.clip(ems, *np.outer(EMS, sizes))

    def middle(line: NDArray[np.intp], x: Values) -> Values:
        return np.asarray(centres[line, 1] + slopes[line] * (x - centres[line, 0]))

    # Gap n lies before word n. Words that go to and fro, as in text of two directions, are never parted.
    steps = np.diff(left + right, prepend=0)
    steps[firsts] = 0
    steady = flat & (np.maximum.reduceat(steps, firsts) * np.minimum.reduceat(steps, firsts) == 0)
    earlier = np.arange(len(owner)) - 1
    start, stop = np.minimum(right, right[earlier]), np.maximum(left, left[earlier])
    gaps = (stop - start) / ems[owner] * steady[owner]
    gaps[firsts] = 0
    begins = gaps > RULED_GAP * np.minimum(sizes / ems, 1)[owner]
    narrow = np.flatnonzero(begins & (gaps <= BROAD_GAP))
    line = owner[narrow]
    places = [start[narrow], stop[narrow], middle(line, start[narrow]), BEYOND_LETTERS * sizes[line]]
    begins[narrow] = are_ruled(page, np.column_stack(places), down=True)
    begins[firsts] = True

    at = np.flatnonzero(begins)
    line = owner[at]
    lefts, rights = np.minimum.reduceat(left, at), np.maximum.reduceat(right, at)
    x = (lefts + rights) / 2
    y = middle(line, x)
    slope, growth = perspective_slope(centres[:, 1], along, thickness)
    y -= (slope + growth * y) * (x - x.mean())
    half = np.where(flat, sizes, np.ptp(corners[..., 1], axis=1) - thickness + sizes)[line] / 2
    directions = np.argmax([flat, run > np.tan(PARALLEL) * rise, along[:, 1] > 0, along[:, 1] <= 0], axis=0)

    found: list[list[Piece]] = [[] for _ in lines]
    measures = np.array([lefts, y - half, rights, y + half, sizes[line], ems[line]]).T.tolist()
    inks = zip(np.minimum.reduceat(top, at).tolist(), np.maximum.reduceat(bottom, at).tolist(), strict=True)
    facts = np.column_stack([line, at - firsts[line], np.diff(at, append=len(owner)), directions[line]])
    for (x0, y0, x1, y1, size, em), (index, first, count, way) in zip(measures, facts.tolist(), strict=True):
        whole, words = lines[index], range(first, first + count)
        text = whole.text if count >= len(whole.words) else _text_of(whole, words)
        found[index].append(Piece(x0, y0, x1, y1, size, em, text, DIRECTIONS[way], whole, words, next(inks)))
    return [pieces if pieces[0].left <= pieces[-1].left else pieces[::-1] for pieces in found]


def _text_of(line: Line, words: range) -> str:
    return " ".join([word.text for word in line.words[words.start : words.stop]])


def rejoined(pieces: list[Piece]) -> Piece:
    """Neighbouring pieces of one line as one again."""
    first, last = pieces[0], pieces[-1]
    if first is last:
        return first
    words = range(min(first.words.start, last.words.start), max(first.words.stop, last.words.stop))
    top, bottom = (first.top + last.top) / 2, (first.bottom + last.bottom) / 2
    ink = min(piece.ink[0] for piece in pieces), max(piece.ink[1] for piece in pieces)
    text = _text_of(first.line, words)
    return replace(first, top=top, right=last.right, bottom=bottom, text=text, words=words, ink=ink)


def as_lines(pieces: Sequence[Piece], page: UprightPage) -> list[Line]:
    """Each piece as a line: the one that it came from, or the stretch of it that holds its words."""
    lines = [piece.line for piece in pieces]
    cut = [index for index, piece in enumerate(pieces) if len(piece.words) < len(piece.line.words)]
    if not cut:
        return lines
    corners = corners_of([lines[index] for index in cut])
    vertical = np.array([lines[index].vertical for index in cut])
    start, stop = (page.from_image(corners[:, end].mean(axis=1))[:, :1] for end in ([0, 3], [1, 2]))
    # A margin of half the narrowest gap that is ever cut.
    ends = np.array([(pieces[at].left, pieces[at].right) for at in cut])
    ends += np.outer([pieces[at].em for at in cut], (-RULED_GAP, RULED_GAP)) / 2
    near, far = np.sort(np.clip((ends - start) / (stop - start), 0, 1)).T
    corners = parts_of(corners, np.column_stack([near, np.zeros(len(cut)), far, np.ones(len(cut))]))
    corners[vertical] = corners[vertical][:, [3, 0, 1, 2]]
    for index, quad in zip(cut, to_quads(corners, *page.pixels.shape[1::-1]), strict=True):
        piece = pieces[index]
        words = piece.line.words[piece.words.start : piece.words.stop]
        confidence = sum(word.confidence * len(word.text) for word in words) / sum(len(w.text) for w in words)
        lines[index] = structs.replace(
            piece.line, text=piece.text, confidence=round(confidence, 4), quad=quad, words=words
        )
    return lines
