"""Cuts the page into regions, in reading order, each of which is read from top to bottom by rows."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import groupby, pairwise
from statistics import median_high

from pipeocr.values.text import LARGER, MOST, WIDEST_PITCH, Direction, Row, bands, extent
from pipeocr.values.upright import UprightPage

from .boxes import above, before, by_left, by_top, level, rows
from .gutters import LEADING, Band, gutters
from .passages import Passage

Region = list[Band]

# A newspaper needs about eight cuts within cuts. The limit keeps the time linear on any page.
DEEPEST_CUT = 16


def regions_of(passages: list[Passage], page: UprightPage) -> Iterator[Region]:
    waiting = [(_banded(part), 0) for part in reversed(_without_margins(passages))]
    while waiting:
        region, depth = waiting.pop()
        if depth < DEEPEST_CUT and (parts := _at_gutters(region, page)):
            waiting += [(part, depth + 1) for part in reversed(parts)]
        elif region:
            yield region


def rows_of(region: Region) -> Iterator[list[Row]]:
    """The region's rows, in stretches. A wrapped cell that would be mixed with others is a stretch alone."""
    for by_rows, group in groupby(region, key=_reads_by_rows):
        for part in [list(group)] if by_rows else [cell for band in group for cell in _cells(band)]:
            yield [row for band in part for row in _band_rows(band.passages)]


def _banded(passages: list[Passage]) -> Region:
    return [Band(band) for band in bands(passages)]


def _band_rows(passages: list[Passage]) -> list[Row]:
    if len(passages) == 1:
        return [[run] for run in passages[0].runs]
    return rows([run for passage in passages for run in passage.runs])


def _without_margins(passages: list[Passage]) -> list[list[Passage]]:
    """Set aside what would tie unrelated rows together: sideways text in the margins, and watermarks."""
    along = [passage for passage in passages if passage.runs[0].direction is Direction.ALONG]
    if len(along) in (0, len(passages)):
        return [passages]
    left, _, right, _ = extent(along)
    usual = median_high(passage.size for passage in along)
    # Slanted lines that stand close together in a row are the headings of a table.
    askew = [passage for passage in passages if passage.runs[0].direction is Direction.ASKEW]
    pairs = [(a, b) for b, a in before(askew).items() if level(a, b) and b.left < a.right + a.size]
    strays = set(askew).difference(*pairs)
    opening, body, closing = [], [], []
    for passage in sorted(passages, key=by_top):
        tall = passage.bottom - passage.top > WIDEST_PITCH * usual
        if tall and passage.right < left:
            opening.append([passage])
        elif passage in strays or (tall and passage.left > right and not _is_headline(passage, usual)):
            closing.append([passage])
        else:
            body.append(passage)
    return [*opening, body, *closing]


def _at_gutters(region: Region, page: UprightPage) -> list[Region]:
    parts, done = [], 0
    for gutter in gutters(region, page):
        sides = [band.sides(gutter.x) for band in region[gutter.start : gutter.stop]]
        parts.append(region[done : gutter.start])
        left, right = (_banded([passage for pair in sides for passage in pair[side]]) for side in (0, 1))
        parts += _by_side_heads(left, right)
        done = gutter.stop
    return [*parts, region[done:]] if parts else []


def _by_side_heads(left: Region, right: Region) -> list[Region]:
    """Headings in a narrow margin are each read before the text that starts beside them."""
    heads, tops = _openings(left), [band.top for band in _openings(right)]
    beside = [(head, bisect_left(tops, head.top - head.size)) for head in heads]
    cuts = [head.top - head.size for head, at in beside if at < len(tops) and tops[at] < head.top + head.size]
    narrow = 2 * max(band.width for band in left) < max(band.width for band in right)
    sparse = 2 * sum(band.bottom - band.top for band in left) < right[-1].bottom - right[0].top
    if not (narrow and sparse) or 2 * len(cuts) <= max(2, len(heads)):
        return [left, right]
    sections: defaultdict[tuple[int, int], Region] = defaultdict(list)
    for index, side in enumerate((left, right)):
        for band in side:
            sections[bisect_left(cuts, band.top), index].append(band)
    return [sections[key] for key in sorted(sections)]


def _openings(column: Region) -> Region:
    """The bands that have more than the usual white above them."""
    return column[:1] + [b for a, b in pairwise(column) if b.top > a.bottom + LEADING * b.size]


def _reads_by_rows(band: Band) -> bool:
    """Whether the band has at most one column of prose, and all that is beside it sits on its lines."""
    if band.deepest == 1 or len(band.passages) == 1:
        return True
    deep = [passage for passage in band.passages if len(passage.runs) > 1]
    if len(bands(deep)) < len(deep) or any(p.runs[0].direction is not Direction.ALONG for p in band.passages):
        return False
    (left, _, right, _), found = extent(deep), _band_rows(band.passages)
    # A label that is centred on its paragraph is still read before it.
    first = found[0][0].left < band.gaps[1][0]
    return first and all(any(run.left < right and run.right > left for run in row) for row in found)


def _cells(band: Band) -> Iterator[Region]:
    """Each strip that has a paragraph, and the strips between them together."""
    cells: list[list[Passage]] = []
    for deep, group in groupby(band.strips, key=lambda strip: any(len(p.runs) > 1 for p in strip)):
        strips = list(group)
        cells += strips if deep else [[passage for strip in strips for passage in strip]]
    if _is_headline(cells[-1][0], cells[0][0].size):
        cells.insert(0, cells.pop())
    for cell in cells:
        region = _banded(cell)
        yield from [region] if all(map(_reads_by_rows, region)) else _interlocked(cell)


def _is_headline(passage: Passage, body: float) -> bool:
    """A vertical headline stands to the right of its story, and is read before it."""
    return passage.runs[0].pieces[0].line.vertical and passage.size > LARGER * body


def _interlocked(passages: list[Passage]) -> Iterator[Region]:
    """Order stories that interlock: next is always the leftmost passage with nothing unread above it."""
    unread = TopologicalSorter[Passage]()
    for b, seen in above(passages).items():
        # A quotation that straddles a gutter lies only half over each column, and holds up neither.
        shares = [(min(a.right, b.right) - max(a.left, b.left), a) for a in seen]
        unread.add(b, *(a for share, a in shares if share > MOST * min(a.width, b.width)))
    unread.prepare()
    ready: list[Passage] = []
    while unread.is_active():
        for passage in unread.get_ready():
            insort(ready, passage, key=by_left)
        yield [Band([ready[0]])]
        unread.done(ready.pop(0))
