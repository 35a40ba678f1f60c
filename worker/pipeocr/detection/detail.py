"""Tells, with no model, which parts of a view have anything on them and which look like small print."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Box
from pipeocr.values.resample import grey
from pipeocr.values.view import View

Cells = NDArray[np.bool_]

CELL = 16
# Black print on white gives cells of 40 to 90.
_FAINT = 16
_UNLIKE = 64
# Rows are taken in bands that fit the processor's cache.
_BAND = 16 * CELL


class Detail(Struct, frozen=True):
    """For each cell, the mean difference between pixels two apart."""

    across: NDArray[np.uint8]
    down: NDArray[np.uint8]
    # Cells of another colour than the paper. Print can differ from it in nothing else.
    coloured: NDArray[np.uint8]

    @classmethod
    def of(cls, view: View) -> "Detail":
        width, height = view.size
        rows, columns = math.ceil(height / CELL), math.ceil(width / CELL)
        across, down = np.empty((2, rows, columns), np.uint8)
        for top in range(0, height, _BAND):
            band: NDArray[Any] = grey(view.pixels[top : top + _BAND + 2])
            count = math.ceil(min(_BAND, height - top) / CELL)
            below, beside = count * CELL + 2 - len(band), columns * CELL + 2 - width
            band = cv2.copyMakeBorder(band, 0, below, 0, beside, cv2.BORDER_REPLICATE)
            for cells, shifted in ((across, band[:-2, 2:]), (down, band[2:, :-2])):
                differences = cv2.absdiff(band[:-2, :-2], shifted)
                for _ in range(4):
                    differences = cv2.resize(differences, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                cells[top // CELL :][:count] = differences
        coloured = np.zeros_like(across)
        if view.pixels.ndim == 3 and view.is_document:
            sample, paper = view.pixels[::4, ::4], np.array(view.paper)
            unlike = cv2.bitwise_not(cv2.inRange(sample, paper - _UNLIKE, paper + _UNLIKE))
            coloured[:] = cv2.resize(unlike, (columns, rows), interpolation=cv2.INTER_AREA)
        return cls(across, down, coloured)

    def marked(self) -> Box:
        """The box around every cell that is not flat, but for a scanner's noise."""
        edges = np.maximum(self.across, self.down)
        is_marked = (edges > min(1, edges.max() // 32)) | (self.coloured > 32)
        left, top, width, height = cv2.boundingRect(is_marked.view(np.uint8))
        return Box(left * CELL, top * CELL, (left + width) * CELL, (top + height) * CELL)

    def under(self, candidates: Sequence[Candidate]) -> Cells:
        cells = np.zeros_like(self.across)
        for corners in (corners for candidate in candidates for corners in candidate.sections):
            cv2.fillConvexPoly(cells, (corners // CELL).astype(np.int32), (1,))
        return cells.view(bool)

    def like_print(self) -> Cells:
        """Cells with many edges both ways: letters have them, and rules, frames and shading do not."""
        both = np.minimum(self.across, self.down)
        return np.asarray(both >= np.clip(int(both.max()) // 4, 1, 14))

    def like_faint_print(self) -> tuple[Cells, float]:
        """Cells with weak edges both ways and no strong one near, on clean paper; and the gain that they need."""
        both, either = np.minimum(self.across, self.down), np.maximum(self.across, self.down)
        nearby = cv2.dilate(either, np.ones((3, 3), np.uint8))
        is_clean = np.count_nonzero(both) < 0.7 * both.size
        faint = is_clean & (both > 0) & (nearby < either.max() // 3) & (nearby < _FAINT)
        return faint, 40 / int(np.sort(either[faint])[faint.sum() * 9 // 10]) if faint.any() else 1.0


def in_runs(cells: Cells, length: int) -> Cells:
    """Those that lie in a row of this many, as a word does. Specks and the crossings of rules do not."""
    run = np.ones((1, length), np.uint8)
    return cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_OPEN, run, borderValue=(0,)) > 0
