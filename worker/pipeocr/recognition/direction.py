"""Works out which way one line runs: upright, upside down, sideways, or as a column of upright characters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from pipeocr.inference.reader_letters import UPSIDE_DOWN as UPSIDE_DOWN_PRINT
from pipeocr.values.candidate import (
    DOWNWARDS,
    UPRIGHT,
    UPSIDE_DOWN,
    UPWARDS,
    Candidate,
    Origin,
    longest_first,
    shares_covered,
)
from pipeocr.values.geometry import turned
from pipeocr.values.reading import GOOD, Reading

from .passes import Passes
from .rounds import Attempt, Plan
from .vertical import is_vertical, read_column

_REVERSIBLE = frozenset("0125689HINOSXZMWlnouszx一二三口日田王中十")
# In heights of a line: about ten letters, which are enough to tell which way up it is.
_START = 5
# By how much another way up must read better.
_CLEARLY = 0.1
# So many guesses at a sideways line are columns of a table. One is not tried if level words cover this share of it.
_A_TABLE, _COVERED = 20, 0.3


def read_all(candidates: Sequence[Candidate], passes: Passes) -> list[Reading]:
    """The best reading that there is of each, in any order, but for guesses that prove needless."""
    # Tall ones take the most rounds, and long ones the most time. Both go first, so that the threads end together.
    order, plan = sorted(longest_first(candidates), key=lambda it: not it.is_tall), partial(_best_way, passes)
    guesses = dict.fromkeys(it for it in order if it.is_tall and it.origin is Origin.GUESS)
    if len(guesses) < _A_TABLE:
        return passes.rounds.each(plan, order)
    cells = passes.rounds.each(plan, [it for it in order if it not in guesses])
    words = [it.candidate for it in cells if it.quality > GOOD and it.count > 1 and it.text.isascii()]
    rest = list(compress(guesses, (share < _COVERED for share in shares_covered(list(guesses), words))))
    return cells + passes.rounds.each(plan, rest)


def _best_way(passes: Passes, candidate: Candidate) -> Plan[Reading]:
    if candidate.is_tall and candidate.origin is not Origin.CELL:
        return (yield from _read_tall(candidate, passes))
    first = yield from passes.first((candidate, UPRIGHT))
    reading = yield from passes.improved(first)
    # Our reader can tell print that is upside down. The full model only reads it badly.
    may_be_flipped = UPSIDE_DOWN_PRINT in first.glyphs.characters or not first.pace.by_reader
    if may_be_flipped and reading.quality < GOOD and candidate.width > 1.5 * candidate.height:
        flipped = yield from _if_promising(candidate, UPSIDE_DOWN, reading, passes)
        if flipped and _reads_clearly_better(flipped.reading, reading):
            return (yield from passes.improved(flipped))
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


def _reads_clearly_better(one: Reading, other: Reading) -> bool:
    return shows_direction(one) and one.count > 1 and one.quality > max(GOOD, other.quality + _CLEARLY)


def _if_promising(candidate: Candidate, turns: int, rival: Reading, passes: Passes) -> Plan[Attempt | None]:
    """The line read another way up, unless its start reads no better so."""
    start = yield from passes.first((start_of(candidate), turns))
    return (yield from passes.first((candidate, turns))) if start.reading.quality > rival.quality else None


def _read_tall(candidate: Candidate, passes: Passes) -> Plan[Reading]:
    height = passes.rounds.full.profile.height
    if candidate.origin is Origin.GUESS:  # most are columns of cells, which their start shows at little cost
        down = (yield from passes.first((start := start_of(candidate), DOWNWARDS))).reading
        if not (yield from is_vertical(down, height)):
            up = (yield from passes.first((start, UPWARDS))).reading
            if not any(it.quality > GOOD - _CLEARLY and it.text.isascii() for it in (down, up)):
                return Reading.empty(candidate)
    downwards = yield from passes.first((candidate, DOWNWARDS))
    if (yield from is_vertical(downwards.reading, height)):
        return (yield from read_column((yield from passes.improved(downwards)), height))
    upwards = (yield from _if_promising(candidate, UPWARDS, downwards.reading, passes)) or downwards
    sideways = max(downwards, upwards, key=lambda attempt: attempt.reading.worth)
    rival = sideways.reading
    if candidate.height < 4 * candidate.width and not (rival.count > 2 and rival.quality > GOOD):
        upright = yield from passes.improved((yield from passes.first((candidate, UPRIGHT))))
        if rival.count < 2 or (upright.quality > 1 / 2 and not _reads_clearly_better(rival, upright)):
            return upright
    return (yield from passes.improved(sideways))
