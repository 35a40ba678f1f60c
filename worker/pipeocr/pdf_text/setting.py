"""Glyphs to words and lines, by where they lie. The order in which a file draws them means nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Corners
from pipeocr.values.page import Glyph
from pipeocr.values.script import has_right_to_left, is_wide

# All in ems. Where a line's box ends above and below its baseline, unless its ink goes further.
_ASCENT, _DESCENT = 0.9, 0.25
# A wider gap is between two columns or cells, and a wider step off the baseline is not a superscript's.
_WIDEST_SPACE, _HIGHEST_STEP = 1.0, 0.5
# The gap that parts two words, beyond the line's letter spacing: by itself, and where the file has a space.
_SPACE, _STATED_SPACE = 0.16, 0.04
_WIDEST_SPACING = 0.5
# Ink that comes this close to the end of a glyph's room may really reach that far beyond it.
_FLUSH, _OVERHANG = 0.02, 0.25
# A glyph that is this many times larger than its neighbour is a dropped capital or a bracket of many lines.
_MOST_UNEQUAL = 2.2


class Placed(NamedTuple):
    """A glyph, measured along its line and down across it."""

    glyph: Glyph
    start: float
    end: float
    base: float
    # The left, top, right and bottom of its ink and of the room that it takes.
    extent: tuple[float, float, float, float]

    def respelt(self, text: str) -> "Placed":
        return self._replace(glyph=self.glyph._replace(text=text))


Letters = list[Placed]


@dataclass(frozen=True)
class SetLine:
    """Its words and their letters run from left to right, in any script; or down, if it is vertical."""

    degrees: float
    vertical: bool
    words: list[Letters]

    def corners(self, extents: Sequence[Sequence[float]]) -> Corners:
        """Rectangles that are measured along this line, on the page."""
        cos, sin = _axes(self.degrees)
        points = np.array(extents)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        return np.asarray(points @ [[cos, sin], [-sin, cos]], np.float64)


def extent_of(letters: Sequence[Placed]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*(letter.extent for letter in letters), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def set_lines(glyphs: Sequence[Glyph], guard: Guard) -> list[SetLine]:
    by_direction: dict[tuple[float, bool], Letters] = defaultdict(list)
    for glyph, vertical in zip(glyphs, _are_vertical(glyphs), strict=True):
        degrees = (glyph.degrees + 90 * vertical) % 360
        by_direction[degrees, vertical].append(_placed(glyph, degrees, vertical))
    return [
        SetLine(degrees, vertical, _words(letters, vertical))
        for (degrees, vertical), placed in by_direction.items()
        for letters in _rows(placed, guard)
        # Text on a curve turns with every letter.
        if len(letters) > 1 or not degrees % 90
    ]


def _axes(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def _are_vertical(glyphs: Sequence[Glyph]) -> list[bool]:
    """Chinese and Japanese characters that follow one another downwards, closer than lines are ever set."""
    found = [False] * len(glyphs)
    for at, (one, other) in enumerate(pairwise(glyphs)):
        if not one.text.isascii() and one.degrees == other.degrees and is_wide(one.text + other.text):
            along, below = one.measure(other.x, other.y)
            if abs(along) < 0.2 * one.size and 0.4 * one.size < below < 1.12 * one.size:
                found[at] = found[at + 1] = True
    return found


def _placed(glyph: Glyph, degrees: float, vertical: bool) -> Placed:
    cos, sin = _axes(degrees)
    start, base, size = glyph.x * cos + glyph.y * sin, glyph.y * cos - glyph.x * sin, glyph.size
    if vertical:
        start, base = start - _ASCENT * size, base - (1 - _ASCENT) * size
    end = start + (size if vertical else glyph.advance)
    left, top, right, bottom = start, base - _ASCENT * size, end, base + _DESCENT * size
    if not degrees % 90:
        x0, y0, x1, y1 = glyph.box
        along, across = (x0 * cos + y0 * sin, x1 * cos + y1 * sin), (y0 * cos - x0 * sin, y1 * cos - x1 * sin)
        left, top, right, bottom = (
            min(left, *along),
            min(top, *across),
            max(right, *along),
            max(bottom, *across),
        )
    return Placed(glyph, start, end, base, (left, top, right, bottom))


@dataclass
class _Row:
    letters: Letters
    largest: Placed


def _rows(placed: Letters, guard: Guard) -> Iterator[Letters]:
    """Sweeps along the lines, and gives each glyph to the row that it continues best."""
    rows: list[_Row] = []
    band = median(letter.glyph.size for letter in placed)
    still_open: dict[int, list[_Row]] = defaultdict(list)
    for letter in sorted(placed, key=lambda letter: letter.start):
        guard.checkpoint("recognise")
        reach = min(math.ceil(1.5 * letter.glyph.size / band), 16)
        own = int(letter.base // band)
        best, least = None, math.inf
        for near in range(own - reach, own + reach + 1):
            for row in still_open.get(near, ()):
                if (misfit := _misfit(row, letter)) < least:
                    best, least = row, misfit
        if best is None:
            rows.append(_Row([letter], letter))
            still_open[own] = [row for row in still_open[own] if _may_go_on(row, letter.start)] + rows[-1:]
        elif _is_copy(last := best.letters[-1], letter):
            best.letters[-1] = last._replace(glyph=last.glyph.merged(letter.glyph))
        else:
            best.letters.append(letter)
            if letter.glyph.size > best.largest.glyph.size:
                best.largest = letter
    return (row.letters for row in rows)


def _may_go_on(row: _Row, at: float) -> bool:
    return at - row.letters[-1].end < _WIDEST_SPACE * _MOST_UNEQUAL * row.largest.glyph.size


def _misfit(row: _Row, letter: Placed) -> float:
    last, one, other = row.letters[-1], row.largest.glyph.size, letter.glyph.size
    size = max(one, other)
    step, gap = abs(letter.base - row.largest.base) / size, (letter.start - last.end) / size
    if step > _HIGHEST_STEP or gap > _WIDEST_SPACE or size > _MOST_UNEQUAL * min(one, other):
        return math.inf
    return 0 if _is_copy(last, letter) else 2 * abs(letter.base - last.base) / size + abs(gap)


def _is_copy(last: Placed, letter: Placed) -> bool:
    """Text is drawn twice for a shadow, or to look bold."""
    return last.glyph.text == letter.glyph.text and letter.start - last.start < (last.end - last.start) / 2


def _words(letters: Letters, vertical: bool) -> list[Letters]:
    pairs = list(pairwise(letters))
    gaps = [(other.start - one.end) / max(one.glyph.size, other.glyph.size) for one, other in pairs]
    spacing = _letter_spacing(pairs, gaps)
    words = [letters[:1]]
    for gap, (one, other) in zip(gaps, pairs, strict=True):
        unmeasured = 0 if spacing > _STATED_SPACE else _unmeasured(one, other)
        is_stated = not vertical and other.glyph.follows_space and gap - spacing > _STATED_SPACE - unmeasured
        if is_stated or gap - spacing > _SPACE:
            words.append([])
        words[-1].append(other)
    return words


def _letter_spacing(pairs: list[tuple[Placed, Placed]], gaps: list[float]) -> float:
    """PDFium may state a space between any two letters of a spaced-out heading. Its words are further apart."""
    inner = [gap for gap, (_, other) in zip(gaps, pairs, strict=True) if not other.glyph.follows_space]
    if 2 * len(inner) > len(gaps) > 2:
        return max(0, median(inner))
    is_heading = len(gaps) > 4 and 4 * sum(one.glyph.text.isalpha() for one, _ in pairs) > 3 * len(gaps)
    return (
        usual if is_heading and 0 < (usual := median(gaps)) < min(max(gaps) - _SPACE, _WIDEST_SPACING) else 0
    )


def _unmeasured(one: Placed, other: Placed) -> float:
    """How much wider the gap between two glyphs may be than it seems, in ems.

    PDFium's advance takes in any ink beyond it, such as the top of an italic f or much of an Arabic letter.
    And a space may be part of the glyph after it.
    """
    is_flush = one.glyph.box[2] >= one.end - _FLUSH * one.glyph.size
    is_indented = other.glyph.box[0] - other.start > _SPACE * other.glyph.size
    if is_flush and has_right_to_left(one.glyph.text):
        return 2 * _OVERHANG if other.glyph.text.isalnum() else 0
    return _OVERHANG if one.glyph.degrees or is_flush or is_indented else 0
