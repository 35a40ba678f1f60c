"""Works out which way one line runs: upright, upside down, sideways, or as a column of upright characters."""

from dataclasses import replace

from pipeocr.values.candidate import DOWNWARDS, UPRIGHT, UPSIDE_DOWN, UPWARDS, Candidate, Origin
from pipeocr.values.geometry import turned
from pipeocr.values.reading import GOOD, Reading

from .doubts import improved
from .passes import Attempt, Passes
from .vertical import is_vertical, read_column

_REVERSIBLE = frozenset("0125689HINOSXZMWlnouszx一二三口日田王中十")
# In heights of a line: about ten letters, which are enough to tell which way up it is.
_START = 5
# By how much another way up must read better.
_CLEARLY = 0.1


def best_way(candidate: Candidate, passes: Passes) -> Reading:
    """The best reading that there is of it."""
    if candidate.is_tall and candidate.origin is not Origin.CELL:
        return _read_tall(candidate, passes)
    reading = improved(passes.first(candidate, UPRIGHT), passes).reading
    if reading.quality < GOOD and candidate.width > 1.5 * candidate.height:
        flipped = _if_promising(candidate, UPSIDE_DOWN, reading, passes)
        if flipped and reads_clearly_better(flipped.reading, reading):
            return improved(flipped, passes).reading
    return reading


def start_of(line: Candidate) -> Candidate:
    share = _START * line.thickness / line.length
    if share > 1 / 2:
        return line
    turns = DOWNWARDS * (line.height > line.width)
    start = line.outline(turns).part(0, 0, share, 1)
    return replace(line, corners=turned(start.corners, -turns), bend=start.bend)


def shows_direction(reading: Reading) -> bool:
    """Only characters that cannot be turned into others prove anything: a 6 is a 9, and a 1 is a dash."""
    return any(character.isalnum() and character not in _REVERSIBLE for character in reading.characters)


def reads_clearly_better(one: Reading, other: Reading) -> bool:
    return shows_direction(one) and one.count > 1 and one.quality > max(GOOD, other.quality + _CLEARLY)


def _if_promising(candidate: Candidate, turns: int, rival: Reading, passes: Passes) -> Attempt | None:
    """The line read another way up, unless its start reads no better so."""
    is_promising = passes.first(start_of(candidate), turns).reading.quality > rival.quality
    return passes.first(candidate, turns) if is_promising else None


def _read_tall(candidate: Candidate, passes: Passes) -> Reading:
    if candidate.origin is Origin.GUESS:  # most are columns of cells, which their start shows at little cost
        starts = [passes.first(start := start_of(candidate), DOWNWARDS).reading]
        if not is_vertical(starts[0], passes.full):
            starts.append(passes.first(start, UPWARDS).reading)
            if not any(it.quality > GOOD - _CLEARLY and it.text.isascii() for it in starts):
                return replace(starts[0].at([]), candidate=candidate, outline=candidate.outline())
    downwards = passes.first(candidate, DOWNWARDS)
    if is_vertical(downwards.reading, passes.full):
        return read_column(improved(downwards, passes).reading, passes.full)
    upwards = _if_promising(candidate, UPWARDS, downwards.reading, passes) or downwards
    sideways = max(downwards, upwards, key=lambda attempt: attempt.reading.worth)
    if candidate.height < 4 * candidate.width and not (
        sideways.reading.count > 2 and sideways.reading.quality > GOOD
    ):
        upright = improved(passes.first(candidate, UPRIGHT), passes).reading
        if sideways.reading.count < 2 or (
            upright.quality > 1 / 2 and not reads_clearly_better(sideways.reading, upright)
        ):
            return upright
    return improved(sideways, passes).reading
