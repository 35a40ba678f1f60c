"""The separate marks of ink on a page, found with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Box, Corners, Floats
from pipeocr.values.resample import grey, upright_crop
from pipeocr.values.view import View

# The paper's shade is the median of 9 x 9 samples, taken 8 pixels apart: a few lines of print each way.
_APART, _SAMPLES = 8, 9
# Fewer marks than this say nothing about the size of the print.
_ENOUGH = 30


@dataclass(frozen=True)
class Marks:
    view: View
    window: Box
    scale: float

    @cached_property
    def boxes(self) -> NDArray[np.int32]:
        """The left, top, right and bottom of each, in the window's pixels at this scale.

        Ink is what differs from the paper near it, so a shadow, a dark panel or a border does no harm.
        """
        view, window, scale = self.view, self.window, self.scale
        size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        pixels = grey(upright_crop(view, window, *size))
        samples = np.pad(pixels[::_APART, ::_APART], _SAMPLES, "symmetric")
        paper = cv2.medianBlur(samples, _SAMPLES)[_SAMPLES:-_SAMPLES, _SAMPLES:-_SAMPLES]
        ink: NDArray[Any] = cv2.absdiff(pixels, cv2.resize(paper, size))
        ink = cv2.threshold(ink, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
        boxes = cv2.connectedComponentsWithStats(ink)[2][1:, :4].astype(np.int32)
        boxes[:, 2:] += boxes[:, :2]
        return boxes

    @property
    def sizes(self) -> NDArray[np.int32]:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    @property
    def centres(self) -> NDArray[np.int32]:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) // 2

    def letter_height(self) -> float | None:
        """That of a document's small letters, in the view's pixels, if there are enough to tell."""
        widths, heights = self.sizes.T
        letters = heights[(heights > 2) & (widths < 3 * heights)]
        if len(letters) < _ENOUGH:
            return None
        return float(np.sort(letters)[len(letters) * 2 // 5]) / self.scale

    def owners(self, candidates: Sequence[Candidate]) -> NDArray[np.intp]:
        """For each mark, the index of the smallest candidate that holds its centre, or -1."""
        columns, rows = self.centres.T
        owners = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
        for index, candidate in sorted(enumerate(candidates), key=lambda pair: -pair[1].area):
            for corners in candidate.sections:
                cv2.fillConvexPoly(
                    owners, ((corners - self.window[:2]) * self.scale).astype(np.int32), (index,)
                )
        return np.asarray(owners[rows, columns], np.intp)

    def to_view(self, corners: Floats) -> Corners:
        return corners / self.scale + self.window[:2]
