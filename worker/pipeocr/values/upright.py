"""The page as its reader holds it: x runs along the lines, and y from one line to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr_protocol import Line, Quad

from .geometry import Corners, rectangle, to_quads
from .page import Raster
from .resample import grey
from .text import OVERHANG

Values = NDArray[np.float64]
# OpenCV warps only images of under 32,768 pixels a side.
LONGEST_SIDE = 32_000
# Grey levels between a rule and the paper: above the noise of a scan, below a pale hairline.
CONTRAST = 24


@dataclass(frozen=True)
class UprightPage:
    """The image turned about its origin, and mirrored for scripts that are read from the right."""

    pixels: Raster
    # The page's x and y as rows, in the image's coordinates.
    axes: Values
    # Whether it is set in vertical lines.
    vertical: bool

    def from_image(self, points: Values) -> Values:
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
        size = max(1, round(right - left)), max(1, round(bottom - top))
        corners = self.to_image(rectangle(left, top, right, bottom))
        x, y = np.clip(corners.min(axis=0) - 1, 0, np.subtract(self.pixels.shape[1::-1], 1)).astype(int)
        end_x, end_y = np.maximum(corners.max(axis=0) + 2, (x + 1, y + 1)).astype(int)
        source = self.pixels[y:end_y, x:end_x]
        back = np.column_stack([self.axes.T, corners[0] - (x, y) + (self.axes.sum(axis=0) - 1) / 2])
        shrink = max(source.shape[:2]) // LONGEST_SIDE + 1
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        patch = cv2.warpAffine(
            source[::shrink, ::shrink], back / shrink, size, None, flags, cv2.BORDER_REPLICATE
        )
        return grey(np.asarray(patch, np.uint8))

    def shades(self, x: Values, y: Values) -> NDArray[np.int16]:
        """How light the page is at each point. Green stands for a colour."""
        plane = self.pixels[..., 1] if self.pixels.ndim == 3 else self.pixels
        columns, rows = (
            (x * along + y * down).astype(np.intp).clip(0, most - 1)
            for (along, down), most in zip(self.axes.T, plane.shape[::-1], strict=True)
        )
        return np.array(plane[rows, columns], np.int16)


def word_boxes(lines: Sequence[Line], page: UprightPage) -> Values:
    """Left, top, right and bottom of every word. A line without words counts as one."""
    diagonals = [word.quad[0] + word.quad[2] for line in lines for word in line.words or (line,)]
    ends = page.from_image(np.fromiter(chain.from_iterable(diagonals), np.float64).reshape(-1, 2, 2))
    near, far = ends.min(axis=1), ends.max(axis=1)
    # A PDF's own words are as high as their font, and not as their ink.
    own = np.repeat([line.source == "pdf" for line in lines], [len(line.words) or 1 for line in lines])
    inset = np.outer(own * (far - near)[:, 1], (0, OVERHANG / 2))
    return np.hstack([near + inset, far - inset])


def weighted_median(values: Values, weights: Values) -> float:
    order = np.argsort(values, kind="stable")
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, total[-1] / 2)]])
