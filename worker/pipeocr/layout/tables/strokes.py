"""Finds the rules on a page, and the edges of shaded cells, which part cells just as well."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipeocr.values.geometry import rectangle
from pipeocr.values.page import Raster
from pipeocr.values.resample import grey
from pipeocr.values.text import MOST, TALL
from pipeocr.values.upright import CONTRAST, UprightPage, Values

from ..skew import PARALLEL

Mask = NDArray[Any]

# Rules are looked for with the text at least this many pixels high, and on at most so many pixels.
WORKING_SIZE = 11
MOST_PIXELS = 16_000_000
# In sizes: the shortest stroke across and down, the gap between the dashes of one, and the shortest that
# is followed through the box of a word.
SHORTEST = TALL, 1.1
DASH = 0.4
CROWDED = 8
# The share of the pixels round a clear rule, and round a faint one, that may be edges.
BUSIEST = 0.75, 0.42
ON = 255


class Strokes(NamedTuple):
    """A row for each stroke: start, stop, place at its middle, slope, and a label for all that touch."""

    across: Values
    down: Values

    def rule_between(self, left: float, top: float, right: float, bottom: float) -> bool:
        """Whether rules cross most of this box."""
        first, last = np.searchsorted(self.across[:, 2], (top, bottom))
        start, stop = self.across[first:last, :2].clip(left, right).T
        return bool((stop - start).sum() > MOST * (right - left))


def strokes_of(page: UprightPage, words: Values, size: float) -> Strokes:
    height, width = page.pixels.shape[:2]
    corners = page.from_image(rectangle(0, 0, width, height))
    start, stop = corners.min(axis=0), corners.max(axis=0)
    step = max(int(size / WORKING_SIZE), int(np.sqrt(np.prod(stop - start) / MOST_PIXELS)) + 1)
    step = min(step, width, height)
    # By a whole factor, which OpenCV does fastest.
    whole = grey(page.pixels[: height - height % step, : width - width % step])
    small: Mask = cv2.resize(whole, (width // step, height // step), interpolation=cv2.INTER_AREA)
    view = replace(page, pixels=small).view(*start / step, *stop / step)
    # A margin lets a rule on the very edge of the image be seen from both sides.
    view = np.pad(view, 2, constant_values=int(np.median(view[::8, ::8])))
    origin = start - 2 * step

    # Shrinking makes a hairline paler, and the noise too.
    unit, contrast = max(size / step, WORKING_SIZE / 2), CONTRAST / 2 / np.sqrt(min(step, 4))
    across, down = _straight_edges(view, (words - np.tile(origin, 2)) / step, unit, contrast)
    _, labels = cv2.connectedComponents(cv2.dilate(cv2.max(across, down), _bar(MOST * unit, MOST * unit)))
    found = Strokes(_measured(across, labels, 0), _measured(down, labels, 1))
    for along, strokes in enumerate(found):
        strokes[:, :3] = strokes[:, :3] * step + origin[[along, along, 1 - along]]
    return found


def _straight_edges(view: Raster, words: Values, size: float, faintest: float) -> tuple[Mask, Mask]:
    """Changes of shade, outside the words, that run across and that run down. Dots and dashes count."""
    clear = np.full_like(view, ON)
    for left, top, right, bottom in (np.rint(words) + np.array([-1, -1, 1, 1])).clip(0).astype(int).tolist():
        clear[top:bottom, left:right] = 0
    everywhere = [cv2.morphologyEx(view, cv2.MORPH_GRADIENT, bar) for bar in (_bar(1, 3), _bar(3, 1))]
    changes = [cv2.bitwise_and(change, clear) for change in everywhere]
    # A rule has calm beside it, and a faint one needs more. Halftone and photographs have edges everywhere.
    floor: Mask = np.full_like(view, ON)
    for contrast, busiest in zip((CONTRAST, faintest), BUSIEST, strict=True):
        edges = cv2.threshold(cv2.max(*changes), contrast, ON, cv2.THRESH_BINARY)[1]
        _, busy = cv2.threshold(
            cv2.blur(edges, (int(TALL * size) | 1,) * 2), ON * busiest, ON, cv2.THRESH_BINARY
        )
        floor = cv2.min(floor, np.bitwise_or(busy, int(contrast)))

    def unbroken(change: Mask, gap: Raster, length: Raster) -> Mask:
        edges = cv2.compare(change, floor, cv2.CMP_GT)
        return cv2.morphologyEx(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, gap), cv2.MORPH_OPEN, length)

    across = unbroken(changes[0], _bar(DASH * size, 1), _bar(SHORTEST[0] * size, 1))
    down = unbroken(changes[1], _bar(1, DASH * size), _bar(1, SHORTEST[1] * size))
    # A long rule goes on through the boxes of words that crowd it.
    level, upright = (cv2.threshold(change, 2 * CONTRAST, ON, cv2.THRESH_BINARY)[1] for change in everywhere)
    # Where another crosses it, only that one shows an edge.
    crossing = cv2.morphologyEx(upright, cv2.MORPH_OPEN, _bar(1, TALL * size))
    level = cv2.max(level, cv2.dilate(crossing, _bar(2, 1)))
    _go_through(across, level, _bar(CROWDED * size, 1))
    _go_through(down.T, cv2.max(upright, across).T, _bar(CROWDED * size, 1))
    return across, down


def _go_through(strokes: Mask, edges: Mask, bar: Raster) -> None:
    """Add the edges that go on from the strokes and are as long as the bar. Few rows of pixels have a stroke."""
    if (rows := strokes.max(axis=1) > 0).any():
        long = cv2.morphologyEx(edges[rows], cv2.MORPH_OPEN, bar)
        strokes[rows] |= cv2.bitwise_and(long, cv2.dilate(strokes[rows], bar))


def _bar(width: float, height: float) -> Raster:
    # Odd, so that an opening does not shift what it keeps.
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def _measured(mask: Mask, labels: Mask, along: int) -> Values:
    found = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        box, line = cv2.boundingRect(contour), cv2.fitLine(contour, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
        if abs(line[1 - along]) < PARALLEL / 2 * abs(line[along]):
            label = labels[contour[0, 0, 1], contour[0, 0, 0]]
            place, slope = line[3 - along] + 0.5, line[1 - along] / line[along]
            found.append((box[along], box[along] + box[2 + along], place, slope, label))
    strokes = np.array(found, np.float64).reshape(-1, 5)
    return strokes[np.argsort(strokes[:, 2], kind="stable")]
