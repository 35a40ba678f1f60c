"""Lifts a coloured stamp off the black print that it crosses, so that each can be read without the other."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box
from pipeocr.values.page import Raster
from pipeocr.values.view import View

# The long side at which stamps are looked for.
_SIDE = 800
# In levels: between the channels of coloured ink, and the lightest channel of black ink.
_COLOURED, _BLACK = 60, 100
# Its border or ring, as one piece: the least side as a share of the page's, and the most of its box that it fills.
_SMALLEST, _FILL = 0.05, 0.4
# It crosses black print in this many places at least. A frame or a chart's line only lies near print.
_CROSSINGS = 6


def with_stamps_apart(view: View, guard: Guard) -> list[View]:
    """The view without its stamps, and then a view of each stamp alone."""
    if view.pixels.ndim == 2 or min(view.paper) < 255 - _BLACK or not view.is_document:
        return [view]
    boxes = list(_stamps(view.pixels))
    if not boxes:
        return [view]
    guard.hold(2 * view.pixels.nbytes, "detect")
    plain, stamps, paper = view.pixels.copy(), [], np.array(view.paper, np.uint8)
    for box in boxes:
        part = box.of(plain)
        lightest, spread = _shades(part)
        coloured = spread > _COLOURED
        if not coloured.any():
            continue
        near = cv2.dilate(coloured.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        stamp = np.where((spread > _COLOURED / 3)[..., None], part, paper)
        origin = view.to_page(np.array(box[:2], np.float64))
        stamps.append(replace(view, pixels=stamp, origin=origin, is_overprint=True))
        # In its own lightest channel a stamp is all but as light as the paper, and black print still shows.
        cleared = lightest * (max(view.paper) / np.quantile(lightest[coloured], 1 / 4))
        part[near] = np.minimum(cleared[near, None], paper)
    return [replace(view, pixels=plain), *stamps]


def _stamps(pixels: Raster) -> Iterator[Box]:
    step = 1 + max(pixels.shape[:2]) // _SIDE
    lightest, spread = _shades(np.ascontiguousarray(pixels[::step, ::step]))
    coloured, black = (spread > _COLOURED) & (lightest > _BLACK), lightest < _BLACK
    least = _SMALLEST * max(coloured.shape)
    if np.count_nonzero(coloured) < least:
        return
    closed = cv2.morphologyEx(coloured.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    for outline in cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        box = Box.around(outline, 1).within(*closed.shape[::-1])
        if min(box.width, box.height) > least and box.of(closed).mean() < _FILL:
            crossings = cv2.connectedComponents(box.of(closed) & box.of(black.view(np.uint8)))[0] - 1
            if crossings >= _CROSSINGS:
                yield Box(*(step * edge for edge in box)).within(*pixels.shape[1::-1])


def _shades(pixels: Raster) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's lightest channel, and how much darker its darkest is."""
    blue, green, red = cv2.split(pixels)
    lightest = cv2.max(cv2.max(blue, green), red)
    return lightest, lightest - cv2.min(cv2.min(blue, green), red)
