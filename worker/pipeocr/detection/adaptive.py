"""Chooses the detector's scales from the text: one pass for the page, then closer looks where they pay."""

import math
from dataclasses import replace
from statistics import median_high

import cv2
import numpy as np
from msgspec import structs

from pipeocr.values.candidate import Candidate, Origin, shares_covered
from pipeocr.values.geometry import Box, merged_boxes

from .detail import CELL, Cells, Detail, in_runs
from .lone import with_lone_characters
from .marks import Marks
from .shapes import sideways_runs
from .tiles import MARGIN, Scanner

# These are the detector's pixels, so they follow the scale.
_NARROW_SIDE = 576  # a long screenshot or receipt is judged by its width
_ONE_LINE = 24  # the model sees a tightly cut line best at this height or more
_LETTER = 6  # the height of a small letter at which more pixels stop helping
_LONE = 8  # and that which a character needs if it stands alone
_SMALL = 9  # under this height lines merge and break up
_LARGE = 70  # over this height letters come apart
_CHEAP = 120_000  # an area that takes next to no time

# At this scale, any print that can be read at all is large enough to be noticed.
_SURE_SCALE = 0.6
_SURE_SCORE = 0.75
# The factors from one look to the next, and the most that helps.
_CLOSER, _FURTHER, _MAX_SCALE = 1.7, 5, 2.0
# Two lines that were taken for one are this many times as thick as the page's others.
_MERGED = 1.6
# A sheet has this many more lines on paper than half of those in the picture. In a street, a sign or two may be.
_A_SHEET = 3


def detect_adaptively(scanner: Scanner) -> list[Candidate]:
    view = scanner.view
    detail = Detail.of(view)
    window = detail.marked().within(*view.size)
    if not window.area:
        return []
    marks = Marks(view, window, page_scale(*view.size, scanner.profile.page_area))
    scale = text_scale(marks) if view.is_document else marks.scale
    found = scanner.scan(window, scale)
    huge = _huge_letters(scanner, window, scale, found)
    if view.is_document:
        found = _with_faint_print(scanner, detail, scale, found)
    found = _with_closer_looks(scanner, detail, marks, scale, found)
    if view.is_document or sum(it.is_on_paper for it in found) > _A_SHEET + len(found) / 2:
        found = with_lone_characters(found, marks)
    return found + sideways_runs(found) + huge


def page_scale(width: int, height: int, area: int) -> float:
    fitting = min(1.0, max(math.sqrt(area / (width * height)), _NARROW_SIDE / min(width, height)))
    return min(_MAX_SCALE, max(fitting, _ONE_LINE / min(width, height)))


def text_scale(marks: Marks) -> float:
    """Large print needs fewer pixels, if that saves anything. Small print among it gets a closer look."""
    least = max(1 / _CLOSER**2, math.sqrt(_CHEAP / marks.window.area) / marks.scale)
    return marks.scale * min(1, max(_LETTER / (marks.letter_height or 1), least))


def _with_closer_looks(
    scanner: Scanner, detail: Detail, marks: Marks, scale: float, found: list[Candidate]
) -> list[Candidate]:
    """At lines that are thin, and at print in which no line was seen.

    At a scale that suits running text, the model also misses lone characters and runs close lines together.
    """
    while scale < _MAX_SCALE:
        poor = [it for it in found if it.thickness * scale < _SMALL and it.length > 2 * it.thickness]
        cells = np.zeros_like(detail.across, bool)
        if scanner.view.is_document and _LETTER < marks.letter_height < _LONE * marks.scale / scale:
            strays = marks.stray_letters(found)
            is_lost = 4 * len(strays) > len(marks.boxes) or 4 * sum(map(_is_sure, found)) < len(found)
            poor = found if is_lost else poor + _maybe_merged(found)
            cells[tuple(strays.T[::-1] // CELL)] = True
        if scale < _SURE_SCALE:
            cells |= in_runs(detail.like_print() & ~detail.under(found), 3)
        if not (poor or cells.any()):
            break
        scale, replaced = min(_MAX_SCALE, scale * _CLOSER), set(poor)
        kept = [it for it in found if it not in replaced]
        added = _clear_of(_scan_cells(scanner, cells | detail.under(poor), scale), kept, 1 / 2)
        found = kept + added + _clear_of([it for it in found if it in replaced], added, 1 / 4)
    return found


def _is_sure(candidate: Candidate) -> bool:
    return candidate.score > _SURE_SCORE


def _maybe_merged(found: list[Candidate]) -> list[Candidate]:
    least = _MERGED * median_high([it.thickness for it in found] or [0])
    return [it for it in found if it.thickness > least and not (_is_sure(it) and it.bend is None)]


def _with_faint_print(
    scanner: Scanner, detail: Detail, scale: float, found: list[Candidate]
) -> list[Candidate]:
    """Beside dark print the model takes faint print for a watermark, so show it that with more contrast."""
    cells, gain = detail.like_faint_print()
    if not in_runs(cells, 5).any():
        return found
    sure = list(filter(_is_sure, found))
    cells &= ~detail.under(sure)
    cells &= cv2.dilate(in_runs(cells, 5).view(np.uint8), np.ones((3, 15), np.uint8)) > 0
    faint = list(filter(_is_sure, _scan_cells(structs.replace(scanner, gain=gain), cells, scale)))
    return found + [replace(it, origin=Origin.GUESS) for it in _clear_of(faint, sure, 1 / 2)]


def _huge_letters(scanner: Scanner, window: Box, scale: float, found: list[Candidate]) -> list[Candidate]:
    """Look again from ever further away. From there anything can pass for a line, so these are guesses."""
    huge = []
    while min(window.width, window.height) * scale > 2 * _LARGE:
        floor, scale = _LARGE / scale, scale / _FURTHER
        huge += [it for it in scanner.scan(window, scale) if it.thickness > floor and it.score > 0.6]
    lines = [it for it in found if it.length > 3 * it.thickness]
    return [replace(it, origin=Origin.GUESS) for it in _clear_of(huge, lines, 1 / 10)]


def _scan_cells(scanner: Scanner, cells: Cells, scale: float) -> list[Candidate]:
    reach = 2 * math.ceil(2 * MARGIN / scale / CELL) + 1
    grown = cv2.dilate(cells.view(np.uint8), np.ones((reach, reach), np.uint8))
    outlines = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [Box.around((outline + 1 / 2) * CELL, CELL / 2) for outline in outlines]

    def wanted(tile: Box) -> bool:
        return bool(Box.around(np.array(tile) / CELL).within(*cells.shape[::-1]).of(cells).any())

    return [candidate for box in merged_boxes(boxes) for candidate in scanner.scan(box, scale, wanted)]


def _clear_of(found: list[Candidate], others: list[Candidate], most: float) -> list[Candidate]:
    """Those of which `others` cover less than this share."""
    return [it for it, share in zip(found, shares_covered(found, others), strict=True) if share < most]
