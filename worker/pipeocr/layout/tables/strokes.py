"""Finds the rules on a page, and the edges of shaded cells, which part cells just as well."""

from typing import NamedTuple

import cv2
import numpy as np

from pipeocr.geometry import rectangle
from pipeocr.page import Raster

from ..frame import Frame, Values
from ..rules import CONTRAST

# Rules are looked for with the text at least this many pixels high, and on at most so many pixels.
WORKING_SIZE = 11
MOST_PIXELS = 16_000_000


class Strokes(NamedTuple):
    """A row for each stroke: start, stop, place at its middle, slope, and a label for all that touch."""

    across: Values
    down: Values

    def rule_between(self, left: float, top: float, right: float, bottom: float) -> bool:
        """Whether rules cross most of this box."""
        first, last = np.searchsorted(self.across[:, 2], (top, bottom))
        start, stop = self.across[first:last, :2].clip(left, right).T
        return bool((stop - start).sum() > 0.85 * (right - left))


def strokes_of(frame: Frame, words: Values, size: float) -> Strokes:
    height, width = frame.pixels.shape[:2]
    page = frame.from_image(rectangle(0, 0, width, height))
    start, stop = page.min(axis=0), page.max(axis=0)
    step = max(int(size / WORKING_SIZE), int(np.sqrt(np.prod(stop - start) / MOST_PIXELS)) + 1)
    if min(width, height) < 8 * step:
        return Strokes(np.empty((0, 5)), np.empty((0, 5)))
    pixels = frame.pixels[: height - height % step, : width - width % step]
    small = cv2.resize(pixels, (width // step, height // step), interpolation=cv2.INTER_AREA)
    view = Frame(np.asarray(small, np.uint8), frame.axes).view(*start / step, *stop / step)
    # A margin lets a rule on the very edge of the image be seen from both sides.
    view = np.pad(view, 2, constant_values=int(np.median(view[::8, ::8])))
    start = start - 2 * step

    clear = np.full_like(view, 255)
    covers = np.rint((words - np.tile(start, 2)) / step) + np.array([-1, -1, 1, 1])
    for left, top, right, bottom in covers.clip(0).astype(int).tolist():
        clear[top:bottom, left:right] = 0
    unit = max(size / step, 4)
    across, down = _edges(view, clear, (0, 1), 1.8 * unit), _edges(view, clear, (1, 0), 1.1 * unit)
    reach = round(0.3 * unit) * 2 + 1
    _, labels = cv2.connectedComponents(cv2.dilate(across | down, np.ones((reach, reach), np.uint8)))

    def measured(mask: Raster, along: int) -> Values:
        found = []
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            box, line = cv2.boundingRect(contour), cv2.fitLine(contour, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
            if abs(line[1 - along]) < 0.15 * abs(line[along]):
                label = labels[contour[0, 0, 1], contour[0, 0, 0]]
                place, slope = line[3 - along] + 0.5, line[1 - along] / line[along]
                found.append((box[along], box[along] + box[2 + along], place, slope, label))
        strokes = np.array(found, np.float64).reshape(-1, 5)
        strokes[:, :3] = strokes[:, :3] * step + start[[along, along, 1 - along]]
        return strokes[np.argsort(strokes[:, 2], kind="stable")]

    return Strokes(measured(across, 0), measured(down, 1))


def _edges(view: Raster, clear: Raster, direction: tuple[int, int], length: float) -> Raster:
    """Changes of shade, outside the words, that keep straight for this length. Dots and dashes count."""

    def bar(along: float, across: int = 1) -> Raster:
        # Odd, so that an opening does not shift what it keeps.
        return np.ones((across, int(along) | 1) if direction[1] else (int(along) | 1, across), np.uint8)

    change = cv2.morphologyEx(view, cv2.MORPH_GRADIENT, bar(1, 3))
    edges = cv2.threshold(change, CONTRAST // 2, 255, cv2.THRESH_BINARY)[1]
    edges = cv2.morphologyEx(cv2.bitwise_and(edges, clear), cv2.MORPH_CLOSE, bar(length / 4))
    return np.asarray(cv2.morphologyEx(edges, cv2.MORPH_OPEN, bar(length)), np.uint8)
