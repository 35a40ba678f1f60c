"""The page as its reader holds it: x runs along the lines, and y from one line to the next."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Corners, rectangle, to_quads
from pipeocr.values.page import Raster
from pipeocr.values.resample import grey
from pipeocr_protocol import Quad, Rotation

from .boxes import Box, before

Values = NDArray[np.float64]

# A line within this angle of another runs the same way.
PARALLEL = np.radians(20)
# A box this many times as long as it is high shows its own angle to a fraction of a degree.
LONG = 12


@dataclass(frozen=True)
class Frame:
    """A turn of the image about its origin, mirrored for scripts that are read from the right."""

    pixels: Raster
    # The frame's x and y as rows, in the image's coordinates.
    axes: Values

    @classmethod
    def at(cls, pixels: Raster, angle: float, mirrored: bool = False) -> "Frame":
        cos, sin = np.cos(angle), np.sin(angle)
        return cls(pixels, np.array([[-cos, -sin] if mirrored else [cos, sin], [-sin, cos]]))

    def from_image(self, points: Values) -> Values:
        return (points.reshape(-1, 2) @ self.axes.T).reshape(points.shape)

    def to_image(self, points: Values) -> Values:
        return (points.reshape(-1, 2) @ self.axes).reshape(points.shape)

    def quads(self, corners: Corners, vertical: bool) -> list[Quad]:
        """Shapes that run clockwise from the frame's top left, as quads in the image."""
        corners = self.to_image(corners)
        if np.linalg.det(self.axes) < 0:
            corners = corners[:, [1, 0, 3, 2]]
        return to_quads(corners[:, [3, 0, 1, 2]] if vertical else corners, *self.pixels.shape[1::-1])

    def view(self, left: float, top: float, right: float, bottom: float) -> Raster:
        """That part of the page, straightened and in grey."""
        size = max(1, round(right - left)), max(1, round(bottom - top))
        corners = self.to_image(rectangle(left, top, right, bottom))
        # OpenCV warps only images of under 32,768 pixels a side, so it gets no more than it needs.
        x, y = np.clip(corners.min(axis=0) - 1, 0, np.subtract(self.pixels.shape[1::-1], 1)).astype(int)
        end_x, end_y = np.maximum(corners.max(axis=0) + 2, (x + 1, y + 1)).astype(int)
        source = self.pixels[y:end_y, x:end_x]
        back = np.column_stack([self.axes.T, corners[0] - (x, y) + (self.axes.sum(axis=0) - 1) / 2])
        shrink = max(source.shape[:2]) // 32_000 + 1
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


def spines(corners: Corners) -> tuple[Values, Values, Values]:
    """Of each line: its centre, the vector from its start to its end, and its thickness."""
    a, b, c, d = corners.transpose(1, 0, 2)
    along, across = (b - a + c - d) / 2, (d - a + c - b) / 2
    area = np.abs(along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0])
    return (a + b + c + d) / 4, along, np.maximum(area / np.maximum(np.hypot(*along.T), 1), 1)


def reading_angle(centres: Values, along: Values, thickness: Values, rotation: Rotation) -> float:
    """The direction in which most of the text runs, clockwise from the image's x."""
    angles = np.arctan2(along[:, 1], along[:, 0])
    lengths = np.maximum(np.hypot(*along.T) / thickness, 0.1)
    # Lines that agree with the page's rotation count double, so that a label or two cannot outvote them.
    votes = lengths * np.where(np.cos(angles + np.radians(rotation)) > 0.7, 2, 1)
    compass = np.radians(np.arange(0, 360, 10))
    rough = compass[np.argmax((np.cos(angles - compass[:, None]) > np.cos(PARALLEL)) @ votes)]
    offsets = (angles - rough + np.pi) % (2 * np.pi) - np.pi
    parallel = np.abs(offsets) <= PARALLEL
    angle = float(rough + _weighted_median(offsets[parallel], lengths[parallel] ** 2))
    if np.count_nonzero(lengths[parallel] > LONG) >= max(3, len(lengths) / 4):
        return angle
    sizes = thickness[parallel]
    return angle + _slant_of_rows(centres[parallel], lengths[parallel] * sizes, sizes, angle)


def _slant_of_rows(centres: Values, lengths: Values, sizes: Values, angle: float) -> float:
    """Short boxes, such as a table's, come out level on a slanted page. The steps between them do not."""
    x = centres @ (np.cos(angle), np.sin(angle))
    y = centres @ (-np.sin(angle), np.cos(angle))
    sides = np.column_stack([x - lengths / 2, y - sizes / 2, x + lengths / 2, y + sizes / 2, sizes])
    pairs = before(Box(*box) for box in sides.tolist())
    steps = [(b.centre - a.centre, b.middle - a.middle) for b, a in pairs.items() if b.left > a.centre]
    if len(steps) < 4:
        return 0.0
    run, rise = np.array(steps).T
    slant = _weighted_median(rise / run, run)
    # Steps that disagree are between things that are not in rows.
    agreed = np.abs(rise - slant * run) < 0.15 * sizes.mean()
    return float(np.arctan(slant)) if agreed.mean() > 0.6 and abs(slant) < 0.1 else 0.0


def fanning(y: Values, along: Values, thickness: Values) -> tuple[float, float]:
    """The slope left in the lines, as a + b * y: in a photograph taken from one side, the rows fan out."""
    lengths = np.abs(along[:, 0]) / thickness
    usable = (lengths > 4) & (np.abs(along[:, 1]) < 0.2 * np.abs(along[:, 0]))
    if np.count_nonzero(usable) < 6:
        return 0.0, 0.0
    y, slopes, weights = y[usable], along[usable, 1] / along[usable, 0], lengths[usable] ** 2
    weights = weights / weights.sum()
    mean_y, mean_slope = weights @ y, weights @ slopes
    spread, shared = weights @ (y - mean_y) ** 2, weights @ ((y - mean_y) * (slopes - mean_slope))
    # Believed only if it explains most of the differences in slope.
    if shared**2 <= 0.5 * spread * (weights @ (slopes - mean_slope) ** 2) or spread < thickness.mean() ** 2:
        return 0.0, 0.0
    return float(mean_slope - shared / spread * mean_y), float(shared / spread)


def _weighted_median(values: Values, weights: Values) -> float:
    order = np.argsort(values, kind="stable")
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, total[-1] / 2)]])
