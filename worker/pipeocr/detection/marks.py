"""The separate marks of ink on a document: they tell the size of its print, and show what the model missed."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.geometry import Box, rectangle
from pipeocr.region import Region
from pipeocr.resample import grey, upright_crop
from pipeocr.view import View

# Low enough that a mark counts only if the recogniser is all but certain of it.
_SCORE = 0.55
# With more loose marks than this for each line that was found, the page is dirty or holds a drawing.
_MOST_FOR_EACH_LINE = 3


@dataclass(frozen=True)
class Marks:
    view: View
    window: Box
    scale: float
    # Left, top, width and height of each, in the window's pixels at that scale.
    boxes: NDArray[np.int32]

    @classmethod
    def of(cls, view: View, window: Box, scale: float) -> "Marks":
        if not view.is_on_paper:
            return cls(view, window, scale, np.empty((0, 4), np.int32))
        size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        pixels = grey(upright_crop(view, window, *size))
        level, ink = cv2.threshold(pixels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        if np.mean(view.paper) <= level:
            ink = 1 - ink
        return cls(view, window, scale, cv2.connectedComponentsWithStats(ink)[2][1:, :4].astype(np.int32))

    def letter_height(self) -> float | None:
        """In the view's pixels, if there are enough letters to tell."""
        widths, heights = self.boxes[:, 2], self.boxes[:, 3]
        letters = np.sort(heights[(heights > 2) & (widths < 3 * heights)])
        return float(letters[len(letters) * 2 // 5]) / self.scale if len(letters) >= 30 else None

    def with_lone_characters(self, regions: list[Region]) -> list[Region]:
        """The model is unsure of a character that stands alone, and frames it badly or not at all."""
        if not len(self.boxes):
            return regions
        owners = self._owners(regions)
        near, far = np.full((len(regions) + 1, 2), np.inf), np.zeros((len(regions) + 1, 2))
        np.minimum.at(near, owners, self.boxes[:, :2].astype(np.float64))
        np.maximum.at(far, owners, (self.boxes[:, :2] + self.boxes[:, 2:]).astype(np.float64))
        refitted = [
            self._refitted(region, box)
            for region, box in zip(regions, np.hstack((near, far - near))[1:], strict=True)
        ]
        lines = sorted(region.thickness * self.scale for region in refitted)
        lone = [
            far[at, 1] - near[at, 1] for at, region in enumerate(refitted, 1) if region is not regions[at - 1]
        ]
        line = lines[len(lines) // 2] if lines else None
        loose = self._loose(owners == 0, line, sorted(lone)[len(lone) // 2] if len(lone) > 2 else 0)
        if len(loose) > _MOST_FOR_EACH_LINE * (len(regions) + 10):
            return refitted
        return refitted + [Region(self.view, corners, _SCORE, tentative=True) for corners in loose]

    def _refitted(self, region: Region, ink: NDArray[np.float64]) -> Region:
        """The region framed anew, if the `ink` in it is shaped like one digit or letter."""
        width, height = ink[2:].tolist()
        is_one_character = 0 < width < 0.85 * height and region.length < 2.6 * region.thickness
        if is_one_character and 0.35 < height / self.scale / region.height < 1.5:
            return replace(region, corners=self._frame(ink, height), score=max(region.score, _SCORE))
        return region

    def _owners(self, regions: list[Region]) -> NDArray[np.intp]:
        """For each mark, one more than the index of the region that holds its centre, or 0."""
        centres = self.boxes[:, :2] + self.boxes[:, 2:] // 2
        owners = np.zeros(centres.max(axis=0)[::-1] + 1, np.uint16 if len(regions) < 65535 else np.int32)
        for index, region in enumerate(regions, 1):
            corners = (region.corners - self.window[:2]) * self.scale
            cv2.fillConvexPoly(owners, corners.astype(np.int32), (index,))
        return np.asarray(owners[centres[:, 1], centres[:, 0]], np.intp)

    def _loose(self, free: NDArray[np.bool_], line: float | None, lone: float) -> list[NDArray[np.float64]]:
        """A frame for each free mark that is shaped like a digit or a dash, and has no other close to it."""
        left, top, width, height = self.boxes.T
        if line is None:
            line = 1.5 * float(height.max())
        digits = (height > max(5, 0.4 * line)) & (height < 1.2 * line) & (width < 1.1 * height)
        # A bare stroke is a piece of a rule, unless it is as high as lone characters that were found.
        digits &= (width > 0.28 * height) | (np.abs(height - lone) < 0.12 * lone)
        dashes = (
            (height < 0.16 * line) & (width > max(2.5, 0.16 * line)) & (width < line) & (width > 2 * height)
        )
        others = self.boxes[(width * height > 2) & (np.maximum(width, height) < 3 * line)]
        near, far = others[:, :2].T.copy(), (others[:, :2] + others[:, 2:]).T.copy()
        frames = []
        for mark in np.flatnonzero(free & (digits | dashes))[:2000].tolist():
            x, y = line * np.array((0.4, 0.2) if digits[mark] else (1.5, 0.5))
            across = (far[0] > left[mark] - x) & (near[0] < left[mark] + width[mark] + x)
            if (
                np.count_nonzero(across & (far[1] > top[mark] - y) & (near[1] < top[mark] + height[mark] + y))
                == 1
            ):
                frames.append(self._frame(self.boxes[mark], height[mark] if digits[mark] else line / 1.5))
        return frames

    def _frame(self, box: NDArray[Any], letter: float) -> NDArray[np.float64]:
        """The room that a line gives to a character of this height."""
        x, y = box[:2] + box[2:] / 2
        across, down = max(box[2] / 2 + 0.25 * letter, 0.6 * letter), 0.75 * letter
        return rectangle(x - across, y - down, x + across, y + down) / self.scale + self.window[:2]
