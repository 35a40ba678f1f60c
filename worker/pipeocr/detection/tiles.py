"""Runs the detector on a window of a view at a chosen scale, one tile at a time.

Tiles are joined as probabilities, before any contour is traced, so a line across a seam is one line.
"""

import math
from collections.abc import Callable
from itertools import pairwise, product

import cv2
import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from pipeocr.inference.detectors import Detector
from pipeocr.runtime.guard import Guard
from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Box, Corners, rectangle
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.resample import stretched, upright_crop
from pipeocr.values.view import View

from .db import check_regions, heat_of, shapes_in

STRIDE = 32
# In the detector's pixels: the room around a window, the height of a cutting that holds a line or two,
# and what a tile sees past its seams.
MARGIN = 12
_SNIPPET = 128
_OVERLAP = 64


class Scanner(Struct):
    view: View
    model: Detector
    profile: DetectionProfile
    guard: Guard
    tiles: list[tuple[Corners, float]] = field(default_factory=list)
    # How much to multiply each pixel's difference from the paper.
    gain: float = 1

    def scan(
        self, window: Box, scale: float, wanted: Callable[[Box], bool] = lambda _: True
    ) -> list[Candidate]:
        """The candidates in and just around `window`. Tiles that are not `wanted` are skipped."""
        size, origin, scales = self._frame(window, scale)
        self.guard.afford(3 * size[0] * size[1], "detect")
        heat = np.zeros(size[::-1], np.uint8)
        for tile, own in plan_tiles(size[0], size[1], self.profile.max_side):
            source = Box(*np.rint(np.reshape(tile, (2, 2)) / scales + origin).astype(int).ravel().tolist())
            if wanted(source):
                self.tiles.append((rectangle(*source.within(*self.view.size)), scale))
                pixels = stretched(upright_crop(self.view, source, tile.width, tile.height))
                if self.gain != 1:
                    shift = np.mean(self.view.paper) * (1 - self.gain)
                    pixels = np.asarray(cv2.addWeighted(pixels, self.gain, pixels, 0, float(shift)), np.uint8)
                part = heat_of(pixels, self.model, self.guard)
                if part.dtype != np.uint8:
                    part = np.asarray(cv2.convertScaleAbs(part, alpha=255), np.uint8)
                own.of(heat)[:] = Box(*np.subtract(own, tile[:2] * 2)).of(part)
        candidates = []
        for corners, score, bend in shapes_in(heat, self.profile, self.guard):
            candidates.append(Candidate(self.view, (corners + 0.5) / scales + origin, score, bend=bend))
            check_regions(len(candidates), self.guard)
        return candidates

    def _frame(self, window: Box, scale: float) -> tuple[list[int], NDArray[np.float64], NDArray[np.float64]]:
        """The detector's size for a window, and the origin and scales of the ground that it then covers."""
        # The model misses letters that touch its edge, so it gets paper there. But a plain frame around a
        # photograph makes it pass over much of the text in it.
        framed = self.view.is_document or min(self.view.size) * scale < _SNIPPET
        window = Box.around(np.array(window), MARGIN / scale)
        window = window if framed else window.within(*self.view.size)
        sides = np.array([window.width, window.height])
        size = np.maximum(1, np.ceil(sides * scale / STRIDE - 0.25)).astype(int) * STRIDE
        # Sides come in strides. Rather than stretch the text to fit one, show the model more ground.
        ground = np.maximum(sides, size / scale)
        ground = ground if framed else np.minimum(ground, self.view.size)
        origin = window[:2] + (sides - ground) / 2
        return size.tolist(), origin if framed else origin.clip(0, self.view.size - ground), size / ground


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
