"""A PNG of one page, in grey, with its boxes and its reading order drawn on it in colour."""

import io
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
from PIL import Image as Pillow

from pipeocr.runtime.guard import Guard
from pipeocr.values.resample import grey
from pipeocr_protocol import Image, Quad, Result

from .checks import Output, refusal
from .shapes import Frame, direction
from .source import check_fit, pixels_of

# Sixteen colours take half a byte a pixel, and few greys flatten the noise of a scan, so it compresses fast.
# White is next to the colour of the tags, so that smoothing a number, which blends indexes, is harmless.
WHITE, ORDER, LINE, WORD, CELL, LEFT_OUT = range(10, 16)
PALETTE = [
    *[(255 * step // WHITE,) * 3 for step in range(WHITE + 1)],
    # Colours that colour-blind readers can tell apart.
    *[(213, 94, 0), (0, 114, 178), (86, 180, 233), (0, 158, 115), (204, 60, 167)],
]
FONT = cv2.FONT_HERSHEY_SIMPLEX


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
    size = result.width, result.height
    if not result.blocks and not result.warnings:  # no box has to stand out, so the page keeps its colours
        output.write(cv2.imencode(".png", cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))[1].data)
        return
    canvas = cv2.resize(grey(pixels), size)
    cv2.convertScaleAbs(canvas, canvas, WHITE / 255)
    _draw(canvas, result, guard)
    picture = Pillow.fromarray(canvas)
    picture.putpalette(bytes(channel for colour in PALETTE for channel in colour))
    picture.save(file := io.BytesIO(), "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    output.write(file.getbuffer())


def _draw(canvas: Any, result: Result, guard: Guard) -> None:
    lines = result.lines
    boxes = [Frame.at(direction(line)).box(line.quad) for line in lines]
    text_height = min(100, median([box.height for box in boxes] or [20]))
    pen = max(1, round(text_height / 24))

    def outline(quads: Sequence[Quad], colour: int) -> None:
        for quad in quads:
            guard.checkpoint("export")
            cv2.polylines(canvas, [np.array(quad, np.int32)], True, (colour,), pen)

    outline([cell.quad for table in result.tables or () for row in table.rows for cell in row], CELL)
    outline([word.quad for line in lines for word in line.words], WORD)
    outline([line.quad for line in lines], LINE)
    outline([quad for warning in result.warnings for quad in warning.quads], LEFT_OUT)
    for line, following in pairwise(lines):
        guard.checkpoint("export")
        cv2.line(canvas, line.quad[0], following.quad[0], (ORDER,), 1)
    scale = cv2.getFontScaleFromHeight(FONT, max(9, round(text_height / 2)))
    for number, line in enumerate(lines, 1):
        _label(canvas, str(number), *line.quad[0], scale, pen)


def _label(canvas: Any, text: str, x: int, y: int, scale: float, pen: int) -> None:
    """A tag to the left of a corner, or as near to that as the page's edges allow."""
    (width, height), _ = cv2.getTextSize(text, FONT, scale, pen)
    width, height = width + 2 * pen, height + 2 * pen
    left, top = max(0, x - width), min(y, canvas.shape[0] - height)
    cv2.rectangle(canvas, (left, top), (left + width, top + height), (ORDER,), cv2.FILLED)
    cv2.putText(canvas, text, (left + pen, top + height - pen), FONT, scale, (WHITE,), pen)
