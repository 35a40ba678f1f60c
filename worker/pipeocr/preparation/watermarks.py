"""Lifts a pale, slanted watermark off the print that it crosses. The detector would run the two together."""

import math
from collections.abc import Sequence
from statistics import median_low

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipeocr.runtime.guard import Guard
from pipeocr.values.candidate import Candidate, Origin, overlaps
from pipeocr.values.resample import grey, strip
from pipeocr.values.view import View

# From the page's other lines.
_SLANT = math.radians(10)
# As shares of the paper's shade: print is darker than the first, and a watermark lies between the two.
_DARK, _PALE = 0.5, 0.93
# The least of a line's box that its ink fills.
_FILL = 0.04
# The levels by which a watermark may be darker than most of it is.
_NOISE = 12
# The soft edges of print are as pale as a watermark.
_EDGES = np.ones((5, 5), np.uint8)


def with_watermark_apart(view: View, lines: Sequence[Candidate], guard: Guard) -> list[View]:
    """The view without its watermark, and then the watermark alone. `lines` are what was detected in it."""
    shade = _watermarks_shade(view, lines) if view.is_document and not view.is_overprint else None
    if shade is None:
        return [view]
    guard.hold(4 * math.prod(view.size), "detect")
    pixels, paper = grey(view.pixels), sum(view.paper) / len(view.paper)
    plain = cv2.convertScaleAbs(np.minimum(pixels, shade), alpha=paper / shade)
    alone = np.where(_near(pixels < shade - _NOISE), np.uint8(paper), pixels)
    plain_view = replace(view, pixels=np.asarray(plain, np.uint8), paper=(paper,))
    return [plain_view, replace(plain_view, pixels=alone, is_overprint=True)]


def _watermarks_shade(view: View, lines: Sequence[Candidate]) -> int | None:
    """That of the pale lines which slant, if any of them crosses a level one. A chart's labels do not."""
    lines = [it for it in lines if it.origin is not Origin.MARK and it.length > 1.5 * it.thickness]
    if not lines:
        return None
    angles = np.arctan2(*np.array([it.corners[1] - it.corners[0] for it in lines]).T[::-1])
    lengths = np.array([it.length / it.thickness for it in lines])
    is_slanted = np.abs(angles - angles[lengths.argmax()]) > _SLANT
    paper = sum(view.paper) / len(view.paper)
    shades = {it: shade for it in np.array(lines)[is_slanted] if (shade := _pale_ink(it, paper))}
    level = [it for it in np.array(lines)[~is_slanted] if it.origin is Origin.DETECTOR]
    return median_low(shades.values()) - _NOISE if any(overlaps(list(shades), level)) else None


def _pale_ink(line: Candidate, paper: float) -> int | None:
    pixels = strip(line.view, line.corners, math.ceil(line.width), math.ceil(line.height), in_grey=True)
    is_print = pixels < _DARK * paper
    pale = pixels[(pixels < _PALE * paper) & ~_near(is_print)]
    is_pale = len(pale) > max(_FILL * pixels.size, int(is_print.sum()))
    return int(np.quantile(pale, 0.1)) if is_pale else None


def _near(is_print: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return cv2.dilate(is_print.view(np.uint8), _EDGES) > 0
