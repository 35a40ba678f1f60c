"""Finds the ink that belongs to one line, and the outline that holds all of it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate
from pipeocr.values.outline import Outline
from pipeocr.values.page import Raster
from pipeocr.values.resample import grey, line_crop

# Ink is measured with the detector's box at this height. The figures below are in those pixels.
HEIGHT = 32
# What is looked at above and below the box, and beyond its ends.
_ABOVE, _BEYOND = 8, 32
_BOX = np.s_[_ABOVE:-_ABOVE, _BEYOND:-_BEYOND]
# How far from the letters an accent may begin.
_NEAR = 4
# The white to leave around the ink, and the most to trim from the detector's box.
_MARGIN, _TRIM = 2, 3
# What to add at each end in a photograph.
_ROOM = 6
# One pixel in this many may be of any shade.
_STRAY = 40
# Longer strokes are rules and underlines.
_RULE = np.ones((1, 2 * HEIGHT + 1), np.uint8)


@dataclass(frozen=True, eq=False)
class InkedLine:
    """A candidate, turned one way."""

    candidate: Candidate
    outline: Outline
    # 1 where the line's own ink is, over the whole outline.
    ink: NDArray[np.uint8]

    @property
    def is_short(self) -> bool:
        """It has room for only a character or two."""
        return self.outline.aspect < 2


def inked(candidate: Candidate, turns: int) -> InkedLine:
    """The detector's box can cut off accents, tails, underscores and minus signs. This outline does not."""
    box = candidate.outline(turns)
    width = max(1, round(HEIGHT * box.aspect))
    around = box.part(-_BEYOND / width, -_ABOVE / HEIGHT, 1 + _BEYOND / width, 1 + _ABOVE / HEIGHT)
    ink = ink_of(
        line_crop(candidate.view, around, width + 2 * _BEYOND, HEIGHT + 2 * _ABOVE), has_margins=True
    )
    left, top, right, bottom = _BEYOND, _ABOVE, _BEYOND + width, _ABOVE + HEIGHT
    ink, (leader_before, leader_after) = _own(ink)
    x, y, across, down = cv2.boundingRect(ink)
    if not candidate.is_on_paper:  # clutter passes for ink there, and the detector stops short more often
        left, right = left - _ROOM, right + _ROOM
    elif across:
        left, right = max(0, min(left, x - _MARGIN)), min(ink.shape[1], max(right, x + across + _MARGIN))
        left, right = max(0, x - 1) if leader_before else left, x + across + 1 if leader_after else right
        top = max(0, min(top + _TRIM, y - _MARGIN))
        bottom = min(len(ink), max(bottom - _TRIM, y + down + _MARGIN))
    edges = (
        (left - _BEYOND) / width,
        (top - _ABOVE) / HEIGHT,
        (right - _BEYOND) / width,
        (bottom - _ABOVE) / HEIGHT,
    )
    return InkedLine(candidate, box.part(*edges), ink[top:bottom, left:right].copy())


def ink_of(crop: Raster, *, has_margins: bool = False) -> NDArray[np.uint8]:
    """1 where a pixel differs from the paper to its left and right, which shading, panels and rules do not."""
    shades, box = grey(crop), _BOX if has_margins else np.s_[:, :]
    paper, darkest, lightest = _levels(shades[box])
    on_light = paper - darkest >= lightest - paper
    contrast = cv2.morphologyEx(shades, cv2.MORPH_BLACKHAT if on_light else cv2.MORPH_TOPHAT, _RULE)
    least = cv2.threshold(contrast[box], 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    ink = np.asarray(cv2.threshold(contrast, least, 1, cv2.THRESH_BINARY)[1], np.uint8)
    if has_margins:  # an upright rule runs through the line and on, above or below
        dark = shades[::2] < (paper + darkest) // 2 if on_light else shades[::2] > (paper + lightest) // 2
        through = dark[: -_ABOVE // 2 - 1].all(axis=0) | dark[_ABOVE // 2 + 1 :].all(axis=0)
        if through.any():
            ink[:, np.convolve(through, (1, 1, 1), "same") > 0] = 0
    return ink


def _levels(shades: Raster) -> tuple[int, int, int]:
    """The paper's shade, and the darkest and the lightest along the middle, where the edge of a cell is not."""
    rows = len(shades)
    whole, middle = (
        np.sort(it, axis=None, kind="stable")
        for it in (shades[::2, ::3], shades[rows // 4 : -rows // 4 : 2, ::2])
    )
    stray = len(middle) // _STRAY
    return int(whole[len(whole) // 2]), int(middle[stray]), int(middle[-1 - stray])


def _own(ink: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], list[bool]]:
    """Without what reaches in from the lines and words around.

    Also says, for each end, whether it runs into a leader of dots, which is left out too.
    """
    if not (ink[:_ABOVE].any() or ink[-_ABOVE:].any() or ink[:, :_BEYOND].any() or ink[:, -_BEYOND:].any()):
        return ink, [False, False]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        ink, ltype=cv2.CV_16U if ink.size < 1 << 18 else cv2.CV_32S
    )
    rows, columns = ink.shape
    left, top, width, height = stats[1:, :4].T
    right, bottom = left + width, top + height
    goes_on = (top == 0) | (bottom == rows)
    is_within = (left + right > 2 * _BEYOND) & (left + right < 2 * (columns - _BEYOND))
    is_body = is_within & (bottom > 2 * _ABOVE) & (top < rows - 2 * _ABOVE)
    # Accents lie just off the letters, and underscores a little further. Neither is as far as the next line reaches.
    letters, others = is_body & ~goes_on, goes_on & is_within & ~is_body
    highest, lowest = (
        top[letters].min(initial=2 * _ABOVE) - _NEAR,
        bottom[letters].max(initial=rows - 2 * _ABOVE) + _NEAR,
    )
    ceiling, floor = bottom[others & (top == 0)].max(initial=0), top[others & (top > 0)].min(initial=rows)
    is_dash = (width > 2 * height) & (left > _BEYOND / 2) & (right < columns - _BEYOND / 2)
    is_near = (bottom > max(highest, ceiling)) & (top < np.minimum(lowest + 2 * _NEAR * is_dash, floor))
    own = is_body | (~goes_on & (is_within | is_dash) & is_near)
    is_dot = (np.maximum(width, height) < _ABOVE) & (top > rows / 2) & (bottom < rows - _ABOVE)
    solid = own & ~is_dot
    ends = is_dot & (left < left[solid].min(initial=columns)), is_dot & (right > right[solid].max(initial=0))
    # An ellipsis stops, and a leader goes on.
    is_far = np.minimum(left, columns - right) < _BEYOND - _ABOVE - _NEAR
    leaders = [bool(np.count_nonzero(dots) > 2 and is_far[dots].any()) for dots in ends]
    own &= ~(ends[0] & leaders[0] | ends[1] & leaders[1])
    # 2 marks a letter that touches a neighbour or a rule. Only what lies level with the others is known to be its own.
    ink = np.concatenate(([0], own * (1 + goes_on))).astype(np.uint8).take(np.asarray(labels, np.intp))
    ink[: max(_ABOVE + _MARGIN, highest)] &= 1
    ink[min(rows - _ABOVE - _MARGIN, lowest) :] &= 1
    return (ink > 0).view(np.uint8), leaders
