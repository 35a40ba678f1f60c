"""Recognition as PaddleOCR does it: each candidate once, as it is, in chunks of similar shape."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeocr.values.candidate import DOWNWARDS, Candidate
from pipeocr.values.geometry import rectangle, sides
from pipeocr.values.page import Raster
from pipeocr.values.reading import Reading

from .ink import HEIGHT, InkedLine, ink_of
from .placing import plain_reading_of
from .transcriber import Transcriber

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
    short = [crop for crop in crops if crop.shape[1] <= shared]
    # The candidates come narrowest first, so those that must be read in pieces are the last.
    transcripts = transcriber.together(short, shared) if short else []
    transcripts += map(transcriber.alone, crops[len(short) :])
    # A tall candidate is taken for a column of upright characters, so its quad starts at its own top left.
    return [
        replace(plain_reading_of(_inked(candidate, crop), transcript), vertical=_is_tall(candidate))
        for candidate, transcript, crop in zip(candidates, transcripts, crops, strict=True)
    ]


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
    ink = ink_of(
        np.asarray(cv2.resize(crop, (max(1, crop.shape[1] * HEIGHT // len(crop)), HEIGHT)), np.uint8)
    )
    return InkedLine(candidate, candidate.outline(DOWNWARDS * _is_tall(candidate)), ink)


def _width(candidate: Candidate) -> int:
    return _size(candidate)[_is_tall(candidate)]


def _height(candidate: Candidate) -> int:
    return _size(candidate)[not _is_tall(candidate)]
