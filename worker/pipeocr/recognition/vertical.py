"""Columns of upright Chinese and Japanese characters.

The model reads such a column laid on its side, though less surely than a row. So the characters that it
finds there are cut out, set side by side as they stand in the view, and read as a row.
"""

from dataclasses import replace

import numpy as np

from pipeocr.inference.recognisers import STEP
from pipeocr.values.candidate import DOWNWARDS
from pipeocr.values.geometry import Floats, turned
from pipeocr.values.reading import GOOD, Reading
from pipeocr.values.resample import stretched, strip
from pipeocr.values.script import is_wide

from .ctc import Transcript
from .passes import CAREFUL
from .rounds import Ask, Plan

_SAMPLE = 6
_CELL = 5 * STEP


def is_vertical(downwards: Reading, height: int) -> Plan[bool]:
    """Whether CJK text that was read downwards stands upright, rather than lying on its side."""
    glyphs = [at for at, glyph in enumerate(downwards.characters) if is_wide(glyph) and glyph.isalnum()]
    if len(glyphs) < max(2, downwards.count / 2):
        return False
    sample = glyphs[:_SAMPLE]
    again = (
        yield from _as_a_row(downwards, downwards.bounds[sample][:, ::2].mean(axis=1), height)
    ).characters
    return 2 * sum(downwards.characters[at] in again for at in sample) > len(sample)


def read_column(downwards: Reading, height: int) -> Plan[Reading]:
    """Its reading as a row, unless that is poor. On its side, へ passes for く."""
    column = replace(downwards, vertical=True)
    if len(set(column.bounds[:, 0])) < 3:
        return column
    middles, pitch = _grid(column)
    if not len(middles):
        return column
    row = yield from _as_a_row(column, middles, height, pitch)
    if not row.characters:
        return column
    cells = middles[(row.centres * len(middles)).astype(int).clip(0, len(middles) - 1)]
    top, bottom = column.bounds[:, 1].min(), column.bounds[:, 3].max()
    rival = replace(
        column,
        characters=row.characters,
        scores=row.scores,
        bounds=np.array([(at - pitch / 2, top, at + pitch / 2, bottom) for at in cells]),
        risks=row.risks,
        styles=row.styles,
        left_out=np.array([(1, max(0, column.count - len(cells)))], np.float64),
    )
    return rival if rival.quality > min(GOOD, column.quality) else column


def _grid(column: Reading) -> tuple[Floats, float]:
    """The middle of every character's square, read or not, and their pitch: these scripts are monospaced."""
    found = np.array(sorted(set(column.bounds[:, ::2].mean(axis=1))))
    steps = np.diff(found)
    pitch = max(float(np.median(steps)), 0.5 / column.outline.aspect)
    places = np.concatenate(([0], np.cumsum(np.maximum(1, np.rint(steps / pitch)))))
    pitch, start = np.polyfit(places, found, 1)
    middles = np.arange(start % pitch, 1, pitch)
    return middles[(middles > pitch / 3) & (middles < 1 - pitch / 3)], float(pitch)


def _as_a_row(column: Reading, middles: Floats, height: int, pitch: float = 1.0) -> Plan[Transcript]:
    half = min(pitch / 2, 0.45 / column.outline.aspect)
    squares = column.outline.around(np.array([(at - half, 0, at + half, 1) for at in middles]))
    row = np.hstack([strip(column.candidate.view, turned(square, 1), _CELL, height) for square in squares])
    return (yield Ask((column.candidate, DOWNWARDS), CAREFUL, crop=stretched(row))).glyphs
