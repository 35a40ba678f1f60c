"""Makes the views that are to be read. Every change of coordinates is here: unequal resolutions, regions, turns."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Self

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pipeocr.runtime.guard import Guard
from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Corners
from pipeocr.values.page import Page
from pipeocr.values.view import View
from pipeocr_protocol import Options, Polygon, Result, Rotation

from .aspect import mapped_back, squared
from .selection import select
from .stamps import with_stamps_apart
from .watermarks import with_watermark_apart

_ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)
_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Prepared(Struct, frozen=True):
    # The page as it was decoded, and with square pixels. The views lead back to the second.
    given: Page
    page: Page
    views: list[View]
    rotation: Rotation = 0

    def turned(self, quarter_turns: int, guard: Guard) -> Self:
        """With its views after this many clockwise quarter turns."""
        views = [_turned(view, quarter_turns, guard) for view in self.views] if quarter_turns else self.views
        return replace(self, views=views, rotation=_ROTATIONS[quarter_turns])

    def without_watermarks(self, found: Sequence[Candidate], guard: Guard) -> Self:
        """With each watermark among the candidates in a view of its own."""
        lines = defaultdict(list)
        for candidate in found:
            lines[candidate.view].append(candidate)
        layers = (with_watermark_apart(view, lines[view], guard) for view in self.views)
        return replace(self, views=list(chain(*layers)))

    def restored(self, result: Result) -> Result:
        """A result for `page`, in the coordinates of the page as it was given."""
        return mapped_back(result, self.given)


def prepare(given: Page, options: Options, guard: Guard, *, lift_stamps: bool = False) -> Prepared:
    page = squared(given, guard)
    stretch = np.divide(page.size, given.size)

    def on_page(polygons: tuple[Polygon, ...]) -> list[Corners]:
        return [np.array(polygon) * stretch for polygon in polygons]

    wanted = None if options.regions is None else on_page(options.regions)
    views = select(page.pixels, wanted, on_page(options.exclude or ()), guard)
    if lift_stamps:
        views = [layer for view in views for layer in with_stamps_apart(view, guard)]
    prepared = Prepared(given, page, views)
    return prepared.turned(options.rotate // 90 if isinstance(options.rotate, int) else 0, guard)


def _turned(view: View, quarter_turns: int, guard: Guard) -> View:
    guard.hold(view.pixels.nbytes, "detect")
    width, height = view.size
    origin = np.array([(0, height), (width, height), (width, 0)][quarter_turns - 1], np.float64)
    axes = np.linalg.matrix_power(np.array([[0.0, -1.0], [1.0, 0.0]]), quarter_turns) @ view.axes
    pixels = np.asarray(cv2.rotate(view.pixels, _TURNS[quarter_turns]), np.uint8)
    return replace(view, pixels=pixels, origin=view.to_page(origin), axes=axes)
