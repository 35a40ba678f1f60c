"""Chooses the detector's scales from the text: one pass for the page, then closer looks where they pay."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.geometry import Box, merged_boxes, rectangle
from pipeocr.region import Region, shares_covered

from .detail import CELL, Detail
from .tiles import MARGIN, Scanner

# These are the detector's pixels, so they follow the scale.
_PAGE_AREA = 920_000  # body text on a full page comes out 14 to 25 pixels high
_NARROW_SIDE = 576  # a long screenshot or receipt is judged by its width
_SMALL = 10.5  # under this height lines merge and break up
_COMFORTABLE = 17
_HUGE = 100  # over this height letters come apart, or are not seen

# At this scale, any print that can be read at all is large enough to be noticed.
_SURE_SCALE = 0.6
_MAX_SCALE = 2.0


def detect_adaptively(scanner: Scanner) -> list[Region]:
    width, height = scanner.view.size
    scale = first_scale(width, height)
    detail = Detail.of(scanner.view)
    window = detail.marked()
    if window is None:
        return []
    window = window.within(width, height)
    regions = scanner.scan(window, scale)
    huge = _huge_letters(scanner, window, scale, regions)
    while scale < _MAX_SCALE:
        small = [region for region in regions if _is_small(region, scale)]
        cells = _covered(small, detail)
        unexplained = np.zeros_like(cells)
        if scale < _SURE_SCALE:
            unexplained = _unexplained(detail, regions)
        if not small and not unexplained.any():
            break
        scale = _closer_scale(scale, small, bool(unexplained.any()))
        regions = _merge(regions, small, _scan_cells(scanner, cells | unexplained, scale))
    return _levelled(regions) + huge


def first_scale(width: int, height: int) -> float:
    if min(width, height) < 2 * _COMFORTABLE:  # one tightly cut line, which the model sees best with room
        return min(_MAX_SCALE, max(1.0, 24 / min(width, height)))
    return min(1.0, max(math.sqrt(_PAGE_AREA / (width * height)), _NARROW_SIDE / min(width, height)))


def _is_small(region: Region, scale: float) -> bool:
    return region.thickness * scale < _SMALL and region.length > 2 * region.thickness


def _huge_letters(scanner: Scanner, window: Box, scale: float, lines: list[Region]) -> list[Region]:
    """Look again from ever further away. From there anything can pass for a line, hence tentative."""
    found = []
    while min(window.width, window.height) * scale > _HUGE:
        floor, scale = _HUGE / scale, scale / 5
        found += [region for region in scanner.scan(window, scale) if region.thickness > floor]
    if not found:
        return []
    print_sized = [line for line in lines if line.length > 3 * line.thickness]
    shares = shares_covered(found, print_sized)
    return [
        replace(region, tentative=True) for region, share in zip(found, shares, strict=True) if share < 0.1
    ]


def _covered(regions: list[Region], detail: Detail) -> NDArray[np.bool_]:
    cells = np.zeros(detail.across.shape, np.uint8)
    for region in regions:
        cv2.fillConvexPoly(cells, (region.corners // CELL).astype(np.int32), (1,))
    return cells.view(bool)


def _unexplained(detail: Detail, regions: list[Region]) -> NDArray[np.bool_]:
    """Cells that look like print, with a neighbour that does too, where no line was found."""
    cells = (detail.like_print() & ~_covered(regions, detail)).view(np.uint8)
    return np.asarray((cv2.boxFilter(cells, -1, (3, 3), normalize=False, borderType=0) > 1) & (cells > 0))


def _closer_scale(scale: float, small: list[Region], unexplained: bool) -> float:
    if unexplained:  # print that went unseen is under 6 pixels high
        return min(1.0, 3 * scale)
    return min(_MAX_SCALE, _COMFORTABLE / float(np.median([region.thickness for region in small])))


def _scan_cells(scanner: Scanner, cells: NDArray[np.bool_], scale: float) -> list[Region]:
    reach = 2 * math.ceil(2 * MARGIN / scale / CELL) + 1
    grown: NDArray[Any] = cv2.dilate(cells.view(np.uint8), np.ones((reach, reach), np.uint8))
    outlines = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [
        Box(x * CELL, y * CELL, (x + w) * CELL, (y + h) * CELL)
        for x, y, w, h in map(cv2.boundingRect, outlines)
    ]

    def wanted(tile: Box) -> bool:
        return bool(Box.around(np.array(tile) / CELL).within(*cells.shape[::-1]).of(cells).any())

    return [region for box in merged_boxes(boxes) for region in scanner.scan(box, scale, wanted)]


def _merge(regions: list[Region], small: list[Region], closer: list[Region]) -> list[Region]:
    """Lines that were large enough stand. The closer look replaces the small ones and adds the unseen."""
    replaceable = set(small)
    kept = [region for region in regions if region not in replaceable]
    added = [
        region for region, share in zip(closer, shares_covered(closer, kept), strict=True) if share < 0.5
    ]
    missed = [
        region for region, share in zip(small, shares_covered(small, added), strict=True) if share < 0.25
    ]
    return kept + added + missed


def _levelled(regions: list[Region]) -> list[Region]:
    """A lone character has no direction of its own, so give it that of the page's lines."""
    edges = [complex(*(r.corners[1] - r.corners[0])) for r in regions if r.width > 3 * r.height]
    skew = float(np.median(np.angle(edges))) if edges else 0.0
    axes = np.array([[math.cos(skew), math.sin(skew)], [-math.sin(skew), math.cos(skew)]])
    levelled = []
    for region in regions:
        if region.length < 1.5 * region.thickness:
            middles = (region.corners + region.corners[[1, 2, 3, 0]]) / 2
            # Half-way between the box around its corners, which is too large, and that around its middles.
            low = ((region.corners @ axes.T).min(axis=0) + (middles @ axes.T).min(axis=0)) / 2
            high = ((region.corners @ axes.T).max(axis=0) + (middles @ axes.T).max(axis=0)) / 2
            region = replace(region, corners=rectangle(*low, *high) @ axes)
        levelled.append(region)
    return levelled
