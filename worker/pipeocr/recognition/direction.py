"""Works out which way one line runs: upright, upside down, sideways, or as a column of upright characters."""

from dataclasses import replace

import numpy as np

from pipeocr.geometry import parts_of, turned
from pipeocr.inference.models import STEP
from pipeocr.region import Region
from pipeocr.resample import stretched, strip

from .attempts import QUICK, attempt, crop_of, improve, read_well
from .ink import clear_runs, ink_of
from .reading import Reading
from .script import is_wide
from .transcriber import Transcriber

# Quarter turns that set a line upright.
UPWARDS, UPSIDE_DOWN, DOWNWARDS = 1, 2, 3
TALL = 1.3
# Text the wrong way up reads at a quality of 0.4 to 0.75.
GOOD = 0.85


def read_any_way(region: Region, transcriber: Transcriber) -> list[Reading]:
    """One reading, or several if the region turns out to be a stack of table cells."""
    if region.height > TALL * region.width:
        return _read_tall(region, transcriber)
    reading = attempt(region, region.corners, QUICK, transcriber)
    if reading.quality < GOOD and region.width > 1.5 * region.height:
        flipped = attempt(region, turned(region.corners, UPSIDE_DOWN), QUICK, transcriber)
        if convinces(flipped, reading):
            reading = flipped
    return [improve(reading, transcriber)]


def convinces(challenger: Reading, holder: Reading) -> bool:
    """One character proves nothing: a 6 is a 9, and a 1 is a dash."""
    letters = sum(character.isalnum() for character in challenger.characters)
    return letters >= 2 and challenger.quality > max(GOOD, holder.quality + 0.1)


def is_vertical(reading: Reading, transcriber: Transcriber) -> bool:
    """Whether CJK text that was read downwards stands upright, rather than lying on its side.

    The model reads both. But set side by side as they stand in the view, only upright characters still read.
    """
    glyphs = [
        index
        for index, character in enumerate(reading.characters)
        if is_wide(character) and character.isalnum()
    ]
    if 2 * len(glyphs) < max(1, reading.count):
        return False
    glyphs = glyphs[:6]
    side = transcriber.profile.height
    cells = reading.bounds[glyphs]
    middles, half = (cells[:, 0] + cells[:, 2]) / 2, 0.45 * reading.region.thickness / reading.region.length
    squares = parts_of(
        reading.corners, np.stack((middles - half, 0 * middles, middles + half, 0 * middles + 1), axis=1)
    )
    row = np.hstack([strip(reading.region.view, turned(square, 1), side - STEP, side) for square in squares])
    again = set(transcriber.alone(stretched(row)).characters)
    return 2 * sum(reading.characters[index] in again for index in glyphs) > len(glyphs)


def _read_tall(region: Region, transcriber: Transcriber) -> list[Reading]:
    best = attempt(region, turned(region.corners, DOWNWARDS), QUICK, transcriber)
    if best.count > 1 and is_vertical(best, transcriber):
        return [replace(improve(best, transcriber), vertical=True)]
    if cells := _stacked_cells(region, transcriber):
        return cells
    upwards = attempt(region, turned(region.corners, UPWARDS), QUICK, transcriber)
    best = max(best, upwards, key=lambda reading: reading.count * reading.quality**3)
    if region.height < 4 * region.width:
        upright = read_well(region, region.corners, transcriber)
        if best.count < 2 or (
            upright.quality > 0.5
            and not (best.count > 2 and best.quality > GOOD)
            and not convinces(best, upright)
        ):
            return [upright]
    return [improve(best, transcriber)]


def _stacked_cells(region: Region, transcriber: Transcriber) -> list[Reading]:
    """The cells of a table's column of short numbers, if the detector has joined them into one line."""
    ink = ink_of(crop_of(region, turned(region.corners, DOWNWARDS), QUICK, transcriber))
    starts, ends = (edges / ink.shape[1] * region.height for edges in clear_runs(ink.sum(axis=0)))
    tops, bottoms = ends[:-1], starts[1:]
    sizes = bottoms - tops
    if (
        len(sizes) < 2
        or sizes.max() > 1.5 * min(sizes.min(), region.width)
        or (tops[1:] - bottoms[:-1]).min() < sizes.max() / 4
    ):
        return []
    readings = []
    for top, bottom in zip(
        (tops - sizes / 4) / region.height, (bottoms + sizes / 4) / region.height, strict=True
    ):
        cell = replace(region, corners=parts_of(region.corners, np.array([0, top, 1, bottom])))
        readings.append(read_well(cell, cell.corners, transcriber))
    upright = [reading.quality > GOOD and reading.text.isalnum() for reading in readings]
    return readings if sum(upright) > 0.7 * len(readings) else []
