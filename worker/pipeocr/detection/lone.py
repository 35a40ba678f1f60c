"""Characters that stand alone, as in a table. The model frames them badly, joins them into columns or misses them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate, Origin
from pipeocr.values.geometry import Box, Corners, rectangle

from .marks import Marks

# A line's box is this many times as high as its capitals.
_LINE = 1.5
# The white between the cells of a column, as a share of their height. The letters of a sideways word have less.
_LEADING = 0.3
# Chinese characters, and letters on their sides, are wider than this share of their height.
_SQUARE = 0.8
# In heights of a line: the least height of a letter, and the most of a dash.
_LETTER, _DASH = 0.4, 0.16
# In heights of a line: the most white between the letters of one word.
_KERNING = 0.4
# A bar is narrower than this share of its height.
_BAR = 0.28
# With more missed words than this for each line that was found, the page is dirty or holds a drawing.
_MOST_FOR_EACH_LINE, _MOST_ANYWAY = 3, 30


def with_lone_characters(candidates: list[Candidate], marks: Marks) -> list[Candidate]:
    if not len(marks.boxes):
        return candidates
    owners = marks.owners(candidates)
    narrow = [index for index, it in enumerate(candidates) if it.width < 2 * it.height and it.is_on_paper]
    owned = defaultdict(list)
    for mark in np.flatnonzero(np.isin(owners, narrow)).tolist():
        owned[owners[mark]].append(mark)
    found, heights, framed = [], [], []
    for index, candidate in enumerate(candidates):
        cells = _cells(candidate, marks, owned[index]) if index in owned else []
        if not cells:
            found.append(candidate)
        elif _may_be_a_line(candidate, cells, marks):
            found.append(replace(candidate, origin=Origin.GUESS))
        if cells:
            frames = (_frame(cell, cell.height, marks) for cell in cells)
            found += [Candidate(marks.view, frame, candidate.score, Origin.CELL) for frame in frames]
            heights += [cell.height for cell in cells]
            framed.append(index)
    line = median_high([it.thickness * marks.scale for it in found] or [_LINE * marks.sizes[:, 1].max()])
    # A mark also counts as missed if its box cannot be read: one that is too low for it, one around a mere dash,
    # or one that is several lines thick, as when the model has run some cells together.
    boxes = np.array([(it.height, it.thickness) for it in candidates] + [(0, 0)])[owners] * marks.scale
    is_dash = np.isin(owners, narrow) & (marks.sizes[:, 0] > 2 * marks.sizes[:, 1])
    loose = (marks.sizes[:, 1] > boxes[:, 0]) & ~np.isin(owners, framed) | is_dash | (boxes[:, 1] > 2 * line)
    guesses = _missed(marks, loose, line, median_high(heights or [0]))
    missed = [it for frame in guesses if (it := Candidate(marks.view, frame, 0, Origin.MARK)).is_on_paper]
    is_dirty = (len(missed) if found else len(loose)) > _MOST_FOR_EACH_LINE * len(found) + _MOST_ANYWAY
    return found if is_dirty else found + missed


def _cells(candidate: Candidate, marks: Marks, owned: Sequence[int]) -> list[Box]:
    """The ink of one upright character, or of several that stand well apart in a column. Otherwise, nothing."""
    rows: list[Box] = []
    for box in sorted((Box(*box) for box in marks.boxes[owned].tolist()), key=lambda box: box.top):
        if rows and box.top < rows[-1].bottom:
            box = Box.around(np.array([rows.pop(), box]))
        rows.append(box)
    tallest = max(row.height for row in rows)
    cells = [row for row in rows if row.height > tallest / 2]
    if len(cells) == 1:
        whole = Box.around(np.array(rows))
        is_upright = whole.width < whole.height < _LINE * min(tallest, candidate.height * marks.scale)
        fits = 1 / 3 < whole.height / (candidate.thickness * marks.scale) < 2
        return [whole] if is_upright and fits else []
    gap = median_high([below.top - above.bottom for above, below in pairwise(cells)])
    is_column = (
        candidate.is_tall
        and gap > _LEADING * max(tallest, median_high([cell.width for cell in cells]))
        and tallest < 2 * candidate.width * marks.scale
    )
    return cells if is_column else []


def _may_be_a_line(column: Candidate, cells: list[Box], marks: Marks) -> bool:
    """A vertical or sideways one: its cells are square, or its one cell is a small part of it."""
    if len(cells) == 1:
        return 3 * cells[0].height < column.height * marks.scale
    return 2 * sum(cell.width > _SQUARE * cell.height for cell in cells) > len(cells)


def _missed(marks: Marks, loose: NDArray[np.bool_], line: float, digit: float) -> Iterator[Corners]:
    """Words and dashes that no candidate holds, with nothing else close to them.

    A bar is a piece of a rule, unless it is as high as the page's lone `digit`s.
    """
    widths, heights = marks.sizes.T
    small = (np.maximum(widths, heights) < 3 * line) & (widths * heights > 2)
    letters = loose & small & (heights > max(5, _LETTER * line)) & (heights < 1.2 * line)
    dashes = loose & (heights < _DASH * line) & (widths > np.maximum(_DASH * line, heights)) & (widths < line)
    words = _words(marks.boxes[letters], round(_KERNING * line)) if letters.any() else []
    crowds = _crowds(marks, small & ~letters & (heights > line / 4), words, 1.5 * _KERNING * line, line / 2)
    for word, crowd in zip(words, crowds, strict=True):
        is_bar = word.width < _BAR * word.height and abs(word.height - digit) > digit / 8
        if not is_bar and (not crowd or marks.is_frame(word)) and word.height < 1.2 * line:
            yield _frame(word, word.height, marks)
    strokes = list(map(Box._make, marks.boxes[dashes].tolist()))
    for dash, crowd in zip(
        strokes, _crowds(marks, small | dashes, strokes, _LINE * line, line / 2), strict=True
    ):
        if crowd == 1:
            yield _frame(dash, line / _LINE, marks)


def _crowds(
    marks: Marks, chosen: NDArray[np.bool_], boxes: list[Box], across: float, down: float
) -> list[int]:
    """For each box, how many of the chosen marks have their centres in it or this close to it."""
    centres = np.zeros(marks.boxes[:, :1:-1].max(axis=0), np.uint8)
    centres[tuple(marks.centres[chosen].T[::-1])] = 1
    grown = map(Box.around, np.reshape(boxes, (-1, 4)) + np.array([-across, -down, across, down]))
    return [int(np.count_nonzero(box.within(*centres.shape[::-1]).of(centres))) for box in grown]


def _words(letters: NDArray[np.int32], gap: int) -> list[Box]:
    """The box around each run of letters that are no more than `gap` apart."""
    near = letters[:, :2].min(axis=0)
    drawn = np.zeros((letters[:, 2:].max(axis=0) - near + (gap, 0))[::-1], np.uint8)
    for left, top, right, bottom in (letters - np.tile(near, 2)).tolist():
        drawn[top:bottom, left : right + gap] = 1
    outlines = cv2.findContours(drawn, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=near.tolist())[0]
    return [
        Box(x, y, x + width - gap, y + height)
        for x, y, width, height in map(cv2.boundingRect, outlines[::-1])
    ]


def _frame(ink: Box, letter: float, marks: Marks) -> Corners:
    """The room that a line gives to characters of this height."""
    x, y = (ink.left + ink.right) / 2, (ink.top + ink.bottom) / 2
    across, down = max(ink.width / 2 + letter / 4, 0.6 * letter), _LINE * letter / 2
    return rectangle(x - across, y - down, x + across, y + down) / marks.scale + marks.window[:2]
