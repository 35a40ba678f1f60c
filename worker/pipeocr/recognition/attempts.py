"""Reads one line cheaply, and again with more care only if the first reading leaves doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from pipeocr.inference.recognisers import STEP
from pipeocr.values.geometry import Corners, aspect_of, parts_of
from pipeocr.values.page import Raster
from pipeocr.values.region import Region
from pipeocr.values.resample import stretched, strip

from .ctc import in_keeping
from .ink import ink_of
from .reading import Reading, fitted
from .splicing import doubtful_stretches, spliced
from .transcriber import Transcriber

# The model's work is in proportion to the crop's area, and clean print reads as well at under half of it.
# These are shares of the model's full height, and the least and most of a line's width at that height.
_LOW = 2 / 3
_QUICK_WIDTHS = (0.46, 0.8)
_CAREFUL_WIDTHS = (0.54, 2.0)
# Steps for each character. A doubled letter needs a blank between its halves, and spaces need room too.
_CROWDED, _ENOUGH, _ROOMY = 1.55, 1.9, 2.3
# A second reading costs by the character, so a line longer than this must have more to gain from one.
_SHORT = 20
# If more of a page's lines than this need a second reading, the first is a waste.
_HOPELESS = 0.6
# The most of a line's height to trim, above and below, from the detector's generous margins; and the least
# in a photograph, where clutter can pass for ink.
_TRIM, _TRIM_IN_PHOTOGRAPHS = 0.1, 0.06


@dataclass(frozen=True)
class LineReader:
    transcriber: Transcriber
    # The characters that a step of a crop at full width is expected to hold: about half as many in CJK.
    density: float = 0.37
    # `quick` begins with a quick reading. `careful` never makes one. `thorough` has one as a second opinion.
    pace: Literal["quick", "careful", "thorough"] = "quick"

    def taught_by(self, sample: Sequence[Reading]) -> Self:
        """A reader for the rest of the page, given the quick readings of some of its lines."""
        lines = [reading for reading in sample if reading.count > 3]
        if len(lines) < 3:
            return self
        densities = sorted(map(self._density_of, lines))
        in_doubt = sum(map(self._is_in_doubt, lines))
        return replace(
            self, density=densities[-2], pace="careful" if in_doubt > _HOPELESS * len(lines) else "quick"
        )

    def first(self, region: Region, corners: Corners) -> Reading:
        return (
            self.quick(region, corners)
            if self.pace == "quick"
            else self._careful(region, corners, self.density)
        )

    def improved(self, first: Reading) -> Reading:
        if first.careful and self.pace == "thorough" and self._is_in_doubt(first):
            second = self.quick(first.region, first.corners)
            if second.count >= first.count and second.quality > first.quality:
                return second
        if not (self._is_crowded(first) if first.careful else self._is_in_doubt(first)):
            return first
        density = max(self._density_of(first), self.density * (_has_gaps(first) or first.count < 4))
        if (
            not first.careful
            and first.count > _SHORT
            and not self._is_crowded(first)
            and not _has_gaps(first)
        ):
            stretches = doubtful_stretches(first, self.transcriber.profile.doubt)
            if sum(end - start for start, end in stretches) < 0.7 * len(first.characters):
                return spliced(first, stretches, lambda part: self._careful(first.region, part, density))
        second = self._careful(first.region, first.corners, density)
        return first if second.quality < first.quality - 0.1 else second

    def careful(self, first: Reading) -> Reading:
        return self._careful(first.region, first.corners, LineReader.density)

    def quick(self, region: Region, corners: Corners) -> Reading:
        return self._read(region, corners, self.quick_crop(region, corners))

    def quick_crop(self, region: Region, corners: Corners) -> Raster:
        height = _LOW if self.transcriber.model.takes_low_crops else 1
        return self._crop(region, corners, height, _within(_ENOUGH * self.density, _QUICK_WIDTHS))

    def _careful(self, region: Region, corners: Corners, density: float) -> Reading:
        """At full height, trimmed to the ink, and with more room."""
        inked = ink_of(self.quick_crop(region, corners)).max(axis=1)
        trims = (0 if region.view.is_on_paper else _TRIM_IN_PHOTOGRAPHS, _TRIM)
        top, bottom = (_within(rows.argmax() / len(rows) - 0.05, trims) for rows in (inked, inked[::-1]))
        kept = 1 - top - bottom
        trimmed = parts_of(corners, np.array([0, top, 1, 1 - bottom]))
        crop = self._crop(region, trimmed, 1, _within(_ROOMY * density, _CAREFUL_WIDTHS) * kept**0.5)
        reading = self._read(region, trimmed, crop)
        bounds = reading.bounds * (1, kept, 1, kept) + (0, top, 0, top)
        return replace(reading, corners=corners, bounds=bounds, careful=True)

    def _read(self, region: Region, corners: Corners, crop: Raster) -> Reading:
        return fitted(region, corners, in_keeping(self.transcriber.alone(crop)), crop, respace=True)

    def _crop(self, region: Region, corners: Corners, height: float, width: float) -> Raster:
        full = self.transcriber.full_width(aspect_of(corners))
        columns = max(full * width, min(full, 6 * STEP), 2 * STEP)  # a character or two need no narrowing
        size = round(columns / STEP) * STEP, round(self.transcriber.profile.height * height)
        return stretched(strip(region.view, corners, *size))

    def _density_of(self, reading: Reading) -> float:
        return len(reading.characters) * STEP / self.transcriber.full_width(aspect_of(reading.corners))

    def _is_crowded(self, reading: Reading) -> bool:
        return reading.steps < _CROWDED * len(reading.characters)

    def _is_in_doubt(self, reading: Reading) -> bool:
        doubt = self.transcriber.profile.doubt
        if not reading.count or _has_gaps(reading) or self._is_crowded(reading):
            return True
        return bool(reading.risks.max() > doubt and reading.expected_errors > doubt * reading.count / _SHORT)


def _has_gaps(reading: Reading) -> bool:
    return reading.unread >= max(1, reading.count / _SHORT)


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
