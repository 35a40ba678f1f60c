"""Works out which way one line runs: upright, upside down, sideways, or as a column of upright characters."""

from dataclasses import replace

import numpy as np

from pipeocr.values.geometry import parts_of, turned
from pipeocr.values.region import Region

from .attempts import LineReader
from .ink import clear_runs, ink_of
from .reading import Reading
from .vertical import is_vertical, read_column

# The clockwise quarter turns that set a line upright.
UPWARDS, UPSIDE_DOWN, DOWNWARDS = 1, 2, 3
# Text the wrong way up reads at a quality of 0.4 to 0.75.
GOOD = 0.85
_REVERSIBLE = frozenset("0125689HINOSXZMWlnouszx一二三口日田王中十")


def is_tall(region: Region) -> bool:
    return region.height > 1.3 * region.width


def read_any_way(region: Region, reader: LineReader, first: Reading | None = None) -> list[Reading]:
    """One reading, or several for a stack of table cells. `first` is an upright reading already made."""
    if is_tall(region):
        return _read_tall(region, reader)
    reading = reader.improved(first or reader.first(region, region.corners))
    if reading.quality < GOOD and region.width > 1.5 * region.height:
        start = start_of(region)
        flipped = reader.quick(start, turned(start.corners, UPSIDE_DOWN))
        if start is not region and flipped.quality > reading.quality:
            flipped = reader.quick(region, turned(region.corners, UPSIDE_DOWN))
        if flipped.region is region and convinces(flipped, reading):
            return [reader.improved(flipped)]
    return [reading]


def start_of(line: Region) -> Region:
    """Enough of a line, about ten letters, to tell which way up it is."""
    share = 5 * line.thickness / line.length
    if share > 0.7:
        return line
    bounds = np.array([0, 0, share, 1] if line.width > line.height else [0, 0, 1, share])
    return replace(line, corners=parts_of(line.corners, bounds))


def is_telling(reading: Reading) -> bool:
    """Only characters that cannot be turned into others prove anything: a 6 is a 9, and a 1 is a dash."""
    return any(character.isalnum() and character not in _REVERSIBLE for character in reading.characters)


def convinces(challenger: Reading, holder: Reading, bar: float = GOOD) -> bool:
    return (
        is_telling(challenger)
        and challenger.count > 1
        and challenger.quality > max(bar, holder.quality + 0.1)
    )


def _read_tall(region: Region, reader: LineReader) -> list[Reading]:
    downwards = reader.quick(region, turned(region.corners, DOWNWARDS))
    if is_vertical(downwards, reader):
        return [read_column(downwards, reader)]
    if cells := stacked_cells(region, reader):
        return [] if region.tentative else cells  # a guess is made of cells that were found already
    upwards = reader.quick(region, turned(region.corners, UPWARDS))
    sideways = max(downwards, upwards, key=lambda reading: reading.count * reading.quality**3)
    if region.height < 4 * region.width and not (sideways.count > 2 and sideways.quality > GOOD):
        upright = reader.improved(reader.first(region, region.corners))
        if sideways.count < 2 or (upright.quality > 0.5 and not convinces(sideways, upright)):
            return [upright]
    return [reader.improved(sideways)]


def stacked_cells(region: Region, reader: LineReader) -> list[Reading]:
    """The cells of a table's column of short numbers, if the detector has joined them into one line."""
    ink = ink_of(reader.quick_crop(region, turned(region.corners, DOWNWARDS)))
    starts, ends = (edges / ink.shape[1] for edges in clear_runs(ink.sum(axis=0)))
    tops, bottoms = ends[:-1], starts[1:]
    if len(tops) < 2:
        return []
    usual = np.sort(bottoms - tops)[len(tops) // 2]
    cells = bottoms - tops > usual / 2  # the rest are rules
    tops, bottoms = tops[cells], bottoms[cells]
    if len(tops) < 2 or np.sort(tops[1:] - bottoms[:-1])[len(tops) // 2 - 1] < usual / 5:
        return []
    if (bottoms - tops).max() > min(1.5 * usual, 2 * region.width / region.height):
        return []
    across = max(0.0, 0.6 * usual * region.height / region.width - 0.5)  # a lone character needs room
    readings = []
    for top, bottom in zip(tops - usual / 4, bottoms + usual / 4, strict=True):
        cell = replace(region, corners=parts_of(region.corners, np.array([-across, top, 1 + across, bottom])))
        readings.append(reader.improved(reader.first(cell, cell.corners)))
    # A letter on its side can pass for another, so letters count only where they are well apart.
    apart = (tops[1:] - bottoms[:-1]).min() > usual / 2
    upright = [
        it.quality > 0.5 and (it.text.isalnum() if apart else it.text.replace("O", "0").isdigit())
        for it in readings
    ]
    sure = [reading.quality > GOOD and reading.text.isascii() for reading in readings]
    return readings if sum(upright) > 0.7 * len(readings) and 2 * sum(sure) >= len(readings) else []
