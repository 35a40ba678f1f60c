"""The separate marks of ink on a document: they tell the size of its print, and show what the model missed."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Box, Corners, parts_of, rectangle
from pipeocr.values.region import Region
from pipeocr.values.resample import grey, upright_crop
from pipeocr.values.view import View

# Low enough that a mark counts only if the recogniser is all but certain of it.
_SCORE = 0.55
# With more loose marks than this for each line that was found, the page is dirty or holds a drawing.
_MOST_FOR_EACH_LINE = 3
_MOST = 2000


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
        owners = self._owners([region.corners for region in regions])
        # For each region, the box around its marks and the height of the tallest.
        near, far = np.full((len(regions) + 1, 2), np.inf), np.zeros((len(regions) + 1, 2))
        tallest = np.zeros(len(regions) + 1, np.int32)
        np.minimum.at(near, owners, self.boxes[:, :2].astype(np.float64))
        np.maximum.at(far, owners, (self.boxes[:, :2] + self.boxes[:, 2:]).astype(np.float64))
        np.maximum.at(tallest, owners, self.boxes[:, 3])
        mended, lone = list(regions), []
        for at, ink in enumerate(np.hstack((near, far - near, tallest[:, None]))[1:].tolist()):
            if self._is_one_character(regions[at], *ink[2:]):
                frame = self._frame(np.array(ink[:4]), ink[3])
                mended[at] = replace(regions[at], corners=frame, score=max(regions[at].score, _SCORE))
                lone.append(ink[3])
        line = _middle([region.thickness * self.scale for region in mended]) or 1.5 * float(
            self.boxes[:, 3].max()
        )
        dashes = (owners == 0) & self._like_dashes(line)
        mended, signs = self._with_signs(mended, dashes)
        digits = (owners == 0) & self._like_digits(line, _middle(lone) if len(lone) > 2 else 0)
        frames = [
            self._frame(self.boxes[at], self.boxes[at, 3])
            for at in self._alone(digits, line, (0.4, 0.2), 0.25)
        ]
        frames += [
            self._frame(self.boxes[at], line / 1.5)
            for at in self._alone(dashes & ~signs, line, (1.5, 0.4), 0)
        ]
        if len(frames) > _MOST_FOR_EACH_LINE * (len(regions) + 10):
            return mended
        return mended + [Region(self.view, corners, _SCORE, tentative=True) for corners in frames]

    def _owners(self, shapes: list[Corners]) -> NDArray[np.intp]:
        """For each mark, one more than the index of the shape that holds its centre, or 0."""
        centres = self.boxes[:, :2] + self.boxes[:, 2:] // 2
        owners = np.zeros(centres.max(axis=0)[::-1] + 1, np.uint16 if len(shapes) < 65535 else np.int32)
        for index, corners in enumerate(shapes, 1):
            cv2.fillConvexPoly(owners, ((corners - self.window[:2]) * self.scale).astype(np.int32), (index,))
        return np.asarray(owners[centres[:, 1], centres[:, 0]], np.intp)

    def _is_one_character(self, region: Region, width: float, height: float, tallest: float) -> bool:
        """Whether the ink in a region is shaped like one upright digit or letter, and not a sideways word."""
        is_shaped = (
            0 < width < 0.85 * height and tallest > 0.7 * height and region.length < 2.6 * region.thickness
        )
        return is_shaped and 0.35 < height / self.scale / region.height < 1.5

    def _like_digits(self, line: float, lone: float) -> NDArray[np.bool_]:
        """A bare stroke is a piece of a rule, unless it is as high as the `lone` characters that were found."""
        width, height = self.boxes[:, 2:].T
        is_sized = (height > max(5, 0.4 * line)) & (height < 1.2 * line) & (width < 1.1 * height)
        return np.asarray(is_sized & ((width > 0.28 * height) | (np.abs(height - lone) < 0.12 * lone)))

    def _like_dashes(self, line: float) -> NDArray[np.bool_]:
        width, height = self.boxes[:, 2:].T
        return np.asarray(
            (height < 0.16 * line) & (width > np.maximum(0.16 * line, 1.9 * height)) & (width < line)
        )

    def _with_signs(
        self, regions: list[Region], dashes: NDArray[np.bool_]
    ) -> tuple[list[Region], NDArray[np.bool_]]:
        """Lengthen each region that stops just short of a minus sign. Also says which marks those were."""
        if not dashes.any() or not regions:
            return regions, dashes
        reaches = np.array([(-0.3 * region.height / region.width, 0.35, 0, 0.7) for region in regions])
        owners = (
            self._owners(list(parts_of(np.array([region.corners for region in regions]), reaches))) * dashes
        )
        lengthened = list(regions)
        for mark in np.flatnonzero(owners).tolist():
            region = regions[owners[mark] - 1]
            short_by = (
                region.corners[0, 0] - self.window.left - self.boxes[mark, 0] / self.scale + region.height / 6
            )
            corners = parts_of(region.corners, np.array([-max(0, short_by) / region.width, 0, 1, 1]))
            lengthened[owners[mark] - 1] = replace(region, corners=corners)
        return lengthened, owners > 0

    def _alone(
        self, chosen: NDArray[np.bool_], line: float, room: tuple[float, float], dots: float
    ) -> list[int]:
        """Those with this much `room` beside and above them, but for rules and for marks as low as `dots`.

        Both are in heights of a line.
        """
        left, top, width, height = self.boxes.T
        counts = chosen | (
            (width * height > 2) & (height > dots * line) & (np.maximum(width, height) < 3 * line)
        )
        lefts, tops, rights, bottoms = (edge[counts] for edge in (left, top, left + width, top + height))
        x, y = line * room[0], line * room[1]
        alone = []
        for at in np.flatnonzero(chosen)[:_MOST].tolist():
            across = (rights > left[at] - x) & (lefts < left[at] + width[at] + x)
            if np.count_nonzero(across & (bottoms > top[at] - y) & (tops < top[at] + height[at] + y)) == 1:
                alone.append(at)
        return alone

    def _frame(self, box: NDArray[Any], letter: float) -> NDArray[np.float64]:
        """The room that a line gives to a character of this height."""
        x, y = box[:2] + box[2:] / 2
        across, down = max(box[2] / 2 + 0.25 * letter, 0.6 * letter), 0.75 * letter
        return rectangle(x - across, y - down, x + across, y + down) / self.scale + self.window[:2]


def _middle(values: list[float]) -> float:
    return sorted(values)[len(values) // 2] if values else 0.0
