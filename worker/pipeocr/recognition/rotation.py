"""Decides which way up a page is, by reading the start of a few of its lines both ways."""

from collections.abc import Sequence
from functools import partial

from pipeocr.geometry import turned
from pipeocr.region import Region
from pipeocr.threads import Threads

from .attempts import LineReader
from .direction import DOWNWARDS, GOOD, UPSIDE_DOWN, UPWARDS, convinces, start_of
from .survey import Survey
from .transcriber import Transcriber
from .vertical import is_vertical

_FIRST_VOTERS, _VOTERS = 2, 12


def quarter_turns(
    regions: Sequence[Region], survey: Survey, transcriber: Transcriber, threads: Threads
) -> int:
    """The clockwise quarter turns that set the page upright: none, unless most of its text says otherwise."""
    lines = [region for region in regions if region.length > 1.8 * region.thickness and not region.tentative]
    tall = [line for line in lines if line.height > line.width]
    if 3 * sum(line.length for line in tall) > 2 * sum(
        region.length for region in regions if not region.tentative
    ):
        voters, ways = tall, (DOWNWARDS, UPWARDS)
    elif 3 * sum(reading.quality > GOOD for reading in survey.values()) > len(survey):
        return 0
    else:
        voters, ways = [line for line in lines if line.width > line.height], (0, UPSIDE_DOWN)
    voters.sort(key=lambda line: line.thickness / line.length)
    voters = voters[:: max(1, len(voters) // (2 * _VOTERS))][:_VOTERS]
    vote = partial(_vote, ways=ways, reader=LineReader(transcriber))
    votes = threads.map(vote, voters[:_FIRST_VOTERS])
    if any(way != 0 for way in votes):
        votes += threads.map(vote, voters[_FIRST_VOTERS:])
    cast = [way for way in votes if way is not None]
    winner = max((0, *ways), key=cast.count)
    return winner if 3 * cast.count(winner) > 2 * len(cast) and 4 * cast.count(winner) >= len(votes) else 0


def _vote(line: Region, ways: tuple[int, int], reader: LineReader) -> int | None:
    sample = start_of(line)
    first = reader.quick(sample, turned(sample.corners, ways[0]))
    if ways[0] == 0 and first.quality > (1 + GOOD) / 2:
        return 0
    if ways[0] == DOWNWARDS and is_vertical(first, reader):
        return 0
    second = reader.quick(sample, turned(sample.corners, ways[1]))
    return ways[0] if convinces(first, second) else ways[1] if convinces(second, first) else None
