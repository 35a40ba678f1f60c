"""Reads one line cheaply, and again with more care only if the first reading leaves doubt."""

from dataclasses import dataclass, replace

from pipeocr.geometry import Corners
from pipeocr.inference.models import STEP
from pipeocr.page import Raster
from pipeocr.region import Region
from pipeocr.resample import stretched, strip

from .reading import Reading, fitted
from .transcriber import Transcriber


@dataclass(frozen=True)
class Shape:
    """A crop's size, as fractions of the model's full height and of the line's width at that height."""

    height: float
    width: float


QUICK = Shape(2 / 3, 0.8)
CAREFUL = Shape(1, 0.85)
DOUBT = 0.3


def read_well(region: Region, corners: Corners, transcriber: Transcriber) -> Reading:
    return improve(attempt(region, corners, QUICK, transcriber), transcriber)


def improve(first: Reading, transcriber: Transcriber) -> Reading:
    if first.worst_risk < DOUBT and first.unread < 1:
        return first
    second = attempt(first.region, first.corners, CAREFUL, transcriber)
    return max(second, first, key=lambda reading: reading.quality)


def attempt(region: Region, corners: Corners, shape: Shape, transcriber: Transcriber) -> Reading:
    crop = crop_of(region, corners, shape, transcriber)
    return fitted(region, corners, transcriber.alone(crop), crop, respace=True)


def crop_of(region: Region, corners: Corners, shape: Shape, transcriber: Transcriber) -> Raster:
    sides = replace(region, corners=corners)
    natural = transcriber.natural_width(sides.width, sides.height)
    height = round(transcriber.profile.height * (shape.height if transcriber.model.takes_low_crops else 1))
    # A character or two gain nothing from being narrowed.
    width = max(natural * shape.width, min(natural, 48), 2 * STEP)
    return stretched(strip(region.view, corners, round(width / STEP) * STEP, height))
