"""Finds the ink that belongs to each line, and the outline that holds all of it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate
from pipeocr.values.outline import Outline
from pipeocr.values.page import Raster
from pipeocr.values.resample import line_crop

from .ctc import Indexes

# Ink is measured with the detector's box at this height. The figures below are in those pixels.
HEIGHT = 32
# What is looked at above and below the box, and beyond its ends.
_ABOVE, _BEYOND = 8, 32
_ROWS, _BOX = HEIGHT + 2 * _ABOVE, np.s_[_ABOVE:-_ABOVE, _BEYOND:-_BEYOND]
# How far from the letters an accent may begin.
_NEAR = 4
# The white to leave around the ink, and the most to trim from the detector's box.
_MARGIN, _TRIM = 2, 3
# One pixel in this many may be of any shade.
_STRAY = 40
# Strokes of over twice the height are rules and underlines. These shifts add up to that.
_SHIFTS = (1, 2, 4, 8, 16, 32, 1)

# A candidate, and the clockwise quarter turns that are to set it upright.
Way = tuple[Candidate, int]


class InkedLine(NamedTuple):
    way: Way
    outline: Outline
    # The line's own ink, over the whole outline: for each column, a bit for each row from the top.
    columns: NDArray[np.int64]
    height: int


def inked(ways: Sequence[Way]) -> list[InkedLine]:
    """The detector's box can cut off accents, tails, underscores and minus signs. These outlines do not."""
    boxes = [candidate.outline(turns) for candidate, turns in ways]
    widths = [max(1, round(HEIGHT * box.aspect)) for box in boxes]
    crops = []
    for (candidate, _), box, width in zip(ways, boxes, widths, strict=True):
        around = box.part(-_BEYOND / width, -_ABOVE / HEIGHT, 1 + _BEYOND / width, 1 + _ABOVE / HEIGHT)
        crops.append(line_crop(candidate.view, around, width + 2 * _BEYOND, _ROWS, in_grey=True))
    ink, is_dark, starts = ink_of(crops, _BOX)
    # An upright rule runs through the line and on, above or below.
    through = is_dark[: -_ABOVE // 2 - 1].all(axis=0) | is_dark[_ABOVE // 2 + 1 :].all(axis=0)
    ink[:, np.convolve(through, (1, 1, 1), "same").nonzero()[0]] = 0
    columns, extents = _own(ink, starts)
    lines = []
    for way, box, width, start, extent in zip(ways, boxes, widths, starts.tolist(), extents, strict=False):
        left, top, right, bottom = _BEYOND, _ABOVE, _BEYOND + width, _ABOVE + HEIGHT
        first, highest, last, lowest, leader_before, leader_after = extent
        if first < last and way[0].is_on_paper:  # in a photograph, clutter passes for ink
            left = max(0, first - 1 if leader_before else min(left, first - _MARGIN))
            right = min(width + 2 * _BEYOND, last + 1 if leader_after else max(right, last + _MARGIN))
            top = max(0, min(top + _TRIM, highest - _MARGIN))
            bottom = min(_ROWS, max(bottom - _TRIM, lowest + _MARGIN))
        across, down = ((left - _BEYOND) / width, (right - _BEYOND) / width), (top - _ABOVE, bottom - _ABOVE)
        outline = box.part(across[0], down[0] / HEIGHT, across[1], down[1] / HEIGHT)
        own = (columns[start + left : start + right] & (1 << bottom) - 1) >> top
        lines.append(InkedLine(way, outline, own, bottom - top))
    return lines


def ink_of(crops: Sequence[Raster], box: tuple[slice, slice]) -> tuple[Raster, NDArray[np.bool_], Indexes]:
    """The crops side by side, with 1 where a pixel differs from the paper to its left and right, which shading,
    panels and rules do not. Then which pixels of every other row are dark, and where each crop starts.
    """
    starts = np.cumsum([HEIGHT] + [crop.shape[1] + HEIGHT for crop in crops])
    spans = [slice(start, end - HEIGHT) for start, end in pairwise(starts.tolist())]
    shades = np.zeros((len(crops[0]), starts[-1]), np.uint8)
    dark, least = np.zeros((2, starts[-1]), np.uint8)
    between = ~least
    for crop, span in zip(crops, spans, strict=True):
        # The darkest and the lightest are taken along the middle, where the edge of a cell is not.
        whole = np.sort(crop[box][::4, ::3], axis=None, kind="stable")
        middle = np.sort(crop[box][HEIGHT // 4 : -HEIGHT // 4 : 2, ::2], axis=None, kind="stable")
        paper, stray = whole.item(len(whole) // 2), len(middle) // _STRAY
        darkest, lightest = middle.item(stray), middle.item(-1 - stray)
        if paper - darkest < lightest - paper:
            crop, paper, darkest = ~crop, 255 - paper, 255 - lightest
        shades[:, span], dark[span], between[span] = crop, (paper + darkest) // 2, 0
    contrast = _widened(np.minimum, _widened(np.maximum, shades) | between) - shades
    for span in spans:
        least[span] = cv2.threshold(contrast[:, span][box], 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    return (contrast > least | between).view(np.uint8), shades[::2] < dark, starts


def _widened(pick: np.ufunc, shades: Raster) -> Raster:
    """The extreme within `HEIGHT` to either side. This is four times as quick as OpenCV's filter."""
    flat, widened = shades.ravel(), np.zeros_like(shades)
    for shift in _SHIFTS:
        flat = pick(flat[shift:], flat[:-shift])
    widened.ravel()[HEIGHT:-HEIGHT] = flat
    return widened


def _own(ink: NDArray[np.uint8], starts: Indexes) -> tuple[NDArray[np.int64], list[list[int]]]:
    """The columns, without what reaches in from the lines and words around.

    Also gives each line's left, top, right and bottom, and whether each end runs into a leader of dots.
    """
    count, labels = cv2.connectedComponents(ink, ltype=cv2.CV_16U if ink.size < 1 << 18 else cv2.CV_32S)
    # Marks are measured by their level runs of ink, which are far fewer than their pixels.
    edges = (ink.ravel()[1:] != ink.ravel()[:-1]).nonzero()[0] + 1
    row, begin = np.divmod(edges[::2], ink.shape[1])
    end, mark = begin + edges[1::2] - edges[::2], labels.ravel()[edges[::2]].astype(np.intp) - 1
    far = ink.size
    left, top = (_extreme(np.minimum, it, mark, count - 1, far) for it in (begin, row))
    right, bottom = (_extreme(np.maximum, it, mark, count - 1, 0) for it in (end, row + 1))
    line = starts.searchsorted(left, "right") - 1
    left, right, columns = left - starts[line], right - starts[line], starts[line + 1] - starts[line] - HEIGHT
    width, height = right - left, bottom - top

    def least(values: Indexes, among: NDArray[Any], initial: int) -> Indexes:
        return _extreme(np.minimum, values[among], line[among], len(starts), initial)

    def most(values: NDArray[Any], among: NDArray[Any], initial: int = 0) -> Indexes:
        return _extreme(np.maximum, values[among].astype(np.intp), line[among], len(starts), initial)

    goes_on, to_end = (top == 0) | (bottom == _ROWS), np.minimum(left, columns - right)
    is_within = (left + right > 2 * _BEYOND) & (left + right < 2 * (columns - _BEYOND))
    is_body = is_within & (bottom > 2 * _ABOVE) & (top < _ROWS - 2 * _ABOVE)
    # Accents lie just off the letters, and underscores a little further. Neither is as far as the next line reaches.
    letters, others = is_body & ~goes_on, goes_on & is_within & ~is_body
    highest = least(top, letters, 2 * _ABOVE)[line] - _NEAR
    lowest = most(bottom, letters, _ROWS - 2 * _ABOVE)[line] + _NEAR
    ceiling, floor = most(bottom, others & (top == 0))[line], least(top, others & (top > 0), _ROWS)[line]
    # A dash stops soon, and a row of underscores before the crop ends. Rules go on.
    is_dash = (width > 2 * height) & (to_end > _BEYOND / 2 * (top <= _ROWS - 2 * _ABOVE))
    is_dot = (np.maximum(width, height) < _ABOVE) & (top > _ROWS / 2) & (bottom < _ROWS - _ABOVE)
    is_stop = is_dot & (right > columns / 2) & (to_end > _BEYOND - _ABOVE)
    is_near = (bottom > highest) & (bottom > ceiling) & (top < lowest + 2 * _NEAR * is_dash) & (top < floor)
    is_outside = (to_end < _BEYOND) | (top < _ABOVE) | (bottom > _ROWS - _ABOVE)
    own = is_body | (~goes_on & (is_within | is_dash | is_stop) & is_near)
    own |= most(is_outside, is_outside)[line] == 0
    solid, leaders = own & ~is_dot, []
    for dots in is_dot & (left < least(left, solid, far)[line]), is_dot & (right > most(right, solid)[line]):
        # An ellipsis stops, and a leader goes on.
        is_far = most(to_end < _BEYOND - _ABOVE - _NEAR, dots) > 0
        leaders.append(is_far & (np.bincount(line[dots], minlength=len(starts)) > 1))
        own &= ~(dots & leaders[-1][line])
    # Of a letter that touches a neighbour or a rule, only what lies level with the others is known to be its own.
    top = np.where(goes_on, np.maximum(top, np.maximum(_ABOVE + _MARGIN, highest)), top)
    bottom = np.where(goes_on, np.minimum(bottom, np.minimum(_ROWS - _ABOVE - _MARGIN, lowest)), bottom)
    bits = (1 << row) * ((row >= top[mark]) & (row < (bottom * own)[mark]))
    changes = np.bincount(begin, bits, ink.shape[1]) - np.bincount(end, bits, ink.shape[1])
    kept = bits.nonzero()[0]
    left = _extreme(np.minimum, begin[kept], mark[kept], count - 1, far) - starts[line]
    right = _extreme(np.maximum, end[kept], mark[kept], count - 1, 0) - starts[line]
    extents = least(left, own, far), least(top, own, far), most(right, own), most(bottom, own), *leaders
    return changes.astype(np.int64).cumsum(), np.array(extents).T.tolist()


def _extreme(pick: np.ufunc, values: Indexes, groups: Indexes, count: int, initial: int) -> Indexes:
    extremes = np.full(count, initial)
    pick.at(extremes, groups, values)
    return extremes
