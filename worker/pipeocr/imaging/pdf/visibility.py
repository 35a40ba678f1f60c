"""Which glyphs show. The page is drawn again without its text, and a glyph shows if that makes a difference.

So one test covers every way to hide text: its colour, a clip, a layer, or anything drawn over it.
"""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Glyph, PdfText, Raster

from .contents import Contents
from .glyphs import TextObject, address
from .rendering import Canvas

_FAINTEST = 20  # of 255, in any channel
# A glyph shows if it has ink this close to each side of its box, as a share of the box.
_REACH = 0.4
_MOST_LAYERS = 4


def visible_text(
    canvas: Canvas, pixels: Raster, objects: list[TextObject], contents: Contents, guard: Guard
) -> PdfText:
    handles = contents.texts  # with the copies that PDFium leaves out of `objects`
    guard.hold(pixels.nbytes + canvas.width * canvas.height, "decode")
    undrawn = [item for item in objects if any(glyph.is_undrawn for glyph in item.glyphs)]
    for item in undrawn:
        _stand_in(item)
    shown = canvas.render(guard) if undrawn else pixels
    layers = _layers(objects, canvas, guard)
    others = {address(item.handle) for layer in layers[1:] for item in layer}
    ink = np.zeros(pixels.shape[:2], np.uint8)
    judged: dict[int, list[Glyph]] = {}
    for number, layer in enumerate(layers):
        members = (
            [it.handle for it in layer] if number else [it for it in handles if address(it) not in others]
        )
        without = _render_without(members, canvas, guard)
        marks = _differs(shown, without)
        ink |= marks << number
        stands_in = [any(glyph.is_undrawn for glyph in item.glyphs) for item in layer]
        is_rough = np.repeat(stands_in, [len(item.glyphs) for item in layer])
        shows = _shows([glyph for item in layer for glyph in item.glyphs], marks, is_rough)
        # Text that is piled deeper than this is left to be read from the pixels.
        bits = iter((shows * (1 << number if number + 1 < _MOST_LAYERS else 0)).tolist())
        judged |= {id(item): [Glyph(*glyph[:-1], next(bits)) for glyph in item.glyphs] for item in layer}
    glyphs = [glyph for item in objects for glyph in judged[id(item)]]
    return PdfText(
        glyphs,
        _render_without(handles, canvas, guard) if others else without,
        ink,
        _figures(canvas, contents),
    )


def _figures(canvas: Canvas, contents: Contents) -> list[tuple[float, float, float, float]]:
    to_pixels = canvas.to_pixels()
    corners = np.nan_to_num(np.reshape(contents.figures, (-1, 2, 2)) @ to_pixels[:2, :2] + to_pixels[2, :2])
    return [(a, b, c, d) for a, b, c, d in np.sort(corners, axis=1).reshape(-1, 4).tolist()]


def _layers(objects: list[TextObject], canvas: Canvas, guard: Guard) -> list[list[TextObject]]:
    """Groups within which no text lies on other text, or a hidden word could claim a visible one's ink."""
    layers: list[list[TextObject]] = []
    while objects and len(layers) + 1 < _MOST_LAYERS:
        boxes = _pixel_boxes(
            [glyph for item in objects for glyph in item.glyphs], canvas.width, canvas.height
        )
        owners = np.repeat(np.arange(len(objects)), [len(item.glyphs) for item in objects])
        later = _overlapping(boxes, owners, guard)
        layers.append([item for number, item in enumerate(objects) if number not in later])
        objects = [item for number, item in enumerate(objects) if number in later]
    return [*layers, objects] if objects else layers


def _overlapping(boxes: NDArray[np.int64], owners: NDArray[np.int64], guard: Guard) -> set[int]:
    """Of each two owners where a box of one holds the middle of a box of the other, the later."""
    on_page = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    boxes, owners = boxes[on_page], owners[on_page]
    middles = (boxes[:, :2] + boxes[:, 2:]) // 2
    order = np.argsort(middles[:, 1])
    later: set[int] = set()
    for part in np.array_split(order, len(order) // 128 + 1) if len(order) else ():
        guard.checkpoint("decode")
        x, y = middles[part].T[..., None]
        near = np.flatnonzero((boxes[:, 1] <= y[-1]) & (boxes[:, 3] > y[0]))
        left, top, right, bottom = boxes[near].T
        mine, theirs = np.nonzero((left <= x) & (x < right) & (top <= y) & (y < bottom))
        pairs = np.stack([owners[part[mine]], owners[near[theirs]]])
        later.update(pairs.max(axis=0)[pairs[0] != pairs[1]].tolist())
    return later


def _shows(glyphs: list[Glyph], marks: Raster, is_rough: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where the box is rough, any ink in it will do."""
    sums = np.asarray(cv2.integral(marks))
    boxes = np.array([glyph.box for glyph in glyphs])
    # The box of a slanting glyph is wider than its ink.
    reach = np.where(is_rough, 1, [0.5 if glyph.degrees % 90 else _REACH for glyph in glyphs])
    shows = np.ones(len(glyphs), np.bool_)
    for side in range(4):
        strips, opposite = boxes.copy(), (side + 2) % 4
        strips[:, opposite] = boxes[:, side] + reach * (boxes[:, opposite] - boxes[:, side])
        strips[:, opposite] += 0.5 if opposite > side else -0.5  # glyphs are drawn on whole pixels
        left, top, right, bottom = _whole_pixels(strips, *marks.shape[::-1]).T
        shows &= sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0
    return shows


def _pixel_boxes(glyphs: list[Glyph], width: int, height: int) -> NDArray[np.int64]:
    return _whole_pixels(np.array([glyph.box for glyph in glyphs]), width, height)


def _whole_pixels(boxes: NDArray[np.float64], width: int, height: int) -> NDArray[np.int64]:
    outwards = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])])
    return np.asarray(outwards.clip(0, (width, height) * 2), np.int64)


def _render_without(handles: Sequence[Any], canvas: Canvas, guard: Guard) -> Raster:
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    pixels = canvas.render(guard)
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, True)
    return pixels


def _differs(one: Raster, other: Raster) -> Raster:
    """1 where two renderings clearly differ, and 0 elsewhere."""
    alike = cv2.inRange(cv2.absdiff(one, other), np.zeros(3), np.full(3, _FAINTEST - 1.0))
    return np.asarray(alike == 0).view(np.uint8)


def _stand_in(item: TextObject) -> None:
    """Put a Latin letter in the place of each glyph, since PDFium always has a font for that."""
    first, count = item.glyphs[0], len(item.glyphs)
    raw.FPDFTextObj_GetFontSize(item.handle, points := ctypes.c_float())
    raw.FPDFText_SetText(item.handle, (ctypes.c_ushort * (count + 1))(*[ord("H")] * count))
    cos, sin = math.cos(math.radians(first.degrees)), math.sin(math.radians(first.degrees))
    along = [(glyph.x - first.x) * cos + (glyph.y - first.y) * sin for glyph in item.glyphs[1:]]
    if along and along[-1] > first.size / 4:  # in vertical writing they already fall into place
        places = (ctypes.c_float * len(along))(*(it * points.value / first.size for it in along))
        raw.FPDFText_SetPositions(item.handle, places, len(along))
