"""Cuts the page into regions, in reading order, each of which is read from top to bottom by rows."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from .boxes import Box, above, bands, before, extent, level, middle_value, rows
from .frame import Frame
from .gutters import HEADLINE, Band, gutters
from .passages import Passage
from .pieces import Course
from .runs import Run

Region = list[Band]

# A newspaper needs about eight cuts within cuts. The limit keeps the time linear on any page.
DEEPEST_CUT = 16


def regions_of(passages: list[Passage], frame: Frame) -> Iterator[Region]:
    opening, body, closing = _margins(passages)
    waiting = [(_banded(part), 0) for part in (*closing[::-1], body, *opening[::-1])]
    while waiting:
        region, depth = waiting.pop()
        parts = []
        if depth < DEEPEST_CUT and any(band.prose for band in region):
            parts = _at_gutters(region, frame) or _around_tangles(region)
        if len(parts) > 1:
            waiting += [(part, depth + 1) for part in reversed(parts)]
        elif region:
            yield region


def rows_of(region: Region) -> Iterator[list[list[Run]]]:
    """The region's rows, in stretches. A wrapped cell that would be mixed with others is a stretch alone."""
    for by_rows, group in groupby(region, key=_reads_by_rows):
        if by_rows:
            yield [row for band in group for row in _band_rows(band.passages)]
        else:
            for band in group:
                yield from map(_band_rows, _cells(band))


def _banded(passages: list[Passage]) -> Region:
    return [Band(band) for band in bands(passages)]


def _band_rows(passages: list[Passage]) -> list[list[Run]]:
    if len(passages) == 1:
        return [[run] for run in passages[0].runs]
    return rows([run for passage in passages for run in passage.runs])


def _margins(passages: list[Passage]) -> tuple[list[list[Passage]], list[Passage], list[list[Passage]]]:
    """Set aside what would tie unrelated rows together: sideways text in the margins, and watermarks."""
    along = [passage for passage in passages if passage.runs[0].course is Course.ALONG]
    if len(along) in (0, len(passages)):
        return [], passages, []
    left, _, right, _ = extent(along)
    usual = middle_value(passage.size for passage in along)
    opening, body, closing = [], [], []
    for passage in sorted(passages, key=lambda passage: passage.top):
        course = passage.runs[0].course
        if course is Course.ALONG or passage.bottom - passage.top < 4 * usual:
            body.append(passage)
        elif passage.right < left:
            opening.append([passage])
        elif course is Course.ASKEW or (passage.left > right and not _is_vertical_headline(passage, usual)):
            closing.append([passage])
        else:
            body.append(passage)
    return opening, body, closing


def _at_gutters(region: Region, frame: Frame) -> list[Region]:
    parts, done = [], 0
    for gutter in gutters(region, frame):
        sides = [band.sides(gutter.x) for band in region[gutter.start : gutter.stop]]
        parts.append(region[done : gutter.start])
        parts += [_banded([passage for pair in sides for passage in pair[side]]) for side in (0, 1)]
        done = gutter.stop
    return [*parts, region[done:]] if parts else []


def _around_tangles(region: Region) -> list[Region]:
    """Take apart each band that is neither a row nor plain columns."""
    parts: list[Region] = []
    for plain, group in groupby(region, key=lambda band: band.is_record or _reads_by_rows(band)):
        if plain:
            parts.append(list(group))
        else:
            for band in group:
                parts += map(_banded, _cells(band) if len(band.strips) > 1 else _untangled(band.passages))
    return parts


def _reads_by_rows(band: Band) -> bool:
    """Whether the band has at most one column of prose, and all that is beside it sits on its lines."""
    if band.deepest == 1 or len(band.passages) == 1:
        return True
    deep = [passage for passage in band.passages if len(passage.runs) > 1]
    if len(bands(deep)) < len(deep) or any(passage.runs[0].course is not Course.ALONG for passage in deep):
        return False
    left, _, right, _ = extent(deep)
    lines = sorted((run for passage in deep for run in passage.runs), key=lambda run: run.middle)
    middles = [line.middle for line in lines]
    # A drop capital belongs to the first line, though it is level with another.
    labels = [
        p for p in band.passages if p.right <= left and (len(p.runs[0].text) > 1 or p.top > lines[0].bottom)
    ]
    beside = labels + [passage for passage in band.passages if passage.left >= right]

    def on_a_line(cell: Box) -> bool:
        index = bisect_left(middles, cell.middle)
        return cell.bottom - cell.top < 3 * lines[0].size and any(
            level(cell, line) for line in lines[max(index - 1, 0) : index + 1]
        )

    # A label that is centred on its paragraph is still read before it.
    return all(map(on_a_line, beside)) and (not labels or any(level(label, lines[0]) for label in labels))


def _cells(band: Band) -> list[list[Passage]]:
    """Each strip that has a paragraph, and the strips between them together."""
    cells = []
    for deep, group in groupby(band.strips, key=lambda strip: any(len(p.runs) > 1 for p in strip)):
        strips = list(group)
        cells += strips if deep else [[passage for strip in strips for passage in strip]]
    if _is_vertical_headline(cells[-1][0], cells[0][0].size):
        cells.insert(0, cells.pop())
    return cells


def _is_vertical_headline(passage: Passage, body: float) -> bool:
    """A vertical headline stands to the right of its story, and is read before it."""
    return passage.runs[0].pieces[0].line.vertical and passage.size > HEADLINE * body


def _untangled(passages: list[Passage]) -> list[list[Passage]]:
    """Order stories that interlock: next is always the leftmost passage with nothing unread above it."""
    members = _rows_of_cells(passages)
    blockers: Counter[Box] = Counter()
    blocked: defaultdict[Box, list[Box]] = defaultdict(list)
    for box, seen in above(members).items():
        for other in seen:
            # A quotation that straddles a gutter lies only half over each column, and holds up neither.
            if min(box.right, other.right) - max(box.left, other.left) > 0.6 * min(box.width, other.width):
                blockers[box] += 1
                blocked[other].append(box)
    entries = {box: (box.left, box.top, index, box) for index, box in enumerate(members)}
    ready = sorted(entry for box, entry in entries.items() if not blockers[box])
    parts: list[list[Passage]] = []
    last = None
    while ready:
        box = heapq.heappop(ready)[-1]
        if last is None or blocked[last] != [box] or box.top < last.bottom - box.size:
            parts.append([])
        parts[-1] += members[box]
        last = box
        for other in blocked[box]:
            blockers[other] -= 1
            if not blockers[other]:
                heapq.heappush(ready, entries[other])
    return parts


def _rows_of_cells(passages: list[Passage]) -> dict[Box, list[Passage]]:
    """Every passage under a box: cells that are side by side share one, so that their row stays whole."""
    row_of = {passage: [passage] for passage in passages}
    for b, a in before(passages).items():
        if not a.prose and not b.prose and level(a, b):
            row_of[b] = row_of[a]
            row_of[a].append(b)
    return {Box(*extent(row), first.size): row for first, row in row_of.items() if row[0] is first}
