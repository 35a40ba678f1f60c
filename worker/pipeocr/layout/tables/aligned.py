"""Tables whose columns are parted by white alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

import numpy as np

from pipeocr.values.wording import CAPTION, FIELD, MARKER, SENTENCE_END, is_figure, is_wordy

from ..boxes import TextBox, extent, rows
from ..pieces import BROAD_GAP, Piece
from ..runs import Run
from .columns import Columns
from .lattice import Entry, Lattice, Place
from .records import divide
from .strokes import Strokes

# A wrapped cell, or a heading within a table, puts at most this many lone lines between two rows.
LONE_LINES = 5
# The rows on each side of a break that are compared, to see whether one table goes on.
SAMPLE = 12


class TableLine(TextBox):
    def __init__(self, runs: list[Run]) -> None:
        left, top, right, bottom = extent(runs)
        super().__init__(left, top, right, bottom, median_high(run.size for run in runs))
        self.cells = [cell for run in runs for cell in _cells(run)]
        self.divided = len(runs) > 1
        self.has_figure = any(is_figure(cell.text) for cell in self.cells)


def _cells(run: Run) -> list[Piece]:
    """The pieces of a run, less any break at which there is no more than a space."""
    cells = run.pieces[:1]
    for piece in run.pieces[1:]:
        if piece.left - cells[-1].right > BROAD_GAP * min(piece.em, cells[-1].em):
            cells.append(piece)
        else:
            cells[-1] = replace(cells[-1], right=piece.right, text=f"{cells[-1].text} {piece.text}")
    return cells


def aligned_lattices(runs: list[Run], strokes: Strokes) -> Iterator[Lattice]:
    """The tables among the lines of one column of the page."""
    lines = [TableLine(row) for row in rows(runs)] if len(runs) >= 4 else []
    floor = 0
    for start, stop in _stretches(lines):
        start = max(start, floor)
        columns = _columns(lines[start:stop])
        if not _is_table(lines[start:stop], columns):
            continue
        while start > floor and _belongs(lines[start - 1], lines[start:stop], columns, strokes):
            start -= 1
        while stop < len(lines) and _belongs(lines[stop], lines[start:stop], columns, strokes):
            stop += 1
        lattice = _lattice(lines[start:stop], _columns(lines[start:stop]), strokes)
        if lattice:
            floor = stop
            yield lattice


def _columns(lines: list[TableLine]) -> Columns:
    return Columns([line.cells for line in lines])


def _stretches(lines: list[TableLine]) -> list[tuple[int, int]]:
    """Stretches that begin and end with a divided row, and keep the same columns throughout."""
    members = {index for index, line in enumerate(lines) if line.divided}
    for index, (a, b) in enumerate(pairwise(lines)):
        # A cell that is centred beside two wrapped lines is level with neither.
        if b.top < a.bottom and (a.right < b.left or b.right < a.left):
            members.update((index, index + 1))
    parts = [(index, index + 1) for index in sorted(members)]
    for goes_on in (_follows_closely, _resumes):
        joined: list[tuple[int, int]] = []
        for start, stop in parts:
            if joined and goes_on(lines, *joined[-1], start, stop):
                start = joined.pop()[0]
            joined.append((start, stop))
        parts = joined
    return parts


def _follows_closely(lines: list[TableLine], first: int, last: int, start: int, stop: int) -> bool:
    """Whether only the lines of wrapped cells lie between the rows before `last` and the one at `start`."""
    if start - last > LONE_LINES or any(_is_spaced(lines, index) for index in range(last, start + 1)):
        return False
    if start == last:
        return True
    columns = _columns(lines[max(first, last - 3) : last] + lines[start:stop])
    return not any(
        columns.spanned_by(line) or CAPTION.match(line.cells[0].text) for line in lines[last:start]
    )


def _is_spaced(lines: list[TableLine], index: int) -> bool:
    """Whether there is clearly more white above this line than between those near it."""
    line = lines[index]
    if line.top - lines[index - 1].bottom < 1.1 * line.size:
        return False
    first = max(index - 6, 0)
    gaps = [b.top - a.bottom for a, b in pairwise(lines[first : index + 6])]
    gap = gaps.pop(index - 1 - first)
    # One other may be as wide: a caption has white on both sides.
    return bool(gaps) and gap > sorted(gaps)[-2:][0] + 0.6 * line.size


def _resumes(lines: list[TableLine], first: int, last: int, start: int, stop: int) -> bool:
    """Whether the rows from `start`, after a blank line or a heading, keep the columns before `last`."""
    upper, lower = lines[max(first, last - SAMPLE) : last], lines[start:stop][:SAMPLE]
    if start - last > LONE_LINES or any(CAPTION.match(line.cells[0].text) for line in lines[last:start]):
        return False
    if any(b.top - a.bottom > 4.5 * b.size for a, b in pairwise(lines[last - 1 : start + 1])):
        return False
    old, new, joint = _columns(upper), _columns(lower), _columns(upper + lower)
    headed = not lower[0].has_figure and any(line.has_figure for line in lower) and upper[-1].has_figure
    if sum(map(joint.spanned_by, lines[last:start])) > 1 or (headed and len(lower[0].cells) >= len(new) - 1):
        return False
    astride = sum(joint.spanned_by(cell) for line in upper + lower for cell in line.cells)
    astride -= sum(old.spanned_by(cell) for line in upper for cell in line.cells)
    fits = astride <= 1 and len(joint) == max(len(old), len(new))
    return fits and (len(old) == len(new) or min(len(upper), len(lower)) < 3)


def _is_table(lines: list[TableLine], columns: Columns) -> bool:
    divided = [line for line in lines if line.divided]
    cells = [cell for line in divided for cell in line.cells]
    if len(columns) < 2 or len(divided) < 2 or (len(cells) < 6 and not divided[-1].has_figure):
        return False
    if len(columns) == 2 and all(MARKER.fullmatch(line.cells[0].text) for line in divided):
        return False
    spanning = sum(map(columns.spanned_by, cells))
    prose = sum(is_wordy(cell.text) and not cell.text[0].isupper() for cell in cells)
    # The fewer the rows, the fuller they must be: formulas and fractions line up by chance.
    enough = len(columns) * max(1.7, 0.3 * len(divided))
    return spanning < 0.25 * len(cells) and prose < 0.7 * len(cells) and len(cells) >= enough


def _belongs(line: TableLine, table: list[TableLine], columns: Columns, strokes: Strokes) -> bool:
    """Whether a lone line just above or below is part of the table: a spanning heading or a wrapped cell."""
    cell, is_above = line.cells[0], line.middle < table[0].middle
    gap = table[0].top - line.bottom if is_above else line.top - table[-1].bottom
    left, right = columns.lefts[0], columns.rights[-1]
    usual = max((b.top - a.bottom for a, b in pairwise(table[:SAMPLE])), default=0)
    if line.divided or gap > usual + 0.5 * line.size or CAPTION.match(cell.text):
        return False
    if line.left < left - cell.em or line.right > right + 4 * cell.em:
        return False
    upper, lower = (line, table[0]) if is_above else (table[-1], line)
    ruled_off = strokes.rule_between(left, upper.middle, right, lower.middle)
    beyond = (
        (line.top - usual - line.size, line.middle)
        if is_above
        else (line.middle, line.bottom + usual + line.size)
    )
    enclosed = strokes.rule_between(left, beyond[0], right, beyond[1])
    first, stop = columns.under(cell)
    if ruled_off:
        return enclosed and (first > 0 or stop == 1)
    if is_above:
        is_title = abs(2 * cell.centre - left - right) < 2 * cell.em or not columns.headed_by(
            cell, 1, len(columns)
        )
        return gap < 0.2 * line.size or (first > 0 and (enclosed or not is_title))
    is_note = FIELD.match(cell.text) or SENTENCE_END.search(cell.text) or not cell.text[0].isalnum()
    return stop - first == 1 and (first > 0 or enclosed or (gap < usual + 0.25 * line.size and not is_note))


def _lattice(lines: list[TableLine], columns: Columns, strokes: Strokes) -> Lattice | None:
    left, top, right, bottom = extent(lines)
    two_levels = len(lines) > 2 and len(lines[0].cells) <= 0.7 * len(columns)
    if two_levels and len(body := _columns(lines[1:])) == len(columns):
        columns = body
    entries = [_entries(line, columns) for line in lines]
    if two_levels:
        _centre_headings(lines[0], entries[0], columns)
    bands, cuts = [[entries[0]]], []
    for (a, b), line in zip(pairwise(lines), entries[1:], strict=True):
        if strokes.rule_between(left, a.middle, right, b.middle):
            bands.append([])
            cuts.append((a.bottom + b.top) / 2)
        bands[-1].append(line)
    cuts += divide(bands, [b - a for a, b in zip(columns.lefts, columns.rights, strict=True)], gridded=False)
    if not cuts or len(columns) < 2:
        return None
    margin = 0.3 * lines[0].size
    xs = [(a + b) / 2 for a, b in zip(columns.rights, columns.lefts[1:], strict=False)]
    ys = np.array([top - margin, *sorted(cuts), bottom + margin])
    spans: dict[Place, Place] = {}
    for entry in (entry for line in entries for entry in line if entry.span > 1):
        row, first = int(np.searchsorted(ys, entry.middle)) - 1, entry.place[1]
        spans.update({(row, column): (row, first) for column in range(first + 1, first + entry.span)})
    return Lattice(np.array([left - margin, *xs, right + margin]), ys, spans)


def _entries(line: TableLine, columns: Columns) -> list[Entry]:
    entries = []
    for cell in line.cells:
        first, stop = columns.under(cell)
        first = min(first, len(columns) - 1)
        # Two figures that the detector has joined are not one spanning cell.
        span = 1 if is_figure(cell.text) else max(stop - first, 1)
        entries.append(
            Entry(cell.left, cell.top, cell.right, cell.bottom, cell.size, cell.text, (0, first), span=span)
        )
    return entries


def _centre_headings(line: TableLine, entries: list[Entry], columns: Columns) -> None:
    """A short heading spans all the columns on which it is centred, though it may lie over only one."""
    free = 1
    limits = [entry.place[1] for entry in entries[1:]] + [len(columns)]
    for cell, entry, limit in zip(line.cells, entries, limits, strict=True):
        column = entry.place[1]
        flush = (
            min(abs(cell.left - columns.lefts[column]), abs(cell.right - columns.rights[column]))
            < 0.2 * cell.em
        )
        if (entry.span > 1 or not flush) and (span := columns.headed_by(cell, free, limit)):
            entry.place, entry.span = (0, span[0]), span[1] - span[0]
        free = entry.place[1] + entry.span
