"""The part of a page that a request wants read, the right way up."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Polygon

from .geometry import Box, Corners, merged_boxes
from .page import Raster

_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True, eq=False)
class View:
    pixels: Raster
    # The colour to put where there are no pixels.
    paper: tuple[float, ...]
    # A point of the view is at `point @ axes + origin` on the page.
    origin: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))
    axes: NDArray[np.float64] = field(default_factory=lambda: np.eye(2))

    @classmethod
    def of(cls, pixels: Raster) -> "View":
        return cls(pixels, paper_of(pixels))

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def is_on_paper(self) -> bool:
        """Whether the background runs on to the edges, as it does in a document and not in a photograph."""
        border = _border_of(self.pixels)
        return bool(
            (np.abs(border - np.array(self.paper)) < 24).reshape(len(border), -1).all(axis=1).mean() > 0.5
        )

    @cached_property
    def halved(self) -> "View":
        """Halving is several times quicker than averaging by any other factor, and every stage shares it."""
        width, height = self.size
        even = self.pixels[: height // 2 * 2, : width // 2 * 2]
        pixels = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        return replace(self, pixels=np.asarray(pixels, np.uint8), axes=2 * self.axes)

    def to_page(self, corners: Corners) -> Corners:
        return corners @ self.axes + self.origin

    def turned(self, quarter_turns: int, guard: Guard) -> "View":
        """The view after this many clockwise quarter turns."""
        if not quarter_turns:
            return self
        guard.hold(self.pixels.nbytes, "detect")
        width, height = self.size
        new_origin = np.array([(0, height), (width, height), (width, 0)][quarter_turns - 1], np.float64)
        axes = np.linalg.matrix_power(np.array([[0.0, -1.0], [1.0, 0.0]]), quarter_turns) @ self.axes
        pixels = np.asarray(cv2.rotate(self.pixels, _TURNS[quarter_turns]), np.uint8)
        return View(pixels, self.paper, self.to_page(new_origin), axes)


def select(
    pixels: Raster, regions: tuple[Polygon, ...] | None, exclude: tuple[Polygon, ...] | None, guard: Guard
) -> list[View]:
    """A view for each group of overlapping `regions`, with everything that is not wanted painted over."""
    if not regions and not exclude:
        return [View.of(pixels)]
    height, width = pixels.shape[:2]
    wanted = [
        np.array(polygon) for polygon in regions or [((0, 0), (width, 0), (width, height), (0, height))]
    ]
    unwanted = [np.array(polygon) for polygon in exclude or ()]
    boxes = [Box.around(polygon).within(width, height) for polygon in wanted]
    return [
        _masked(pixels, box, wanted, unwanted, guard) for box in merged_boxes([b for b in boxes if b.area])
    ]


def paper_of(pixels: Raster) -> tuple[float, ...]:
    """The background colour: the median of the border and a grid, which ink covers less than half of."""
    grid = pixels[:: 1 + len(pixels) // 24, :: 1 + pixels.shape[1] // 24]
    ordered = np.sort(np.concatenate([_border_of(pixels), *grid]), axis=0)
    return tuple(map(float, np.atleast_1d(ordered[len(ordered) // 2])))


def _border_of(pixels: Raster) -> Raster:
    every = 1 + max(pixels.shape[:2]) // 256
    return np.concatenate([pixels[0, ::every], pixels[-1, ::every], pixels[::every, 0], pixels[::every, -1]])


def _masked(pixels: Raster, box: Box, wanted: list[Corners], unwanted: list[Corners], guard: Guard) -> View:
    part = box.of(pixels)
    guard.hold(part.nbytes + box.area, "detect")
    origin = np.array([box.left, box.top], np.float64)
    hidden = np.ones((box.height, box.width), np.uint8)
    for polygons, value in ((wanted, 0), (unwanted, 1)):
        for polygon in polygons:
            guard.checkpoint("detect")
            if Box.around(polygon).overlaps(box):
                cv2.fillPoly(hidden, [np.rint(polygon - origin).astype(np.int32)], (value,))
    paper = paper_of(part)
    if hidden.any():
        part = part.copy()
        np.copyto(
            part,
            np.array(paper, np.uint8),
            where=hidden.view(bool).reshape(part.shape[:2] + (1,) * (part.ndim - 2)),
        )
    return View(part, paper, origin)
