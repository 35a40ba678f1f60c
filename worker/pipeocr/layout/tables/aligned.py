"""Tables whose columns are parted by white alone."""

from collections.abc import Iterator
from itertools import pairwise

from pipeocr.values.text import MOST, OVERHANG, Run, extent
from pipeocr.values.wording import CAPTION, FIELD, MARKER, SENTENCE_END, is_wordy

from ..boxes import rows
from ..gutters import CELL_LINES, LEADING
from .columns import Columns, TableLine
from .lattice import Lattice
from .lookalikes import is_lookalike
from .records import between, heading_lines, row_cuts
from .strokes import Strokes
from .words import Words

# The lines on each side of a break that are compared, to see whether one table goes on.
SAMPLE = 12
# In sizes: more white than this ends any table.
WIDEST_BREAK = 4.5


def aligned_lattices(runs: list[Run], strokes: Strokes, words: Words) -> Iterator[Lattice]:
    """The tables among the lines of one column of the page."""
    lines = [TableLine(row) for row in rows(runs)] if runs else []
    floor = 0
    for start, stop in _stretches(lines):
        start = max(start, floor)
        columns = Columns(lines[start:stop])
        if not _is_table(lines[start:stop], columns):
            continue
        while start > floor and _belongs(lines[start - 1], lines[start:stop], columns, strokes):
            start -= 1
        while stop < len(lines) and _belongs(lines[stop], lines[start:stop], columns, strokes):
            stop += 1
        lattice, floor = _lattice(lines[start:stop], strokes), stop
        words.pour(lattice)
        if min(lattice.shape) > 1 and not is_lookalike(lattice, ruled=False):
            yield lattice


def _stretches(lines: list[TableLine]) -> list[tuple[int, int]]:
    """Stretches that begin and end with a divided line, and keep the same columns throughout."""
    parts = [(index, index + 1) for index, line in enumerate(lines) if line.divided]
    for goes_on in (_follows_closely, _resumes):
        joined: list[tuple[int, int]] = []
        for start, stop in parts:
            if joined and start - joined[-1][1] < CELL_LINES and goes_on(lines, *joined[-1], start, stop):
                start = joined.pop()[0]
            joined.append((start, stop))
        parts = joined
    return parts


def _follows_closely(lines: list[TableLine], first: int, last: int, start: int, stop: int) -> bool:
    """Whether only the lines of wrapped cells lie between the rows before `last` and the one at `start`."""
    if any(_is_spaced(lines, index) for index in range(last, start + 1)):
        return False
    near = lines[max(first, last - CELL_LINES) : last] + lines[start:stop]
    return start == last or not any(map(Columns(near).spanned_by, lines[last:start]))


def _is_spaced(lines: list[TableLine], index: int) -> bool:
    """Whether there is clearly more white above this line than between those near it."""
    line, first = lines[index], max(index - CELL_LINES, 0)
    gaps = [b.top - a.bottom for a, b in pairwise(lines[first : index + CELL_LINES])]
    gap = gaps.pop(index - 1 - first)
    # One other may be as wide: a caption has white on both sides.
    return bool(gaps) and gap > max(sorted(gaps)[-2:][0] + LEADING * line.size, line.size)


def _resumes(lines: list[TableLine], first: int, last: int, start: int, stop: int) -> bool:
    """Whether the rows from `start`, after a blank line or a subheading, keep the columns before `last`."""
    upper, lower = lines[max(first, last - SAMPLE) : last], lines[start:stop][:SAMPLE]
    parted = any(b.top - a.bottom > WIDEST_BREAK * b.size for a, b in pairwise(lines[last - 1 : start + 1]))
    headed = upper[-1].has_figure and not lower[0].has_figure and any(line.has_figure for line in lower)
    if parted or headed or any(CAPTION.match(line.cells[0].text) for line in lines[last:start]):
        return False
    old, joint = Columns(upper), Columns(upper + lower)
    # A label may be long, so only the cells after it must keep to their columns.
    astride = sum(joint.spanned_by(cell) for line in upper + lower for cell in line.cells[1:])
    astride -= sum(old.spanned_by(cell) for line in upper for cell in line.cells[1:])
    same = len(joint) == max(len(old), len(Columns(lower)))
    return same and astride <= 1 and sum(map(joint.spanned_by, lines[last:start])) <= 1


