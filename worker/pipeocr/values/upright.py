"""The page as its reader holds it: x runs along the lines, and y from one line to the next."""

from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pipeocr_protocol import Line, Quad

from .geometry import Corners, to_quads
from .page import Raster
from .resample import grey
from .text import OVERHANG

Values = NDArray[np.float64]
# OpenCV warps only images of under 32,768 pixels a side.
LONGEST_SIDE = 32_000
# Grey levels between a rule and the paper: above the noise of a scan, below a pale hairline.
CONTRAST = 24


class UprightPage(Struct, frozen=True):
    """The image turned about its origin, and mirrored for scripts that are read from the right."""

    pixels: Raster
    # The page's x and y as rows, in the image's coordinates.
    axes: Values
    # Whether it is set in vertical lines.
    vertical: bool

    def from_image(self, points: Values | NDArray[np.intp]) -> Values:
        return (points.reshape(-1, 2) @ self.axes.T).reshape(points.shape)

    def to_image(self, points: Values) -> Values:
        return (points.reshape(-1, 2) @ self.axes).reshape(points.shape)

    def quads(self, corners: Corners) -> list[Quad]:
        """Shapes that run clockwise from the page's top left, as quads in the image."""
        corners = self.to_image(corners)
        if np.linalg.det(self.axes) < 0:
            corners = corners[:, [1, 0, 3, 2]]
        return to_quads(corners[:, [3, 0, 1, 2]] if self.vertical else corners, *self.pixels.shape[1::-1])

    def view(self, left: float, top: float, right: float, bottom: float) -> Raster:
        """That part of the page, straightened and in grey."""
        # In plain numbers, since a page has many small views and each call of NumPy costs more than the sums.
        (a, b), (c, d) = self.axes.tolist()
        xs = [x * a + y * c for x in (left, right) for y in (top, bottom)]
        ys = [x * b + y * d for x in (left, right) for y in (top, bottom)]
        height, width = self.pixels.shape[:2]
        x, y = int(min(max(min(xs) - 1, 0), width - 1)), int(min(max(min(ys) - 1, 0), height - 1))
        source = self.pixels[y : int(max(max(ys) + 2, y + 1)), x : int(max(max(xs) + 2, x + 1))]
        back = np.array([[a, c, xs[0] - x + (a + c - 1) / 2], [b, d, ys[0] - y + (b + d - 1) / 2]])
        if (shrink := max(source.shape) // LONGEST_SIDE + 1) > 1:
            source, back = source[::shrink, ::shrink], back / shrink
        size = max(1, round(right - left)), max(1, round(bottom - top))
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        return np.asarray(
            cv2.warpAffine(grey(source), back, size, None, flags, cv2.BORDER_REPLICATE), np.uint8
        )

    def shades(self, x: Values, y: Values) -> NDArray[np.int16]:
        """How light the page is at each point. Green stands for a colour."""
        plane = self.pixels[..., 1] if self.pixels.ndim == 3 else self.pixels
        (a, b), (c, d) = self.axes.tolist()
        # On a level page the two stay as small as they were given, until they pick the pixels.
        columns, rows = (x * a + y * c, x * b + y * d) if b else (x * a, y * d)
        columns = np.minimum(np.maximum(columns, 0), plane.shape[1] - 1).astype(np.intp)
        rows = np.minimum(np.maximum(rows, 0), plane.shape[0] - 1).astype(np.intp)
        return np.asarray(plane[rows, columns], np.int16)


def word_boxes(lines: Sequence[Line], page: UprightPage) -> Values:
    """Left, top, right and bottom of every word. A line without words counts as one."""
    quads = [word.quad for line in lines for word in line.words or (line,)]
    diagonals = chain.from_iterable([quad[0] + quad[2] for quad in quads])
    ends = page.from_image(np.fromiter(diagonals, np.intp, 4 * len(quads)).reshape(-1, 2, 2))
    boxes = np.concatenate([np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])], axis=1)
    # A PDF's own words are as high as their font, and not as their ink.
    if any(typed := [line.source == "pdf" for line in lines]):
        own = np.repeat(typed, [len(line.words) or 1 for line in lines])
        boxes += np.outer(own * (boxes[:, 3] - boxes[:, 1]), (0, OVERHANG / 2, 0, -OVERHANG / 2))
    return boxes


def weighted_median(values: Values, weights: Values) -> float:
    order = np.argsort(values, kind="stable")
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, total[-1] / 2)]])
