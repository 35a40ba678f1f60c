"""The separate marks of ink on a page, found with no model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Box
from pipeocr.values.resample import grey, upright_crop
from pipeocr.values.view import View

# The paper's shade is the median of 9 x 9 samples, taken 8 pixels apart: a few lines of print each way.
_APART, _SAMPLES = 8, 9
# Fewer marks than this say nothing about the size of the print.
_ENOUGH = 30
# A taller mark is a frame or a picture.
_TALLEST = _APART * _SAMPLES
# A capital is this many times as high as a small letter.
_CAPITAL = 1.4
# A mark under this share of the usual height is no whole letter.
_PIECE = 0.55


class Marks(Struct, frozen=True, dict=True):
    view: View
    window: Box
    scale: float

    @cached_property
    def ink(self) -> NDArray[Any]:
        """What differs from the paper near it, so that a shadow, a dark panel or a border does no harm."""
        view, window, scale = self.view, self.window, self.scale
        size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        pixels = grey(upright_crop(view, window, *size))
        samples = np.pad(pixels[::_APART, ::_APART], _SAMPLES, "symmetric")
        paper = cv2.medianBlur(samples, _SAMPLES)[_SAMPLES:-_SAMPLES, _SAMPLES:-_SAMPLES]
        contrast = cv2.absdiff(pixels, cv2.resize(paper, size))
        return cv2.threshold(contrast, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]

    @cached_property
    def boxes(self) -> NDArray[np.int32]:
        """The left, top, right and bottom of each, in the window's pixels at this scale."""
        # OpenCV's default algorithm takes twice as long to gather the boxes.
        stats = cv2.connectedComponentsWithStatsWithAlgorithm(self.ink, 8, cv2.CV_32S, cv2.CCL_BBDT)[2]
        boxes = stats[1:, :4].astype(np.int32)
        boxes[:, 2:] += boxes[:, :2]
        return boxes

    @property
    def sizes(self) -> NDArray[np.int32]:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    @property
    def centres(self) -> NDArray[np.int32]:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) // 2

    @cached_property
    def letter_height(self) -> float:
        """That of the smallest letters, or 0 if there are too few. Each counts by its width, so specks hardly do."""
        widths, heights = self.sizes.T
        is_letter = (heights > 2) & (widths < 3 * heights) & (heights < _TALLEST)
        if np.count_nonzero(is_letter) < _ENOUGH:
            return 0
        total = np.bincount(heights[is_letter], widths[is_letter]).cumsum()
        small, usual, tall = total.searchsorted(total[-1] * np.array([0.1, 0.4, 0.8])).tolist()
        # The smallest may be pieces of broken type or of Chinese characters. And a page may have only capitals.
        return float(min(max(small, usual * _PIECE), tall / _CAPITAL))

    def is_frame(self, box: Box) -> bool:
        """Whether ink runs all round it and leaves the middle mostly empty, as in a tick box."""
        ink = box.of(self.ink)
        return bool(ink[[0, -1]].all() and ink[:, [0, -1]].all() and ink.mean() < 1 / 2)

    def stray_letters(self, candidates: Sequence[Candidate]) -> NDArray[np.intp]:
        """Where in the view there are marks of a letter's shape that no candidate holds."""
        (widths, heights), least = self.sizes.T, self.letter_height
        is_letter = (
            (least <= heights) & (heights < 3 * least) & (widths < 2 * heights) & (heights < 4 * widths)
        )
        strays = self.centres[is_letter & (self.owners(candidates) < 0)]
        return np.asarray(strays / self.scale + self.window[:2], np.intp)

    def owners(self, candidates: Sequence[Candidate]) -> NDArray[np.intp]:
        """For each mark, the index of the smallest candidate that holds its centre, or -1."""
        columns, rows = self.centres.T
        owners = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
        for index, candidate in sorted(enumerate(candidates), key=lambda pair: -pair[1].area):
            for corners in candidate.sections:
                inside = (corners - self.window[:2]) * self.scale
                cv2.fillConvexPoly(owners, inside.astype(np.int32), (index,))
        return np.asarray(owners[rows, columns], np.intp)
