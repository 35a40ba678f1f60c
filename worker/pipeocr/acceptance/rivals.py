"""One piece of ink gives at most one reading."""

from collections.abc import Sequence

import numpy as np

from pipeocr.values.candidate import Origin, overlaps
from pipeocr.values.reading import GOOD, Reading

# Two readings are of the same ink if they share this much of the smaller one.
_SHARED = 0.5
# Print that is this many times smaller, and reads well, is other text inside a large letter's box.
_SMALLER = 4
# A whole line is preferred to its pieces by this factor, and cells to a column that reads as a sideways line.
_PREFERENCE = 1.3


def one_for_each_ink(legible: Sequence[Reading], everything: Sequence[Reading]) -> set[Reading]:
    """The readings to leave out because others stand for their ink.

    From the smallest up, each takes the place of its rivals if it says more than they do together.
    """
    ordered = sorted(legible, key=lambda reading: reading.candidate.area)
    candidates = [reading.candidate for reading in ordered]
    kept: set[Reading] = set()
    for reading, shared in zip(ordered, overlaps(candidates, candidates), strict=True):
        rivals = [
            ordered[at] for at, area in shared if ordered[at] in kept and area > _SHARED * candidates[at].area
        ]
        if not rivals or _beats(reading, rivals):
            kept.difference_update(it for it in rivals if not _is_other_text(it, reading))
            kept.add(reading)
    lost = set(legible) - kept
    others = [reading for reading in everything if reading not in kept and reading not in lost]
    standing = [it.candidate for it in ordered if it in kept]
    for reading, shared in zip(others, overlaps([it.candidate for it in others], standing), strict=True):
        inside = sum(area > _SHARED * standing[at].area for at, area in shared)
        if inside > 2 or sum(area for _, area in shared) > _SHARED * reading.candidate.area:
            lost.add(reading)
    return lost


def without_shared_letters(kept: Sequence[Reading]) -> list[Reading]:
    """Two pieces of a line can overlap, and then both read the letters there. The right one gives them up."""
    candidates, trimmed = [reading.candidate for reading in kept], list(kept)
    for index, shared in enumerate(overlaps(candidates, candidates)):
        for left in (
            kept[at] for at, _ in shared if kept[at].candidate.box.left < candidates[index].box.left
        ):
            right = trimmed[index]
            counts = [count for count in range(1, right.count) if left.text.endswith(right.text[:count])]
            if left.candidate.origin is Origin.MARK and right.count > 1:
                counts.append(1)  # a line that reaches into a tick box takes its edge for a bracket
            if count := max((it for it in counts if _lie_together(left, right, it)), default=0):
                first = count + (right.characters[count] == " ")
                trimmed[index] = right.at(list(range(first, len(right.characters))))
    return trimmed


def _lie_together(left: Reading, right: Reading, count: int) -> bool:
    """Whether the last characters of one are, within less than a letter, where the first of the other are."""
    ends, starts = left.outline.around(left.bounds[-count:]), right.outline.around(right.bounds[:count])
    distance = np.linalg.norm(ends.mean(axis=(0, 1)) - starts.mean(axis=(0, 1)))
    return bool(distance < max(np.linalg.norm(it[0, 1] - it[0, 0]) for it in (starts, ends)) * 2 / 3)


def _is_other_text(smaller: Reading, larger: Reading) -> bool:
    return smaller.quality > GOOD and _SMALLER * smaller.candidate.thickness < larger.candidate.thickness


def _beats(whole: Reading, pieces: Sequence[Reading]) -> bool:
    """The model can read a column of upright digits as a line, so cells that read well need no more proof."""
    are_cells = whole.candidate.is_tall and not whole.vertical and any(map(_is_cell, pieces))
    return whole.worth * _PREFERENCE ** (-1 if are_cells else 1) > sum(piece.worth for piece in pieces)


def _is_cell(piece: Reading) -> bool:
    across, down = np.abs(piece.outline.corners[1] - piece.outline.corners[0])
    return piece.candidate.origin is Origin.CELL or (piece.count > 1 and across > down)
