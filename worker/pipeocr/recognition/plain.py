"""Recognition as PaddleOCR does it: each candidate once, as it is, in chunks of similar shape."""

import math
from collections.abc import Sequence
from operator import truediv

import cv2
import numpy as np

from pipeocr.values.candidate import DOWNWARDS, UPRIGHT, Candidate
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
    ordered = sorted(candidates, key=lambda candidate: truediv(*_shape(candidate)[1:]))
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def read_chunk(candidates: Sequence[Candidate], transcriber: Transcriber) -> list[Reading]:
    profile, guard = transcriber.profile, transcriber.guard
    shapes = list(map(_shape, candidates))
    area = sum(length * height for _, length, height in shapes)
    guard.limits.check("max_pixels", area, "recognise", "the crops in hand have {} pixels")
    guard.afford(3 * area, "recognise")
    widths = [transcriber.full_width(length / height) for _, length, height in shapes]
    longest = profile.piece_width or math.inf
    shared = max([profile.min_width, *(int(width) for width in widths if width <= longest)])
    crops, lines = list[Crop](), []
    for candidate, width, (turns, _, _) in zip(candidates, widths, shapes, strict=True):
        size = min(math.ceil(width), shared) if width <= longest else math.ceil(width)
        crops.append(Crop(np.asarray(cv2.resize(cut(candidate), (size, profile.height))), len(crops)))
        small = cv2.resize(crops[-1].pixels, (max(1, size * HEIGHT // profile.height), HEIGHT))
        columns = (1 << np.arange(HEIGHT)) @ ink_of([grey(np.asarray(small))], np.s_[:, :])[0]
        lines.append(InkedLine((candidate, turns), candidate.outline(turns), columns[HEIGHT:-HEIGHT], HEIGHT))
    # The candidates come narrowest first, so those that must be read in pieces are the last.
    short = [crop for crop in crops if crop.pixels.shape[1] <= shared]
    said = collapse(transcriber.read(short, shared) + transcriber.read(crops[len(short) :]))
    # The spaces are the model's own. The ink only gives the characters their boxes.
    glyphs, before = said.without_spaces(), np.cumsum([not it.isspace() for it in said.characters], dtype=int)
    bounds, readings = place(lines, glyphs).bounds, []
    for line, at, own in zip(lines, *(shares(it.lines, len(lines)) for it in (said, glyphs)), strict=True):
        at = at if own.stop > own.start else slice(0)
        text, where = said[at], bounds[np.maximum(before[at] - 1, own.start)]
        # A tall candidate is taken for a column of upright characters, so its quad starts at its own top left.
        parts = text.characters, text.scores, text.risks, where, text.styles
        readings.append(Reading(line.way[0], line.outline, *parts, vertical=line.way[1] == DOWNWARDS))
    return readings


def cut(candidate: Candidate) -> Raster:
    """The candidate straightened at its own size, with the image's border repeated."""
    turns, length, height = _shape(candidate)
    size = (height, length) if turns else (length, height)
    corners, flat = candidate.corners.astype(np.float32), rectangle(0, 0, *size).astype(np.float32)
    pixels, matrix = candidate.view.pixels, cv2.getPerspectiveTransform(corners, flat)
    crop = cv2.warpPerspective(pixels, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(np.rot90(crop) if turns else crop, np.uint8)


def _shape(candidate: Candidate) -> tuple[int, int, int]:
    """The turns that set it level, and then its width and height."""
    width, height = (max(1, int(side)) for side in sides(candidate.corners))
    return (DOWNWARDS, height, width) if height >= _TALL * width else (UPRIGHT, width, height)