def _is_table(lines: list[TableLine], columns: Columns) -> bool:
    """Whether two lines or more have cells, and they are neither a list nor lines of prose."""
    divided = [line for line in lines if line.divided]
    cells = [cell for line in divided for cell in line.cells]
    is_list = len(columns) <= 2 and all(MARKER.fullmatch(line.cells[0].text) for line in divided)
    prose = sum(is_wordy(cell.text) and not cell.text[0].isupper() for cell in cells)
    return len(divided) > 1 and not is_list and prose < MOST * len(cells)


def _belongs(line: TableLine, table: list[TableLine], columns: Columns, strokes: Strokes) -> bool:
    """Whether a lone line just above or below is part of the table: a spanning heading or a wrapped cell."""
    cell, is_above = line.cells[0], line.middle < table[0].middle
    upper, lower = (line, table[0]) if is_above else (table[-1], line)
    left, right = columns.lefts[0], columns.rights[-1]
    usual = max(b.top - a.bottom for a, b in pairwise(table[:SAMPLE]))
    if line.divided or lower.top - upper.bottom > usual + line.size / 2 or CAPTION.match(cell.text):
        return False
    reach = line.middle + (usual + 2 * line.size) * (-1 if is_above else 1)
    enclosed = strokes.rule_between(left, min(reach, line.middle), right, max(reach, line.middle))
    first, stop = columns.under(cell)
    if strokes.rule_between(left, upper.middle, right, lower.middle):
        return enclosed and (first > 0 or stop == 1)
    if is_above:
        is_title = abs(2 * cell.centre - left - right) < 2 * cell.em and not enclosed
        return first > 0 and not is_title
    is_note = FIELD.match(cell.text) or SENTENCE_END.search(cell.text) or not cell.text[0].isalnum()
    return (stop - first == 1 or 2 * line.width < right - left) and (first > 0 or not is_note)


def _lattice(lines: list[TableLine], strokes: Strokes) -> Lattice:
    (left, top, right, bottom), columns = extent(lines), Columns(lines)
    steps = enumerate(pairwise(line.middle for line in lines), 1)
    ruled = [at for at, (upper, lower) in steps if strokes.rule_between(left, upper, right, lower)]
    bands = list(pairwise([0, *ruled, len(lines)]))
    depth = max(heading_lines([stop - start for start, stop in bands]), len(lines) > 2)
    spreads = [columns.spread(line.cells, at < depth) for at, line in enumerate(lines)]
    placed = [{first: cell for cell, first, _ in spread} for spread in spreads]
    cuts = [between(placed[at - 1], placed[at]) for at in ruled] + row_cuts([placed[a:b] for a, b in bands])
    margin = OVERHANG * lines[0].size
    xs = [(a + b) / 2 for a, b in zip(columns.rights, columns.lefts[1:], strict=False)]
    lattice = Lattice([left - margin, *xs, right + margin], [top - margin, *sorted(cuts), bottom + margin])
    for cell, first, stop in (it for spread in spreads for it in spread if it[2] - it[1] > 1):
        row, _ = lattice.place(cell)
        lattice.spans.update({(row, column): (row, first) for column in range(first + 1, stop)})
    # A heading that is wrapped beside two levels of others is one cell too.
    single = {
        lattice.place(cell) for spread in spreads[:depth] for cell, first, stop in spread if stop - first == 1
    }
    for row, column in sorted(single):
        if (above := (row - 1, column)) in single:
            lattice.spans[row, column] = lattice.spans.get(above, above)
    return lattice
