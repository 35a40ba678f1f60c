"""Decides which way up a page is, by reading the start of a few of its lines both ways."""

from collections.abc import Sequence
from functools import partial

from pipeocr.geometry import turned
from pipeocr.region import Region
from pipeocr.threads import Threads

from .attempts import LineReader
from .direction import DOWNWARDS, GOOD, UPSIDE_DOWN, UPWARDS, convinces, start_of
from .survey import Survey, longest_first
from .transcriber import Transcriber
from .vertical import is_vertical

_FIRST_VOTERS, _VOTERS = 2, 12
# Among many votes, one for the less bad of two readings counts too, so that poor print can be turned.
_MANY, _FAIR = 6, 0.6


def quarter_turns(
    regions: Sequence[Region], survey: Survey, transcriber: Transcriber, threads: Threads
) -> int:
    """The clockwise quarter turns that set the page upright: none, unless most of its text says otherwise."""
    found = [region for region in regions if not region.tentative]
    tall = [region for region in found if region.height > 1.8 * region.width]
    wide = [region for region in found if region.width > 1.8 * region.height]
    if _length(tall) > max(2 * _length(wide), _length(found) / 3):
        lines, ways = tall, (DOWNWARDS, UPWARDS)
    elif 3 * sum(reading.quality > GOOD for reading in survey.values()) > len(survey):
        return 0
    else:
        lines, ways = wide, (0, UPSIDE_DOWN)
    voters = longest_first(lines)[:: max(1, len(lines) * 2 // (3 * _VOTERS))][:_VOTERS]
    vote = partial(
        _vote, ways=ways, reader=LineReader(transcriber), bar=_FAIR if len(voters) >= _MANY else GOOD
    )
    votes = threads.map(vote, voters[:_FIRST_VOTERS])
    if any(way != 0 for way in votes):
        votes += threads.map(vote, voters[_FIRST_VOTERS:])
    cast = [way for way in votes if way is not None]
    winner = max((0, *ways), key=cast.count)
    return winner if 3 * cast.count(winner) > max(2 * len(cast), len(votes) - 1) else 0


def _length(regions: Sequence[Region]) -> float:
    return sum(region.length for region in regions)


def _vote(line: Region, ways: tuple[int, int], reader: LineReader, bar: float) -> int | None:
    sample = start_of(line)
    first = reader.quick(sample, turned(sample.corners, ways[0]))
    if ways[0] == 0 and first.quality > (1 + GOOD) / 2:
        return 0
    if ways[0] == DOWNWARDS and is_vertical(first, reader):
        return 0
    second = reader.quick(sample, turned(sample.corners, ways[1]))
    return ways[0] if convinces(first, second, bar) else ways[1] if convinces(second, first, bar) else None
