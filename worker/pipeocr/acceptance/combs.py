"""Joins the characters of a comb field, in which a form gives each its own little box."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pipeocr.values.candidate import overlaps
from pipeocr.values.geometry import Floats
from pipeocr.values.outline import Outline
from pipeocr.values.reading import Reading, joined_in
from pipeocr.values.resample import grey, line_crop
from pipeocr.values.wording import in_one_kind

# From one box to the next, in heights of a line. A table's cells are wider, or have others this close below.
_PITCH = 1.8
# The letters of a word are closer than this.
_LEAST_PITCH = 0.75
# A divider differs from the paper by this many levels, over this share of the height that is looked at.
_CONTRAST, _TICK = 40, 0.25
# As a share of the height of a character's box.
_BASELINE = 0.88
_SAMPLES = 24


def with_combs_joined(readings: Sequence[Reading]) -> list[Reading]:
    readings = [cell for reading in readings for cell in _boxed_characters(reading)]
    lone = [it for it in readings if it.count == 1 and _is_plain(it.text)]
    in_tables = {it for pair in _neighbours(lone, 0, _PITCH) for it in pair}
    following = {
        one: other
        for one, other in _neighbours(lone, _PITCH, 0)
        if not {one, other} <= in_tables and _is_divided(one, other)
    }
    later, joined = set(following.values()), []
    for reading in readings:
        if reading not in later:
            cells = [reading]
            while cells[-1] in following:
                cells.append(following[cells[-1]])
            joined.append(_as_one(cells) if len(cells) > 1 else reading)
    return joined


def _is_plain(text: str) -> bool:
    return text.isascii() and text.replace(" ", "").isalnum()


def _boxed_characters(reading: Reading) -> list[Reading]:
    """Each character by itself, if the detector has taken a few boxes for one line. Otherwise the reading."""
    outline, count = reading.outline, reading.count
    if not (1 < count < outline.aspect / _LEAST_PITCH and _is_plain(reading.text)) or reading.vertical:
        return [reading]
    printed = [at for at, character in enumerate(reading.characters) if character != " "]
    # The bounds of the others may take in a divider, and the line may be as high as the boxes.
    left, top, right, bottom = min(reading.bounds[printed].tolist(), key=lambda it: it[2] - it[0])
    places = (reading.bounds[printed, ::2].mean(axis=1) * count).astype(int)
    if (right - left) * count > 1 / 2 or (places != np.arange(count)).any():  # only wide, or uneven
        return [reading]
    cells, middle = [], (top + bottom) / 2
    half = min(3 / 4 * (bottom - top), outline.aspect / count / 2)
    for place, at in enumerate(printed):
        box = outline.part((place + 0.1) / count, middle - half, (place + 0.9) / count, middle + half)
        one, bounds = reading.at([at]), np.array([[0.0, 0, 1, 1]])
        where = replace(one.candidate, corners=box.corners, bend=None)
        cells.append(replace(one, candidate=where, outline=box, bounds=bounds))
    # Level with the characters, their own strokes would pass for dividers.
    return cells if all(_is_divided(*pair, _BASELINE) for pair in pairwise(cells)) else [reading]


def _neighbours(cells: Sequence[Reading], across: float, down: float) -> list[tuple[Reading, Reading]]:
    """Each cell with the nearest one whose middle is no more than so far to its right, or below it."""
    places = [cell.candidate for cell in cells]
    reaches = [
        replace(
            it,
            corners=it.outline().part(1 / 2, 1 / 2, 0.51 + across / it.outline().aspect, 0.51 + down).corners,
        )
        for it in places
    ]
    pairs = []
    for cell, met in zip(cells, overlaps(reaches, places), strict=True):
        steps = {cells[at]: (_middle(cells[at]) - _middle(cell)) @ (across, down) for at, _ in met}
        near = [it for it, step in steps.items() if 0 < step < _PITCH**2 * cell.candidate.height]
        pairs += [(cell, min(near, key=steps.__getitem__))] if near else []
    return pairs


def _middle(cell: Reading) -> Floats:
    return np.asarray(cell.candidate.corners.mean(axis=0))


def _is_divided(one: Reading, other: Reading, top: float = 0) -> bool:
    """Whether an upright line, or a tick from below, lies between the two and under `top`."""
    between = _spanning([one, other]).part(0.4, top, 0.6, 1.3)
    shades = grey(line_crop(one.candidate.view, between, _SAMPLES, _SAMPLES)).astype(np.int16)
    return bool(
        (np.abs(shades - np.median(shades, axis=1, keepdims=True)) > _CONTRAST).mean(axis=0).max() > _TICK
    )


def _spanning(cells: Sequence[Reading]) -> Outline:
    (start, _, _, below), end = cells[0].outline.corners, cells[-1].outline.corners[1]
    return Outline(np.array([start, end, end + below - start, below]))


def _as_one(cells: Sequence[Reading]) -> Reading:
    return joined_in(_spanning(cells), cells, list(in_one_kind("".join(it.text for it in cells))))
