"""Reads one line cheaply, and again with more care only if the first reading leaves doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipeocr.geometry import Corners, parts_of
from pipeocr.inference.recognisers import STEP
from pipeocr.page import Raster
from pipeocr.region import Region
from pipeocr.resample import stretched, strip

from .ink import ink_of
from .reading import Reading, fitted
from .transcriber import Transcriber

# The model's work is in proportion to the crop's area, and clean print reads as well at under half of it.
# These are shares of the model's full height, and of a line's width at that height.
LOW = 2 / 3
QUICK_WIDTHS = (0.52, 0.8)
CAREFUL_WIDTHS = (0.66, 2.0)
# Steps for each character. A doubled letter needs a blank between its halves, and spaces need room too.
CROWDED, ENOUGH, ROOMY = 1.55, 1.9, 2.3
# A second reading costs by the character, so a long line must have more to gain from one.
DOUBT, DOUBT_EACH = 0.1, 0.005
# The most to trim from the top and from the bottom of a line, as a share of its height.
TRIM = 0.1
GIVE_UP = 0.35


@dataclass(frozen=True)
class LineReader:
    transcriber: Transcriber
    # The characters that a step of a crop at full width is expected to hold: about half as many in CJK.
    density: float = 0.37
    # Whether to begin with a quick reading.
    hopeful: bool = True

    def taught_by(self, sample: Sequence[Reading]) -> Self:
        """A reader for the rest of the page, given the quick readings of some of its lines."""
        lines = [reading for reading in sample if reading.count > 3]
        if len(lines) < 3:
            return self
        densities = sorted(map(self._density_of, lines))
        in_doubt = sum(map(self._is_in_doubt, lines))
        return replace(self, density=densities[-2], hopeful=in_doubt <= GIVE_UP * len(lines))

    def first(self, region: Region, corners: Corners) -> Reading:
        return self.quick(region, corners) if self.hopeful else self._careful(region, corners, self.density)

    def improved(self, first: Reading) -> Reading:
        if not (self._is_crowded(first) if first.careful else self._is_in_doubt(first)):
            return first
        density = max(self._density_of(first), self.density * (first.unread >= 1 or first.count < 4))
        second = self._careful(first.region, first.corners, density)
        return first if second.quality < first.quality - 0.1 else second

    def quick(self, region: Region, corners: Corners) -> Reading:
        return self._read(region, corners, self.quick_crop(region, corners))

    def quick_crop(self, region: Region, corners: Corners) -> Raster:
        height = LOW if self.transcriber.model.takes_low_crops else 1
        return self._crop(region, corners, height, _within(ENOUGH * self.density, QUICK_WIDTHS))

    def _careful(self, region: Region, corners: Corners, density: float) -> Reading:
        """At full height, trimmed to the ink, and with more room."""
        inked = ink_of(self.quick_crop(region, corners)).max(axis=1)
        top, bottom = (
            _within(rows.argmax() / len(rows) - TRIM / 2, (0, TRIM)) for rows in (inked, inked[::-1])
        )
        kept = 1 - top - bottom
        trimmed = parts_of(corners, np.array([0, top, 1, 1 - bottom]))
        crop = self._crop(region, trimmed, 1, _within(ROOMY * density, CAREFUL_WIDTHS) * kept**0.5)
        reading = self._read(region, trimmed, crop)
        bounds = reading.bounds * (1, kept, 1, kept) + (0, top, 0, top)
        return replace(reading, corners=corners, bounds=bounds, careful=True)

    def _read(self, region: Region, corners: Corners, crop: Raster) -> Reading:
        return fitted(region, corners, self.transcriber.alone(crop), crop, respace=True)

    def _crop(self, region: Region, corners: Corners, height: float, width: float) -> Raster:
        full = self._full_width(region, corners)
        columns = max(full * width, min(full, 6 * STEP), 2 * STEP)  # a character or two need no narrowing
        size = round(columns / STEP) * STEP, round(self.transcriber.profile.height * height)
        return stretched(strip(region.view, corners, *size))

    def _full_width(self, region: Region, corners: Corners) -> float:
        as_read = replace(region, corners=corners)
        return self.transcriber.natural_width(as_read.width, as_read.height)

    def _density_of(self, reading: Reading) -> float:
        return len(reading.characters) * STEP / self._full_width(reading.region, reading.corners)

    def _is_crowded(self, reading: Reading) -> bool:
        return reading.steps < CROWDED * len(reading.characters)

    def _is_in_doubt(self, reading: Reading) -> bool:
        unsure = reading.worst_risk > DOUBT and reading.total_risk > DOUBT_EACH * reading.count
        return unsure or not reading.count or reading.unread >= 1 or self._is_crowded(reading)


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
