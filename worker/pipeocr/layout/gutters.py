"""Finds the white channels that part columns, and tells them from those between the cells of a table."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median_high
from typing import NamedTuple

from pipeocr.values.text import LARGER, MOST, TextBox, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import ITEM

from .boxes import level, strips
from .passages import Passage
from .rules import ruled_across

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
        super().__init__(*extent(passages), passages[0].size)
        self.passages = passages
        self.strips = strips(passages)
        self.lefts = [strip[0].left for strip in self.strips]
        self.rights = [max([passage.right for passage in strip]) for strip in self.strips]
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
        best = (left, left)
        for index in range(bisect_right(self.lefts, left), bisect_right(self.lefts, right) + 1):
            start = max(left, self.rights[index - 1]) if index else left
            stop = min(right, self.lefts[index]) if index < len(self.lefts) else right
            if stop - start > best[1] - best[0]:
                best = (start, stop)
        return best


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

    waiting = [(rank(channel), False, channel) for channel in _channels(bands, NARROWEST * body)]
    heapq.heapify(waiting)
    taken = bytearray(len(bands))
    found = []
    while waiting:
        _, proven, gutter = heapq.heappop(waiting)
        if taken.find(1, gutter.start, gutter.stop) >= 0:
            continue
        if proven:
            found.append(gutter)
            taken[gutter.start : gutter.stop] = b"\1" * (gutter.stop - gutter.start)
        else:
            for story in _stories(gutter, bands, body, page):
                story = _trimmed(story, bands, body)
                if _parts_columns(bands[story.start : story.stop], story.x):
                    heapq.heappush(waiting, (rank(story), True, story))
    return sorted(found)


def _channels(bands: list[Band], narrowest: float) -> Iterator[Gutter]:
    """Follow each gap between two strips up and down for as long as it stays open."""
    followed: set[tuple[int, int]] = set()
    budget = MOST_CHANNELS * sum(len(band.passages) for band in bands)
    for seed, band in enumerate(bands):
        if not band.prose:
            continue
        for gap, (left, right) in enumerate(zip(band.rights, band.lefts[1:], strict=False), 1):
            if right - left < narrowest or (seed, gap) in followed:
                continue
            ends = []
            for step in (1, -1):
                index = seed + step
                while 0 <= index < len(bands):
                    start, stop = bands[index].opening(left, right)
                    if stop - start >= narrowest:
                        left, right = start, stop
                        followed.add((index, bisect_right(bands[index].lefts, left)))
                    elif not _is_inset(bands, index, left, right):
                        break
                    index += step
                ends.append(index)
            yield Gutter(ends[1] + 1, ends[0], left, right)
            budget -= sum([len(other.passages) for other in bands[ends[1] + 1 : ends[0]]])
            if budget < 0:
                return


def _is_inset(bands: list[Band], index: int, left: float, right: float) -> bool:
    """Whether what blocks a channel is a quotation or a caption, round which both columns flow on."""
    band = bands[index]
    blocking = [passage for passage in band.passages if passage.left < right and passage.right > left]
    if band.deepest < FEWEST_LINES or not 0 < len(blocking) <= len(band.passages) - 2:
        return False
    start, top, stop, bottom = extent(blocking)
    # Where there is prose: above, beside or below; and clear to the left, over either half, or to the right.
    around = {
        ((p.bottom > top) + (p.top > bottom), (p.right > start) + (p.left > left) + (p.left > stop))
        for other in bands[max(index - 1, 0) : index + 2]
        for p in other.passages
        if p.prose > 1
    }
    return around >= {(0, 1), (0, 2), (1, 0), (1, 3), (2, 1), (2, 2)}


def _stories(channel: Gutter, bands: list[Band], body: float, page: UprightPage) -> Iterator[Gutter]:
    """Break a channel where a rule crosses it, or where both sides start afresh under a headline."""
    start = channel.start
    reach = min((channel.right - channel.left) / 2 + body, RULE_REACH * body)
    left, right = channel.x - reach, channel.x + reach
    for index in range(channel.start + 1, channel.stop):
        upper, band = bands[index - 1], bands[index]
        # Prose has no room for a rule in its ordinary leading.
        if band.top - upper.bottom > LEADING * body and (
            _opens_story(bands[index : min(index + CELL_LINES, channel.stop)], channel.x, body)
            or ruled_across(page, left, upper.bottom, right, band.top)
        ):
            yield channel._replace(start=start, stop=index)
            start = index
    yield channel._replace(start=start)


def _is_headline(band: Band, body: float) -> bool:
    return all(passage.size > LARGER * body for passage in band.passages)


def _opens_story(bands: list[Band], x: float, body: float) -> bool:
    """Whether a headline on one side is followed by text on both."""
    heads = list(takewhile(lambda band: not band.lies_across(x), bands))
    return len(heads) < len(bands) and any(_is_headline(band, body) for band in heads)


def _trimmed(gutter: Gutter, bands: list[Band], body: float) -> Gutter:
    """Leave out the header, title and footer that a channel happens to run through."""
    start, stop = gutter.start, gutter.stop
    stop -= _outliers(bands[start:stop][::-1], body)
    heads = _outliers(bands[start:stop], body)
    # Headlines on both sides belong to two stories, and stay with them.
    for band in bands[start + heads : stop - 1]:
        if not _is_headline(band, body) or band.lies_across(gutter.x):
            break
        heads += 1
    if heads and _heads_columns(bands[start + heads - 1], bands[start + heads : stop], gutter.x, body):
        heads -= 1
    return gutter._replace(start=start + heads, stop=stop)


def _outliers(bands: list[Band], body: float) -> int:
    """How many bands at this end stand apart from the columns, up to the widest gap before the prose."""
    gaps = [max(inner.top - band.bottom, band.top - inner.bottom) for band, inner in pairwise(bands)]
    count, widest = (
        0,
        max(LARGER * body, median_high(gaps) + NARROWEST * body if len(gaps) > CELL_LINES else 0),
    )
    for index, (band, gap) in enumerate(zip(bands, gaps, strict=False)):
        # A line or two of words is a running head or a note only at the very end.
        if band.prose and (
            band.deepest > 2 or index > 1 or (gap < 2 * body and band.passages[0].size >= body)
        ):
            break
        if gap > widest:
            count, widest = index + 1, gap
    return count


def _heads_columns(band: Band, columns: list[Band], x: float, body: float) -> bool:
    """Whether a band holds a heading for each side, each flush with its column or centred on it."""
    for side, heads in enumerate(band.sides(x)):
        below = [passage for column in columns for passage in column.sides(x)[side]]
        if not heads or not below:
            return False
        (left, _, right, _), (start, _, stop, _) = extent(below), extent(heads)
        if min(abs(start - left), abs(start + stop - left - right) / 2) > 2 * body:
            return False
    return True


def _parts_columns(bands: list[Band], x: float) -> bool:
    """Weigh the lines that are read down the page against the rows that are read across it.

    Prose on both sides is read down. So is a sidebar or a table that keeps no step with the prose beside it,
    and an examination paper, whose short lines seldom face one another, or are numbered on both sides.
    """
    records = out_of_step = 0
    prose, in_records, items = [0, 0], [0, 0], [0, 0]
    for band in bands:
        sides = band.sides(x)
        is_record = band.lies_across(x) and _in_step(band, *sides)
        for index, side in enumerate(sides):
            (in_records if is_record else prose)[index] += sum([passage.prose for passage in side])
            items[index] += any(passage.prose and ITEM.match(passage.runs[0].text) for passage in side)
        records += is_record
        if not is_record and band.deepest > 1:
            out_of_step += min(*map(_depth, sides), band.prose)
    if max(min(prose), out_of_step - 1) > max(1, records / 2):
        return True
    wordy = min(prose[0] + in_records[0], prose[1] + in_records[1]) > FEWEST_LINES
    return wordy and (records < MOST * len(bands) or min(items) >= FEWEST_LINES)


def _in_step(band: Band, left: list[Passage], right: list[Passage]) -> bool:
    """Whether the two sides of a band make a row of a table, or a few such rows."""
    cells, wrapped = sorted((left, right), key=lambda side: any(passage.prose for passage in side))
    lines = [run for passage in wrapped if passage.prose for run in passage.runs]
    shallow = len(lines) <= 2 * CELL_LINES >= len(cells) and not any(cell.prose for cell in cells)
    return band.is_record or (shallow and all(any(level(cell, line) for line in lines) for cell in cells))


def _depth(passages: list[Passage]) -> int:
    """The number of lines in the fullest strip."""
    return max((sum([len(passage.runs) for passage in strip]) for strip in strips(passages)), default=0)
