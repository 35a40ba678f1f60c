"""Tables whose columns are parted by rules."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..boxes import bands, rows, strips
from ..frame import Values
from ..wording import is_wordy
from .grid import Grid
from .lattice import Entry, Lattice, Place, Words
from .records import divide
from .strokes import Strokes

# More lines of prose than this in the average cell make it a boxed page of columns.
CELL_LINES = 5


def ruled_lattices(strokes: Strokes, words: Words, size: float) -> Iterator[Lattice]:
    across, down = _by_label(strokes.across), _by_label(strokes.down)
    grids = [(across[label], down[label]) for label in across if label in down]
    # The smallest first: a table inside a frame keeps its own words.
    for level, upright in sorted(grids, key=lambda grid: np.ptp(grid[0][:, :2]) * np.ptp(grid[1][:, :2])):
        if min(np.ptp(level[:, :2]), np.ptp(upright[:, :2])) > 2.5 * size:
            grid = Grid(level, upright, size)
            if len(grid.lattice.xs) > 2 and len(grid.lattice.ys) > 1 and _fit_to_text(grid, words):
                yield grid.lattice


def _by_label(strokes: Values) -> dict[float, Values]:
    strokes = strokes[np.argsort(strokes[:, 4], kind="stable")]
    labels, starts = np.unique(strokes[:, 4], return_index=True)
    return dict(zip(labels.tolist(), np.split(strokes, starts[1:]), strict=False))


def _fit_to_text(grid: Grid, words: Words) -> bool:
    """Add what the text shows and the rules do not. False if it shows that this is no table."""
    lattice, spans = grid.lattice, grid.spans()
    entries = words.entries(lattice)
    cells = _cells(entries, spans)
    height, width = len(lattice.ys) - 1, len(lattice.xs) - 1
    blank_form = sum(row == 0 for row, _ in cells) >= width - 1 and len(spans) < height * width / 5
    sparse = 4 * len(cells) < height * width - len(spans) and not blank_form
    prose = len(entries) > CELL_LINES * len(cells) and sum(is_wordy(e.text) for e in entries) > 0.7 * len(
        entries
    )
    if (
        sparse
        or prose
        or len({entry.place[1] for entry in entries}) < 2
        or _hides_columns(list(cells.values()))
    ):
        return False

    # One ruled band may hold many rows, as the body of an invoice does.
    tall = {first for (row, _), first in spans.items() if row != first[0]}
    by_band: list[list[Entry]] = [[] for _ in range(height)]
    for entry in entries:
        if spans.get(entry.place, entry.place) not in tall:
            by_band[entry.place[0]].append(entry)
    cuts = divide([rows(band) if band else [] for band in by_band], np.diff(lattice.xs).tolist())
    if cuts:
        lattice.ys = np.sort(np.r_[lattice.ys, cuts])
        spans, entries = grid.spans(cuts), words.entries(lattice)
        cells = _cells(entries, spans)

    apart = {first for first, held in cells.items() if len(held) > 1 and _are_apart(held)}
    lattice.spans = {place: first for place, first in spans.items() if first not in apart}
    return len(lattice.ys) > 2 and len({entry.place for entry in entries}) > 1


def _cells(entries: list[Entry], spans: dict[Place, Place]) -> dict[Place, list[Entry]]:
    cells: dict[Place, list[Entry]] = {}
    for entry in entries:
        cells.setdefault(spans.get(entry.place, entry.place), []).append(entry)
    return cells


def _hides_columns(cells: list[list[Entry]]) -> bool:
    """Whether a ruled column holds columns of its own, on most of its lines: then alignment tells more."""
    lines: Counter[int] = Counter()
    divided: Counter[int] = Counter()
    for cell in cells:
        for row in rows(cell):
            column = row[0].place[1]
            lines[column] += 1
            divided[column] += any(
                a.place == b.place and b.left - a.right > a.size and min(len(a.text), len(b.text)) > 1
                for a, b in pairwise(row)
            )
    return any(count >= max(3, 0.7 * lines[column]) for column, count in divided.items())


def _are_apart(entries: list[Entry]) -> bool:
    """Whether texts with no wall between them are still cells, as in a shaded header."""
    places = {entry.place for entry in entries}
    if len({row for row, _ in places}) > 1:
        lines = bands(entries)
        spaced = all(b[0].top - a[0].bottom > 0.8 * a[0].size for a, b in pairwise(lines))
        return spaced and len(lines) == len({row for row, _ in places}) > 2
    groups = strips(entries)
    spaced = all(b[0].left - max(e.right for e in a) > 0.8 * b[0].size for a, b in pairwise(groups))
    return spaced and len(groups) == len(places) > 1
