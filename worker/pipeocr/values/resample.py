"""Cuts parts of a view to the sizes that the models take."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .geometry import Box, Corners, parts_of
from .outline import Outline
from .page import Raster
from .view import View

# OpenCV warps nothing with a side of 32,768 pixels, so long lines are cut in sections.
_MAX_SECTION = 8192
# Ink is faint when it is within this many levels of the paper.
_FAINT = 96
# Any more, and the steps between neighbouring levels would look like edges.
_MAX_GAIN = 40


def upright_crop(view: View, box: Box, width: int, height: int) -> Raster:
    """`box` at this size. Where it reaches past the view there is paper."""
    while box.width >= 2 * width and box.height >= 2 * height and min(view.size) > 1:
        view, box = view.halved, Box(*(edge // 2 for edge in box))
    inside = box.within(*view.size)
    scales = np.array([width / box.width, height / box.height] * 2)
    left, top, right, bottom = np.rint(np.subtract(inside, box[:2] * 2) * scales).astype(int).tolist()
    if right <= left or bottom <= top:
        return np.full((height, width, *view.pixels.shape[2:]), view.paper, np.uint8)
    part = cv2.resize(inside.of(view.pixels), (right - left, bottom - top))
    margins = (top, height - bottom, left, width - right)
    return _raster(cv2.copyMakeBorder(part, *margins, cv2.BORDER_CONSTANT, value=view.paper))


def line_crop(view: View, outline: Outline, width: int, height: int, in_grey: bool = False) -> Raster:
    """A line of the view, straightened to this size."""
    if outline.bend is None:
        return strip(view, outline.corners, width, height, in_grey)
    sections = outline.sections()
    crops = [strip(view, corners, math.ceil(width / len(sections)), height, in_grey) for corners in sections]
    return _raster(cv2.resize(np.hstack(crops), (width, height)))


def strip(view: View, corners: Corners, width: int, height: int, in_grey: bool = False) -> Raster:
    """A parallelogram of the view, straightened to this size."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners.tolist()
    length, thickness = math.hypot(x1 - x0, y1 - y0), math.hypot(x3 - x0, y3 - y0)
    if length >= 2 * width and thickness >= 2 * height and min(view.size) > 1:
        return strip(view.halved, corners / 2, width, height, in_grey)
    if max(length, width) > _MAX_SECTION and width > 1:
        half = width // 2
        first, second = parts_of(corners, np.array([[0, 0, half / width, 1], [half / width, 0, 1, 1]]))
        return np.hstack(
            [strip(view, first, half, height, in_grey), strip(view, second, width - half, height, in_grey)]
        )
    # Interpolation skips thin strokes when it shrinks by much, so take more samples and average them.
    across, down = math.ceil(length / width / 1.4), math.ceil(thickness / height / 1.4)
    left, top = max(0, int(min(x0, x1, x2, x3)) - 2), max(0, int(min(y0, y1, y2, y3)) - 2)
    right, bottom = max(0, int(max(x0, x1, x2, x3)) + 3), max(0, int(max(y0, y1, y2, y3)) + 3)
    source = view.pixels[top:bottom, left:right]
    if not source.size:
        source = np.full((1, 1, *view.pixels.shape[2:]), view.paper, np.uint8)
    paper = view.paper
    if in_grey and source.ndim == 3:
        source, paper = grey(source), (0.114 * paper[0] + 0.587 * paper[1] + 0.299 * paper[2],)
    columns, rows = width * across, height * down
    xx, yx, xy, yy = (x1 - x0) / columns, (y1 - y0) / columns, (x3 - x0) / rows, (y3 - y0) / rows
    matrix = np.array([[xx, xy, x0 - left + (xx + xy - 1) / 2], [yx, yy, y0 - top + (yx + yy - 1) / 2]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    warped = cv2.warpAffine(source, matrix, (columns, rows), flags=flags, borderValue=paper)
    if across * down > 1:  # the mean of two is the same either way, and interpolation is much the quicker
        method = cv2.INTER_AREA if max(across, down) > 2 else cv2.INTER_LINEAR
        warped = cv2.resize(warped, (width, height), interpolation=method)
    return _raster(warped)


def stretched(pixels: Raster) -> Raster:
    """Faint print at a contrast that the models can see. Anything else is left as it is."""
    darkest, lightest = cv2.minMaxLoc(pixels.reshape(len(pixels), -1))[:2]
    if not 0 < lightest - darkest < _FAINT:
        return pixels
    gain = min(_MAX_GAIN, 200 / (lightest - darkest))
    return _raster(cv2.convertScaleAbs(pixels, alpha=gain, beta=128 - gain * (darkest + lightest) / 2))


def grey(pixels: Raster) -> Raster:
    return pixels if pixels.ndim == 2 else _raster(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))


def _raster(pixels: NDArray[Any]) -> Raster:
    return pixels
