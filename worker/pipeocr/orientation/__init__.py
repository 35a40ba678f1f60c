"""Decides which way up a page is, by reading some of its lines each way."""

from collections.abc import Sequence

from pipeocr.recognition import Passes, read_sample
from pipeocr.recognition.direction import shows_direction, start_of
from pipeocr.recognition.rounds import Plan
from pipeocr.recognition.vertical import is_vertical
from pipeocr.values.candidate import (
    DOWNWARDS,
    UPRIGHT,
    UPSIDE_DOWN,
    UPWARDS,
    Candidate,
    Origin,
    longest_first,
)
from pipeocr.values.reading import A_WORD, GOOD

_VOTERS = 12
# A line that is this much longer than it is high can be read only along its length.
_OBLONG = 1.8
# To turn a page, that way must read this many times as well as upright, and as well as this on average.
_CLEARLY, _FAIR = 1.5, 0.3
# Text the wrong way up reads at a quality of up to 0.75. This power leaves next to nothing of that.
_SHARPNESS = 6


def orient(candidates: Sequence[Candidate], passes: Passes) -> int:
    """The clockwise quarter turns that set the page upright: none, unless most of its text says otherwise."""
    found = [it for it in candidates if it.origin in (Origin.DETECTOR, Origin.CELL)]
    if not found or _is_plainly_upright(found, passes):
        return UPRIGHT
    voters = longest_first(found)[:: max(1, len(found) // (2 * _VOTERS))][:_VOTERS]
    ballots = passes.rounds.each(
        lambda it: _ballot(it, passes, len(voters) == _VOTERS), list(map(start_of, voters))
    )
    shares = [sum(way) / len(voters) for way in zip(*ballots, strict=True)]
    return shares.index(max(shares)) if max(shares) > max(_FAIR, _CLEARLY * shares[UPRIGHT]) else UPRIGHT


def _is_plainly_upright(found: Sequence[Candidate], passes: Passes) -> bool:
    """Nearly all of the text is level, and much of a sample of it reads well. Recognition reuses those readings."""
    if 3 * sum(it.length for it in found if it.is_tall) > sum(it.length for it in found):
        return False
    sample = [attempt.reading for attempt in read_sample(found, passes)]
    return 3 * sum(it.quality > (1 + GOOD) / 2 and shows_direction(it) for it in sample) > len(sample)


def _ballot(voter: Candidate, passes: Passes, is_one_of_many: bool) -> Plan[list[float]]:
    """How well it reads after each number of quarter turns, with more weight for more characters.

    A character or two can read well the wrong way up. Only where there are many does that even out.
    """
    ways = [UPRIGHT, UPSIDE_DOWN] * (voter.height < _OBLONG * voter.width)
    ways += [DOWNWARDS, UPWARDS] * (voter.width < _OBLONG * voter.height)
    readings = {}
    for turns in ways:
        readings[turns] = (yield from passes.first((voter, turns))).reading
    if DOWNWARDS in readings and (
        yield from is_vertical(readings[DOWNWARDS], passes.rounds.full.profile.height)
    ):
        return [A_WORD, 0, 0, 0]
    ballot = [0.0] * 4
    for turns, reading in readings.items():
        if is_one_of_many or turns == UPRIGHT or (shows_direction(reading) and reading.count > 1):
            ballot[turns] = min(reading.count, A_WORD) * reading.quality**_SHARPNESS
    return ballot
