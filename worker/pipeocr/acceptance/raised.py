"""Gives a line back the number of a footnote at its end, which the detector has taken for a line of its own."""

from collections.abc import Sequence

import numpy as np

from pipeocr.values.candidate import overlaps
from pipeocr.values.reading import Reading, joined_in

_RAISED = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
# Of the way from the top of a line's ink to its baseline: raised digits are lower, and end above it.
_SHARE = 0.8


def with_raised_digits_joined(kept: Sequence[Reading]) -> list[Reading]:
    numbers = [it for it in kept if it.count < 4 and it.text.isdigit()]
    joined: dict[Reading, Reading | None] = {}
    met = overlaps([it.candidate for it in numbers], [it.candidate for it in kept])
    for number, shared in zip(numbers, met, strict=True):
        for line in (kept[at] for at, _ in shared if kept[at].count > 3 and kept[at] not in joined):
            if number not in joined and (whole := _ending_in(line, number)):
                joined[line], joined[number] = whole, None
    return [reading for it in kept if (reading := joined.get(it, it))]


def _ending_in(line: Reading, number: Reading) -> Reading | None:
    bounds = line.outline.fractions_of(number.outline.around(number.bounds))
    (left, top), (right, bottom) = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)
    highest, lowest = line.bounds[:, 1].min(), np.median(line.bounds[:, 3])
    is_raised = bottom < highest + _SHARE * (lowest - highest) and bottom - top < _SHARE * (lowest - highest)
    is_at_the_end = line.bounds[-1, 2] <= right and (left - line.bounds[-1, 2]) * line.outline.aspect < 1 / 3
    if line.vertical or not (is_raised and is_at_the_end):
        return None
    start = line.at(np.flatnonzero(line.bounds[:, ::2].mean(axis=1) < left).tolist())
    outline = line.outline.part(0, min(top, 0), max(right, 1), 1)
    characters = start.characters + [_RAISED.get(it, it) for it in number.characters]
    return joined_in(outline, [start, number], characters)
