"""Which recognised words a PDF page already has as text, whether printed or left by an earlier OCR."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from pikepdf import Matrix

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Line, Result

from ..shapes import bounds, words_of

# The long side of the map of existing text. Its cells are a fifth of the height of 6-point type on A4.
MAP_SIDE = 700
# Text this many times thicker than a line is a watermark across it, and not the line itself.
MAX_THICKNESS = 3
# The share of a word's box, on each side, that its neighbours may reach into.
MARGIN = 0.2


def without_existing_text(result: Result, page: Any, to_pixels: Matrix, guard: Guard) -> list[Sequence[Line]]:
    """The lines of each block, less the words that lie on text."""
    with closing(page.get_textpage()) as text:
        rectangles = [text.get_rect(index) for index in range(text.count_rects())]
    if not rectangles:
        return [block.lines for block in result.blocks]
    scale = MAP_SIDE / max(result.width, result.height)
    thickness = _thickness_map(rectangles, to_pixels @ Matrix(scale, 0, 0, scale, 0, 0), guard)

    def remainder(line: Line) -> Line:
        guard.checkpoint("export")
        box = bounds(line.quad)
        limit = MAX_THICKNESS * min(box.width, box.height) * scale
        words = []
        for word in words_of(line):
            left, top, right, bottom = (side * scale for side in bounds(word.quad))
            x, y = MARGIN * (right - left), MARGIN * (bottom - top)
            if (
                thickness[int(top + y) : int(bottom - y) + 1, int(left + x) : int(right - x) + 1].min()
                > limit
            ):
                words.append(word)
        return replace(line, words=tuple(words))

    return [[line for line in map(remainder, block.lines) if line.words] for block in result.blocks]


def _thickness_map(
    rectangles: Sequence[Sequence[float]], to_map: Matrix, guard: Guard
) -> NDArray[np.float32]:
    """In each cell, the shorter side of the thinnest run of text there; infinity where there is none."""
    a, b, c, d, e, f = to_map.shorthand
    corners = np.nan_to_num(np.array(rectangles).reshape(-1, 2, 2) @ [[a, b], [c, d]] + (e, f))
    corners = np.sort(corners, axis=1)
    sides = (corners[:, 1] - corners[:, 0]).min(axis=1)
    cells = np.clip(corners + np.array([[0], [1]]), 0, MAP_SIDE + 1).astype(int)
    thickness = np.full((MAP_SIDE + 1, MAP_SIDE + 1), np.inf, np.float32)
    for index in np.argsort(-sides):
        guard.checkpoint("export")
        (left, top), (right, bottom) = cells[index].tolist()
        thickness[top:bottom, left:right] = sides[index]
    return thickness
