"""Chooses the detector's scales from the text: one pass for the page, then closer looks where they pay."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.candidate import Candidate, Origin, shares_covered
from pipeocr.values.geometry import Box, merged_boxes

from .detail import CELL, Detail
from .lone import with_lone_characters
from .marks import Marks
from .shapes import sideways_runs
from .tiles import MARGIN, Scanner

# These are the detector's pixels, so they follow the scale.
_NARROW_SIDE = 576  # a long screenshot or receipt is judged by its width
_SMALL = 9.5  # under this height lines merge and break up
_COMFORTABLE = 17
_LETTER = 10  # the height of a small letter at which more pixels stop helping
_LARGE = 70  # over this height letters come apart
_HUGE = 100  # and over this they may not be seen

# At this scale, any print that can be read at all is large enough to be noticed.
_SURE_SCALE = 0.6
_SURE_SCORE = 0.75
_MAX_SCALE = 2.0
# A sheet has this many more lines on paper than half of those in the picture.
_A_SHEET = 3


def detect_adaptively(scanner: Scanner) -> list[Candidate]:
    view = scanner.view
    detail = Detail.of(view)
    window = detail.marked().within(*view.size)
    if not window.area:
        return []
    marks = Marks(view, window, page_scale(*view.size, scanner.profile.page_area))
    scale = text_scale(marks.scale, marks.letter_height() if view.is_document else None)
    candidates = scanner.scan(window, scale)
    huge = _huge_letters(scanner, window, scale, candidates)
    if view.is_document:
        candidates = _with_faint_print(scanner, detail, scale, candidates)
    candidates = _with_small_print(scanner, detail, scale, candidates)
    if view.is_document or _are_on_paper(candidates):
        candidates = with_lone_characters(candidates, marks)
    return candidates + sideways_runs(candidates) + huge


def page_scale(width: int, height: int, area: int) -> float:
    if min(width, height) < 2 * _COMFORTABLE:  # one tightly cut line, which the model sees best with room
        return min(_MAX_SCALE, max(1.0, 24 / min(width, height)))
    return min(1.0, max(math.sqrt(area / (width * height)), _NARROW_SIDE / min(width, height)))


def text_scale(page_scale: float, letter_height: float | None) -> float:
    """Large print needs fewer pixels. Any small print among it gets a closer look of its own."""
    if letter_height is None:
        return page_scale
    return min(page_scale, max(0.65 * page_scale, _LETTER / letter_height))


def _with_small_print(
    scanner: Scanner, detail: Detail, scale: float, candidates: list[Candidate]
) -> list[Candidate]:
    while scale < _MAX_SCALE:
        small = [candidate for candidate in candidates if _is_small(candidate, scale)]
        unexplained = _in_company(detail.like_print() & ~_covered(candidates, detail) & (scale < _SURE_SCALE))
        if not small and not unexplained.any():
            break
        scale = _closer_scale(scale, small, bool(unexplained.any()))
        candidates = _merge(
            candidates, small, _scan_cells(scanner, _covered(small, detail) | unexplained, scale)
        )
    return candidates


def _with_faint_print(
    scanner: Scanner, detail: Detail, scale: float, candidates: list[Candidate]
) -> list[Candidate]:
    """Beside dark print the model takes faint print for a watermark, so show it that with more contrast."""
    cells, gain = detail.like_faint_print()
    if not cells.any():
        return candidates
    sure = [candidate for candidate in candidates if candidate.score > _SURE_SCORE]
    unexplained = (cells & ~_covered(sure, detail)).view(np.uint8)
    word = np.ones((1, 5), np.uint8)  # specks and smudges do not come in rows
    rows = cv2.morphologyEx(
        unexplained, cv2.MORPH_OPEN, word, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)
    )
    cells = unexplained.view(bool) & (cv2.dilate(rows, np.ones((3, 15), np.uint8)) > 0)
    found = [it for it in _scan_cells(replace(scanner, gain=gain), cells, scale) if it.score > _SURE_SCORE]
    shares = shares_covered(found, sure)
    return candidates + [
        replace(it, origin=Origin.GUESS) for it, share in zip(found, shares, strict=True) if share < 0.5
    ]


def _are_on_paper(candidates: list[Candidate]) -> bool:
    """As on a sheet that lies on a desk. In a street, a sign or two may be."""
    return sum(candidate.is_on_paper for candidate in candidates) > _A_SHEET + len(candidates) / 2


def _is_small(candidate: Candidate, scale: float) -> bool:
    return candidate.thickness * scale < _SMALL and candidate.length > 2 * candidate.thickness


def _huge_letters(scanner: Scanner, window: Box, scale: float, lines: list[Candidate]) -> list[Candidate]:
    """Look again from ever further away. From there anything can pass for a line, so these are guesses."""
    found = []
    while min(window.width, window.height) * scale > _HUGE:
        floor, scale = _LARGE / scale, scale / 5
        found += [
            candidate
            for candidate in scanner.scan(window, scale)
            if candidate.thickness > floor and candidate.score > 0.6
        ]
    if not found:
        return []
    print_sized = [line for line in lines if line.length > 3 * line.thickness]
    shares = shares_covered(found, print_sized)
    return [
        replace(candidate, origin=Origin.GUESS)
        for candidate, share in zip(found, shares, strict=True)
        if share < 0.1
    ]


def _covered(candidates: list[Candidate], detail: Detail) -> NDArray[np.bool_]:
    cells = np.zeros(detail.across.shape, np.uint8)
    for corners in (corners for candidate in candidates for corners in candidate.sections):
        cv2.fillConvexPoly(cells, (corners // CELL).astype(np.int32), (1,))
    return cells.view(bool)


def _in_company(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """One cell alone is a speck."""
    counts = cv2.boxFilter(cells.view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(cells & (counts > 1))


def _closer_scale(scale: float, small: list[Candidate], unexplained: bool) -> float:
    if unexplained:  # print that went unseen is under 6 pixels high
        return min(1.0, 3 * scale)
    thickness = sorted(candidate.thickness for candidate in small)[len(small) // 2]
    return min(_MAX_SCALE, _COMFORTABLE / thickness)


def _scan_cells(scanner: Scanner, cells: NDArray[np.bool_], scale: float) -> list[Candidate]:
    reach = 2 * math.ceil(2 * MARGIN / scale / CELL) + 1
    grown: NDArray[Any] = cv2.dilate(cells.view(np.uint8), np.ones((reach, reach), np.uint8))
    outlines = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [
        Box(x * CELL, y * CELL, (x + w) * CELL, (y + h) * CELL)
        for x, y, w, h in map(cv2.boundingRect, outlines)
    ]

    def wanted(tile: Box) -> bool:
        return bool(Box.around(np.array(tile) / CELL).within(*cells.shape[::-1]).of(cells).any())

    return [candidate for box in merged_boxes(boxes) for candidate in scanner.scan(box, scale, wanted)]


def _merge(candidates: list[Candidate], small: list[Candidate], closer: list[Candidate]) -> list[Candidate]:
    """Lines that were large enough stand. The closer look replaces the small ones and adds the unseen."""
    replaceable = set(small)
    kept = [candidate for candidate in candidates if candidate not in replaceable]
    added = [
        candidate
        for candidate, share in zip(closer, shares_covered(closer, kept), strict=True)
        if share < 0.5
    ]
    missed = [
        candidate
        for candidate, share in zip(small, shares_covered(small, added), strict=True)
        if share < 0.25
    ]
    return kept + added + missed
