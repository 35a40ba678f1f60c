"""Recognition as PaddleOCR does it: each region once, as it is, in chunks of similar shape."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeocr.values.geometry import Corners, rectangle, sides, turned
from pipeocr.values.page import Raster
from pipeocr.values.region import Region

from .reading import Reading, fitted
from .transcriber import Transcriber

# A crop that is this many times as high as it is wide is taken to run downwards.
_TALL = 1.5


def chunks(regions: Sequence[Region], size: int) -> list[list[Region]]:
    """Stably sorted by aspect ratio, so that little of each chunk is padding."""
    ordered = sorted(regions, key=lambda region: _width(region) / _height(region))
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def read_chunk(regions: Sequence[Region], transcriber: Transcriber) -> list[Reading]:
    profile, guard = transcriber.profile, transcriber.guard
    area = sum(_width(region) * _height(region) for region in regions)
    guard.limits.check("max_pixels", area, "recognise", "the crops in hand have {} pixels")
    guard.afford(3 * area, "recognise")
    widths = [transcriber.full_width(_width(region) / _height(region)) for region in regions]
    longest = profile.piece_width or math.inf
    shared = max([profile.min_width, *(int(width) for width in widths if width <= longest)])
    crops = [
        np.asarray(cv2.resize(cut(region), (size, profile.height)), np.uint8)
        for region, width in zip(regions, widths, strict=True)
        for size in [min(math.ceil(width), shared) if width <= longest else math.ceil(width)]
    ]
    short = [crop for crop in crops if crop.shape[1] <= shared]
    # The regions come narrowest first, so those that must be read in pieces are the last.
    transcripts = transcriber.together(short, shared) if short else []
    transcripts += map(transcriber.alone, crops[len(short) :])
    # A tall region is taken for a column of upright characters, so its quad starts at its own top left.
    return [
        replace(fitted(region, _as_read(region), transcript, crop, respace=False), vertical=_is_tall(region))
        for region, transcript, crop in zip(regions, transcripts, crops, strict=True)
    ]


def cut(region: Region) -> Raster:
    """The region straightened at its own size, with the image's border repeated."""
    width, height = _size(region)
    corners, flat = region.corners.astype(np.float32), rectangle(0, 0, width, height).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, flat)
    crop = cv2.warpPerspective(
        region.view.pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.ascontiguousarray(np.rot90(crop) if _is_tall(region) else crop, np.uint8)


def _size(region: Region) -> tuple[int, int]:
    width, height = sides(region.corners)
    return max(1, int(width)), max(1, int(height))


def _is_tall(region: Region) -> bool:
    width, height = _size(region)
    return height >= _TALL * width


def _as_read(region: Region) -> Corners:
    return turned(region.corners, 3 * _is_tall(region))


def _width(region: Region) -> int:
    return _size(region)[_is_tall(region)]


def _height(region: Region) -> int:
    return _size(region)[not _is_tall(region)]
