"""Recognition as PaddleOCR does it: each candidate once, as it is, in chunks of similar shape."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pipeocr.values.candidate import DOWNWARDS, Candidate
from pipeocr.values.geometry import rectangle, sides
from pipeocr.values.page import Raster
from pipeocr.values.reading import Reading
from pipeocr.values.resample import grey

from .ctc import collapse, shares
from .ink import HEIGHT, InkedLine, ink_of
from .placing import place
from .transcriber import Crop, Transcriber

# A crop that is this many times as high as it is wide is taken to run downwards.
_TALL = 1.5


def chunks(candidates: Sequence[Candidate], size: int) -> list[list[Candidate]]:
    """Stably sorted by aspect ratio, so that little of each chunk is padding."""
    ordered = sorted(candidates, key=lambda candidate: _width(candidate) / _height(candidate))
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def read_chunk(candidates: Sequence[Candidate], transcriber: Transcriber) -> list[Reading]:
    profile, guard = transcriber.profile, transcriber.guard
    area = sum(_width(candidate) * _height(candidate) for candidate in candidates)
    guard.limits.check("max_pixels", area, "recognise", "the crops in hand have {} pixels")
    guard.afford(3 * area, "recognise")
    widths = [transcriber.full_width(_width(candidate) / _height(candidate)) for candidate in candidates]
    longest = profile.piece_width or math.inf
    shared = max([profile.min_width, *(int(width) for width in widths if width <= longest)])
    crops = [
        np.asarray(cv2.resize(cut(candidate), (size, profile.height)), np.uint8)
        for candidate, width in zip(candidates, widths, strict=True)
        for size in [min(math.ceil(width), shared) if width <= longest else math.ceil(width)]
    ]
    each = [Crop(crop, index) for index, crop in enumerate(crops)]
    short = [crop for crop in each if crop.pixels.shape[1] <= shared]
    # The candidates come narrowest first, so those that must be read in pieces are the last.
    said = collapse((transcriber.read(short, shared) if short else []) + transcriber.read(each[len(short) :]))
    # The spaces are the model's own. The ink only gives the characters their boxes.
    lines, glyphs = list(map(_inked, candidates, crops)), said.without_spaces()
    bounds, before = (
        place(lines, glyphs).bounds,
        np.cumsum([not it.isspace() for it in said.characters], dtype=int) - 1,
    )
    readings = []
    for line, at, own in zip(
        lines, shares(said.lines, len(lines)), shares(glyphs.lines, len(lines)), strict=True
    ):
        at = at if own.stop > own.start else slice(0)
        text, where = said[at], bounds[np.maximum(before[at], own.start)]
        # A tall candidate is taken for a column of upright characters, so its quad starts at its own top left.
        parts = text.characters, text.scores, text.risks, where, text.styles
        readings.append(Reading(line.way[0], line.outline, *parts, vertical=_is_tall(line.way[0])))
    return readings


def cut(candidate: Candidate) -> Raster:
    """The candidate straightened at its own size, with the image's border repeated."""
    width, height = _size(candidate)
    corners, flat = candidate.corners.astype(np.float32), rectangle(0, 0, width, height).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, flat)
    crop = cv2.warpPerspective(
        candidate.view.pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.ascontiguousarray(np.rot90(crop) if _is_tall(candidate) else crop, np.uint8)


def _size(candidate: Candidate) -> tuple[int, int]:
    width, height = sides(candidate.corners)
    return max(1, int(width)), max(1, int(height))


def _is_tall(candidate: Candidate) -> bool:
    width, height = _size(candidate)
    return height >= _TALL * width


def _inked(candidate: Candidate, crop: Raster) -> InkedLine:
    shades = grey(
        np.asarray(cv2.resize(crop, (max(1, crop.shape[1] * HEIGHT // len(crop)), HEIGHT)), np.uint8)
    )
    turns, columns = (
        DOWNWARDS * _is_tall(candidate),
        (1 << np.arange(HEIGHT)) @ ink_of([shades], np.s_[:, :])[0][:, HEIGHT:-HEIGHT],
    )
    return InkedLine((candidate, turns), candidate.outline(turns), columns, HEIGHT)


def _width(candidate: Candidate) -> int:
    return _size(candidate)[_is_tall(candidate)]


def _height(candidate: Candidate) -> int:
    return _size(candidate)[not _is_tall(candidate)]
