"""A PNG of one page with its boxes and its reading order drawn on it."""

import io
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
from PIL import Image as Pillow

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Quad, Result

from .checks import Output, refusal
from .shapes import Frame, direction
from .source import check_fit, pixels_of

# Blue, green, red; from a palette that colour-blind readers can tell apart.
LINE = (178, 114, 0)
WORD = (233, 180, 86)
CELL = (115, 158, 0)
ORDER = (0, 94, 213)
LEFT_OUT = (167, 60, 204)
WHITE = (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX

Colour = tuple[int, ...]


def _ramp(first: Colour, last: Colour, count: int) -> list[Colour]:
    return [tuple(colour) for colour in np.linspace(first, last, count).round().astype(int).tolist()]


# A grey page stays at a byte a pixel, which compresses in half the time. The last ramp smooths the numbers.
_GREYS = 240
_PALETTE = [*_ramp((0, 0, 0), WHITE, _GREYS), LINE, WORD, CELL, LEFT_OUT, *_ramp(ORDER, WHITE, 12)]


def write(
    output: Output, results: Iterable[Result], source: bytes | Path, image: Image, guard: Guard
) -> None:
    first = list(islice(results, 2))
    if len(first) != 1:
        raise refusal("an overlay shows one page: send exactly one result")
    result = first[0]
    pixels = pixels_of(result, source, image, guard)
    check_fit(result, pixels.shape[1], pixels.shape[0])
    guard.afford(pixels.nbytes + 6 * result.width * result.height, "export")
    guard.limits.check("max_pixels", result.width * result.height, "export", "the result has {} pixels")
    canvas = cv2.resize(pixels, (result.width, result.height))
    if canvas.ndim == 3:
        _draw(canvas, result, lambda colour: colour, guard)
        output.write(cv2.imencode(".png", canvas)[1].data)
    else:
        cv2.convertScaleAbs(canvas, canvas, (_GREYS - 1) / 255)
        _draw(canvas, result, lambda colour: (_PALETTE.index(colour, _GREYS),), guard)
        picture = Pillow.fromarray(canvas)
        picture.putpalette(bytes(channel for colour in _PALETTE for channel in colour[::-1]))
        picture.save(file := io.BytesIO(), "PNG", compress_level=1)
        output.write(file.getbuffer())


def _draw(canvas: Any, result: Result, ink: Callable[[Colour], Colour], guard: Guard) -> None:
    lines = result.lines
    boxes = [Frame.at(direction(line)).box(line.quad) for line in lines]
    text_height = min(100, median([box.height for box in boxes] or [20]))
    pen = max(1, round(text_height / 24))

    def outline(quads: Sequence[Quad], colour: Colour) -> None:
        for quad in quads:
            guard.checkpoint("export")
            cv2.polylines(canvas, [np.array(quad, np.int32)], True, ink(colour), pen)

    outline([cell.quad for table in result.tables or () for row in table.rows for cell in row], CELL)
    outline([word.quad for line in lines for word in line.words], WORD)
    outline([line.quad for line in lines], LINE)
    outline([quad for warning in result.warnings for quad in warning.quads], LEFT_OUT)
    for line, following in pairwise(lines):
        guard.checkpoint("export")
        cv2.line(canvas, line.quad[0], following.quad[0], ink(ORDER), 1)
    scale = cv2.getFontScaleFromHeight(FONT, max(9, round(text_height / 2)))
    for number, line in enumerate(lines, 1):
        _label(canvas, str(number), *line.quad[0], scale, pen, ink)


def _label(
    canvas: Any, text: str, x: int, y: int, scale: float, pen: int, ink: Callable[[Colour], Colour]
) -> None:
    """A tag to the left of a corner, or as near to that as the page's edges allow."""
    (width, height), _ = cv2.getTextSize(text, FONT, scale, pen)
    width, height = width + 2 * pen, height + 2 * pen
    left, top = max(0, x - width), min(y, canvas.shape[0] - height)
    cv2.rectangle(canvas, (left, top), (left + width, top + height), ink(ORDER), cv2.FILLED)
    cv2.putText(canvas, text, (left + pen, top + height - pen), FONT, scale, ink(WHITE), pen, cv2.LINE_AA)
