"""Divides lines that have no rules between their columns into cells."""

from itertools import pairwise

import numpy as np

from pipeocr.values.text import FEW, MOST, OVERHANG, extent
from pipeocr.values.wording import is_figure

from ..gutters import CELL_LINES
from .columns import Columns, TableLine
from .lattice import Lattice, Place
from .records import between, row_cuts
from .strokes import Strokes
from .words import Entry


def lattice_of(lines: list[TableLine], strokes: Strokes) -> Lattice:
    left, top, right, bottom = extent(lines)
    ruled = [
        at
        for at, (a, b) in enumerate(pairwise(lines), 1)
        if strokes.rule_between(left, a.middle, right, b.middle)
    ]
    # The lines of headings end at the first rule, if it is near the top.
    depth = ruled[0] if ruled and ruled[0] < min(CELL_LINES, len(lines) / 2 + 1) else 0
    columns = Columns(lines)
    if len(lines[0].cells) <= MOST * len(columns) == MOST * len(body := Columns(lines[max(depth - 1, 1) :])):
        columns = body
    entries = [_entries(line, columns) for line in lines]
    for at in range(max(depth, len(lines) > 2)):
        _spread_headings(lines[at], entries[at], lines[at + 1].middle, columns, strokes)
    levels = [at for at in range(1, depth) if _spanning(entries[at - 1]) - _spanning(entries[at])]
    bands = [entries[start:stop] for start, stop in pairwise([0, *ruled, len(lines)])]
    cuts = [between(entries[at - 1], entries[at]) for at in levels + ruled]
    cuts += [cut for band in bands[bool(depth) :] for cut in row_cuts(band, len(bands))]
    margin = OVERHANG * lines[0].size
    xs = [(a + b) / 2 for a, b in zip(columns.rights, columns.lefts[1:], strict=False)]
    lattice = Lattice(
        np.array([left - margin, *xs, right + margin]),
        np.array([top - margin, *sorted(cuts), bottom + margin]),
    )
    _add_spans(lattice, entries, depth)
    return lattice


def _entries(line: TableLine, columns: Columns) -> list[Entry]:
    entries = []
    for cell in line.cells:
        first, stop = columns.under(cell)
        first = min(first, len(columns) - 1)
        # Two figures that the detector has joined are not one spanning cell.
        span = 1 if is_figure(cell.text) else max(stop - first, 1)
        entries.append(Entry(*extent([cell]), cell.size, cell.text, (0, first), span=span))
    return entries


def _spanning(line: list[Entry]) -> set[tuple[int, int]]:
    return {(entry.place[1], entry.span) for entry in line if entry.span > 1}


def _spread_headings(
    line: TableLine, entries: list[Entry], below: float, columns: Columns, strokes: Strokes
) -> None:
    """A heading spans the columns that its own rule does, or else those on which it is centred."""
    free, sparse = 1, len(entries) <= MOST * len(columns)
    limits = [entry.place[1] for entry in entries[1:]] + [len(columns)]
    for cell, entry, limit in zip(line.cells, entries, limits, strict=True):
        column = entry.place[1]
        flush = min(abs(cell.left - columns.lefts[column]), abs(cell.right - columns.rights[column]))
        first, stop = columns.under(strokes.under(cell, below))
        if not free <= first <= column < stop <= limit:
            loose = sparse and (
                entry.span > 1 or flush > OVERHANG * cell.em or len(entries) < FEW * len(columns)
            )
            # Among other headings, one that is not centred is two that the detector has joined.
            own = column, column + (entry.span if len(entries) == 1 else 1)
            first, stop = (loose and columns.headed_by(cell, free, limit)) or own
        entry.place, entry.span, free = (0, first), stop - first, stop


def _add_spans(lattice: Lattice, entries: list[list[Entry]], depth: int) -> None:
    """A heading that is wrapped beside two levels of others is one cell too."""
    single: set[Place] = set()
    for at, line in enumerate(entries):
        for entry in line:
            row, first = int(np.searchsorted(lattice.ys, entry.middle)) - 1, entry.place[1]
            lattice.spans.update({(row, first + step): (row, first) for step in range(1, entry.span)})
            if at < depth and entry.span == 1:
                single.add((row, first))
    for row, column in sorted(single):
        if (above := (row - 1, column)) in single and lattice.spans.get((row - 1, column + 1)) != above:
            lattice.spans[row, column] = lattice.spans.get(above, above)
