"""Finds the white channels that part columns, and tells them from those between the cells of a table."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import compress, pairwise
from math import inf
from statistics import median_high
from typing import NamedTuple

from pipeocr.values.text import LARGER, TextBox, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import ITEM

from .boxes import by_left, strips
from .passages import Passage
from .rules import are_ruled

# In sizes: the narrowest gutter, the usual white between lines, and how far from a gutter a rule must run.
NARROWEST = 0.4
LEADING = 0.6
RULE_REACH = 8
# Less prose than this does not make a column.
FEWEST_LINES = 3
# A wrapped cell has no more lines than this.
CELL_LINES = 6
# No page has so many channels side by side. The limit keeps the time linear even if one has.
MOST_CHANNELS = 16


class Band(TextBox):
    """Passages that no white line across the page can part, in strips from left to right."""

    def __init__(self, passages: list[Passage]) -> None:
        super().__init__(*extent(passages), min([passage.size for passage in passages]))
        self.passages = passages
        self.strips = strips(passages)
        self.lefts = [strip[0].left for strip in self.strips]
        rights = [max([passage.right for passage in strip]) for strip in self.strips]
        # The white before each strip, and after the last.
        self.gaps = list(zip([-inf, *rights], [*self.lefts, inf], strict=True))
        self.prose = sum([passage.prose for passage in passages])
        self.deepest = max([len(passage.runs) for passage in passages])
        # Whether it looks like one row of a form or a table: shallow cells, not all of them prose.
        self.is_record = (
            len(self.strips) > 1
            and self.deepest <= CELL_LINES
            and all(len(strip) <= 2 for strip in self.strips)
            and not all(strip[-1].prose for strip in self.strips)
        )

    def lies_across(self, x: float) -> bool:
        return self.lefts[0] < x < self.lefts[-1]

    def sides(self, x: float) -> tuple[list[Passage], list[Passage]]:
        return [p for p in self.passages if p.left < x], [p for p in self.passages if p.left >= x]

    def opening(self, left: float, right: float) -> tuple[float, float]:
        """The widest white within this span."""
        gaps = self.gaps[bisect_right(self.lefts, left) : bisect_right(self.lefts, right) + 1]
        return max([(max(left, a), min(right, b)) for a, b in gaps], key=lambda gap: gap[1] - gap[0])


class Gutter(NamedTuple):
    """White from `left` to `right`, down through the bands from `start` to before `stop`."""

    start: int
    stop: int
    left: float
    right: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def gutters(bands: list[Band], page: UprightPage) -> list[Gutter]:
    """The tallest gutters that share no band, from the top down."""
    prose = [passage for band in bands for passage in band.passages if passage.prose]
    if sum(passage.prose for passage in prose) < FEWEST_LINES:
        return []
    body = median_high(run.size for passage in prose for run in passage.runs)
    left, _, right, _ = extent(prose)

    def rank(gutter: Gutter) -> tuple[float, float]:
        # Among equals the most central, so that a page of many columns is halved each time.
        return bands[gutter.start].top - bands[gutter.stop - 1].bottom, abs(2 * gutter.x - left - right)

    channels = _channels(bands, NARROWEST * body)
    stories = [_trimmed(story, bands, body) for it in channels for story in _stories(it, bands, body, page)]
    taken = bytearray(len(bands))
    found = []
    for gutter in sorted(stories, key=rank):
        start, stop = gutter.start, gutter.stop
        if 1 not in taken[start:stop] and _parts_columns(bands[start:stop], gutter.x):
            found.append(gutter)
            taken[start:stop] = b"\1" * (stop - start)
    return sorted(found)


def _channels(bands: list[Band], narrowest: float) -> Iterator[Gutter]:
    """Follow each gap between two strips up and down for as long as it stays open."""
    followed: set[tuple[int, int]] = set()
    budget = MOST_CHANNELS * sum(len(band.passages) for band in bands)
    for seed, band in enumerate(bands):
        for gap, (left, right) in enumerate(band.gaps[1:-1], 1):
            if not band.prose or right - left < narrowest or (seed, gap) in followed:
                continue
            ends = []
            for step in (1, -1):
                index = seed + step
                while 0 <= index < len(bands):
                    start, stop = bands[index].opening(left, right)
                    if stop - start >= narrowest:
                        left, right = start, stop
                        followed.add((index, bisect_right(bands[index].lefts, left)))
                    elif not _is_inset(bands[max(index - 1, 0) : index + 2], bands[index], left, right):
                        break
                    index += step
                ends.append(index)
            yield Gutter(ends[1] + 1, ends[0], left, right)
            budget -= sum([len(other.passages) for other in bands[ends[1] + 1 : ends[0]]])
            if budget < 0:
                return


def _is_inset(near: list[Band], band: Band, left: float, right: float) -> bool:
    """Whether what blocks a channel is a quotation or a caption, round which both columns flow on."""
    blocking = [passage for passage in band.passages if passage.left < right and passage.right > left]
    start, top, stop, bottom = extent(blocking or band.passages)
    # Where there is prose: above, beside or below; and clear to the left, over either half, or to the right.
    around = {
        ((p.bottom > top) + (p.top > bottom), (p.right > start) + (p.left > left) + (p.left > stop))
        for p in (passage for other in near for passage in other.passages if passage.prose > 1)
    }
    return around >= {(0, 1), (0, 2), (1, 0), (1, 3), (2, 1), (2, 2)}


def _stories(channel: Gutter, bands: list[Band], body: float, page: UprightPage) -> Iterator[Gutter]:
    """Break a channel where a rule crosses it, or where both sides start afresh under a headline on one."""
    x, indexes = channel.x, range(channel.start + 1, channel.stop)
    # Prose has no room for a rule in its ordinary leading.
    spaced = [at for at in indexes if bands[at].top - bands[at - 1].bottom > LEADING * body]
    reach = min((channel.right - channel.left) / 2 + body, RULE_REACH * body)
    ruled = are_ruled(page, [(bands[at - 1].bottom, bands[at].top, x, reach) for at in spaced], down=False)
    headed = [at for at in spaced if bands[at].size > LARGER * body and not bands[at].lies_across(x)]
    for start, stop in pairwise(sorted({channel.start, *compress(spaced, ruled), *headed, channel.stop})):
        yield channel._replace(start=start, stop=stop)


def _trimmed(gutter: Gutter, bands: list[Band], body: float) -> Gutter:
    """Leave out the header, title and footer that a channel happens to run through."""
    stop = gutter.stop - _outliers(bands[gutter.start : gutter.stop][::-1], gutter, body)
    start = gutter.start + _outliers(bands[gutter.start : stop], gutter, body)
    return gutter._replace(start=start, stop=stop)


def _outliers(bands: list[Band], gutter: Gutter, body: float) -> int:
    """How many bands at this end stand apart, up to the widest gap before the columns begin."""
    gaps = [max(inner.top - band.bottom, band.top - inner.bottom) for band, inner in pairwise(bands)]
    usual = median_high(gaps) if len(gaps) > CELL_LINES else 0
    count, widest = 0, max(LARGER * body, usual + NARROWEST * body)
    for index, (band, gap) in enumerate(zip(bands, gaps, strict=False)):
        # A line or two of words is a running head or a note only at the very end.
        prose = band.prose and (band.deepest > 2 or index > 1 or (gap < 2 * body and band.size >= body))
        # A heading for each column is flush with the gutter, as a running head is not.
        if prose or any(gutter.x < left < gutter.right + body for left in band.lefts[1:]):
            break
        if gap > widest:
            count, widest = index + 1, gap
    return count


def _parts_columns(bands: list[Band], x: float) -> bool:
    """Weigh the lines that are read down the page against the rows that are read across it.

    Prose on both sides is read down. So is a sidebar or a table that keeps no step with the prose beside it.
    """
    records, out_of_step, prose = 0, 0, (0, 0)
    for band in bands:
        left, right = band.sides(x)
        # An item on the right starts afresh, as on an examination paper, and continues no row.
        if band.is_record and left and right and not ITEM.match(min(right, key=by_left).runs[0].text):
            records += 1
        else:
            prose = prose[0] + sum([p.prose for p in left]), prose[1] + sum([p.prose for p in right])
            out_of_step += min(_depth(left), _depth(right), band.prose) if band.deepest > 1 else 0
    return max(min(prose), out_of_step - 1) > max(1, records / 2)


def _depth(passages: list[Passage]) -> int:
    """The number of lines in the fullest strip."""
    return max((sum([len(passage.runs) for passage in strip]) for strip in strips(passages)), default=0)
