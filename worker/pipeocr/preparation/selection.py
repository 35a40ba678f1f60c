"""The `regions` and `exclude` options."""

import cv2
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box, Corners, merged_boxes, rectangle
from pipeocr.values.page import Raster
from pipeocr.values.view import View, paper_of


def select(pixels: Raster, wanted: list[Corners] | None, unwanted: list[Corners], guard: Guard) -> list[View]:
    """A view for each group of `wanted` polygons that overlap, with everything else painted over.

    `None` wants the whole page, and an empty list nothing.
    """
    height, width = pixels.shape[:2]
    if wanted is None:
        if not unwanted:
            return [View.of(pixels)]
        wanted = [rectangle(0, 0, width, height)]
    boxes = [box for polygon in wanted if (box := Box.around(polygon).within(width, height)).area]
    return [_masked(pixels, box, wanted, unwanted, guard) for box in merged_boxes(boxes)]


def _masked(pixels: Raster, box: Box, wanted: list[Corners], unwanted: list[Corners], guard: Guard) -> View:
    part = box.of(pixels)
    guard.hold(part.nbytes + box.area, "detect")
    origin = np.array([box.left, box.top], np.float64)
    hidden = np.ones((box.height, box.width), np.uint8)
    for polygons, value in ((wanted, 0), (unwanted, 1)):
        for polygon in polygons:
            guard.checkpoint("detect")
            if Box.around(polygon).overlaps(box):
                cv2.fillPoly(hidden, [np.rint(polygon - origin).astype(np.int32)], (value,))
    paper = paper_of(part)
    if hidden.any():
        part = part.copy()
        where = hidden.view(bool).reshape(part.shape[:2] + (1,) * (part.ndim - 2))
        np.copyto(part, np.array(paper, np.uint8), where=where)
    return View(part, paper, origin)
