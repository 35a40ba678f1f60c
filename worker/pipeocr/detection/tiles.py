"""Runs the detector on a window of a view at a chosen scale, one tile at a time.

Tiles are joined as probabilities, before any contour is traced, so a line across a seam is one line.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, product

import cv2
import numpy as np

from pipeocr.geometry import Box, Corners, rectangle
from pipeocr.guard import Guard
from pipeocr.inference.models import Detector
from pipeocr.profile import DetectionProfile
from pipeocr.region import Region
from pipeocr.resample import stretched, upright_crop
from pipeocr.view import View

from .db import heat_of, rectangles

STRIDE = 32
# What a tile sees past its seams, in the detector's pixels.
_OVERLAP = 64


@dataclass
class Scanner:
    view: View
    model: Detector
    profile: DetectionProfile
    guard: Guard
    tiles: list[tuple[Corners, float]] = field(default_factory=list)

    def scan(self, window: Box, scale: float, wanted: Callable[[Box], bool] = lambda _: True) -> list[Region]:
        """The regions in `window`, which may reach past the view. Tiles that are not `wanted` are skipped."""
        size = [
            max(1, math.ceil(side * scale / STRIDE - 0.25)) * STRIDE for side in (window.width, window.height)
        ]
        # Sides come in strides. Rather than stretch the text to fit one, show the model more paper.
        scales = np.minimum(scale, np.divide(size, (window.width, window.height)))
        origin = (np.add(window[:2], window[2:]) - size / scales) / 2
        self.guard.afford(3 * size[0] * size[1], "detect")
        heat = np.zeros(size[::-1], np.uint8)
        for tile, own in plan_tiles(size[0], size[1], self.profile.max_side):
            source = Box(*np.rint(np.reshape(tile, (2, 2)) / scales + origin).astype(int).ravel().tolist())
            if wanted(source):
                self.tiles.append((rectangle(*source.within(*self.view.size)), scale))
                pixels = stretched(upright_crop(self.view, source, tile.width, tile.height))
                part = heat_of(pixels, self.model, self.guard)
                if part.dtype != np.uint8:
                    part = np.asarray(cv2.convertScaleAbs(part, alpha=255), np.uint8)
                inner = Box(
                    own.left - tile.left, own.top - tile.top, own.right - tile.left, own.bottom - tile.top
                )
                own.of(heat)[:] = inner.of(part)
        regions = []
        for corners, score in rectangles(heat, self.profile, self.guard):
            regions.append(Region(self.view, (corners + 0.5) / scales + origin, score))
            self.guard.limits.check("max_regions", len(regions), "detect", "the image has {} regions or more")
        return regions


def plan_tiles(width: int, height: int, max_side: int) -> list[tuple[Box, Box]]:
    """Each tile, row by row, with the part of it that no other tile answers for.

    A tile has at most about `max_side` squared pixels, but may be long where the window is narrow.
    """
    across = math.ceil(width / max(max_side, max_side**2 // height))
    down = math.ceil(height / max(max_side, max_side**2 // math.ceil(width / across)))
    plan = []
    for (top, bottom), (left, right) in product(_spans(height, down), _spans(width, across)):
        tile = Box(left - _OVERLAP, top - _OVERLAP, right + _OVERLAP, bottom + _OVERLAP).within(width, height)
        plan.append((tile, Box(left, top, right, bottom)))
    return plan


def _spans(length: int, count: int) -> list[tuple[int, int]]:
    return list(pairwise(length // STRIDE * index // count * STRIDE for index in range(count + 1)))
