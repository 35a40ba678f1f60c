"""Decides which way up a page is, by reading the start of a few of its lines both ways."""

from collections.abc import Sequence
from functools import partial

from pipeocr.runtime.threads import Threads
from pipeocr.values.geometry import turned
from pipeocr.values.region import Region

from .attempts import LineReader
from .direction import DOWNWARDS, GOOD, UPSIDE_DOWN, UPWARDS, convinces, is_telling, stacked_cells, start_of
from .survey import Survey, longest_first
from .transcriber import Transcriber
from .vertical import is_vertical

_FIRST_VOTERS, _VOTERS = 2, 12
_SURE = 0.93
# Among many votes, one for the less bad of two readings counts too, so that poor print can be turned.
_MANY, _FAIR = 6, 0.6


def quarter_turns(
    regions: Sequence[Region], survey: Survey, transcriber: Transcriber, threads: Threads
) -> int:
    """The clockwise quarter turns that set the page upright: none, unless most of its text says otherwise."""
    found = [region for region in regions if not region.tentative]
    tall = [region for region in found if region.height > 1.8 * region.width]
    wide = [region for region in found if region.width > 1.8 * region.height]
    is_sideways = _length(tall) > max(2 * _length(wide), _length(found) / 3)
    sure = sum(reading.quality > _SURE and is_telling(reading) for reading in survey.values())
    if not is_sideways and 2 * sure > len(survey):
        return 0
    reader = LineReader(transcriber)
    long = [region for region in found if region.length > 3.5 * region.thickness]
    if len(found) >= _VOTERS and _length(long) < _length(found) / 4 and found[0].view.is_on_paper:
        return _by_cells(found, reader, threads)
    return _by_lines(
        *((tall, (DOWNWARDS, UPWARDS)) if is_sideways else (wide, (0, UPSIDE_DOWN))), reader, threads
    )


def _by_lines(lines: Sequence[Region], ways: tuple[int, int], reader: LineReader, threads: Threads) -> int:
    voters = longest_first(lines)[:: max(1, len(lines) * 2 // (3 * _VOTERS))][:_VOTERS]
    vote = partial(_vote, ways=ways, reader=reader, bar=_FAIR if len(voters) >= _MANY else GOOD)
    votes = threads.map(vote, voters[:_FIRST_VOTERS])
    if any(way != 0 for way in votes):
        votes += threads.map(vote, voters[_FIRST_VOTERS:])
    cast = [way for way in votes if way is not None]
    winner = max((0, *ways), key=cast.count)
    return winner if 3 * cast.count(winner) > max(2 * len(cast), len(votes) - 1) else 0


def _by_cells(cells: Sequence[Region], reader: LineReader, threads: Threads) -> int:
    """A short cell can read well the wrong way up, but a table is upright whichever way nearly all of it does."""
    sample = cells[:: max(1, len(cells) // (2 * _VOTERS))][: 2 * _VOTERS]

    def share_read(turns: int) -> float:
        readings = threads.map(lambda cell: reader.quick(cell, turned(cell.corners, turns)), sample)
        return sum(reading.quality**8 for reading in readings) / len(sample)

    shares = [share_read(0)]
    if shares[0] < 0.75:
        shares += map(share_read, (UPWARDS, UPSIDE_DOWN, DOWNWARDS))
    best = max(shares)
    return shares.index(best) if best > max(0.6, shares[0] + 0.2) else 0


def _length(regions: Sequence[Region]) -> float:
    return sum(region.length for region in regions)


def _vote(line: Region, ways: tuple[int, int], reader: LineReader, bar: float) -> int | None:
    sample = start_of(line)
    first = reader.quick(sample, turned(sample.corners, ways[0]))
    if ways[0] == 0 and first.quality > _SURE:
        return 0
    if ways[0] == DOWNWARDS and (is_vertical(first, reader) or stacked_cells(sample, reader)):
        return 0
    second = reader.quick(sample, turned(sample.corners, ways[1]))
    return ways[0] if convinces(first, second, bar) else ways[1] if convinces(second, first, bar) else None
