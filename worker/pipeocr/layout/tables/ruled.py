"""Tables whose columns are parted by rules."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeocr.values.wording import is_wordy

from ..boxes import bands, rows, strips
from ..gutters import CELL_LINES
from ..upright import Values
from .grid import Grid
from .lattice import Entry, Lattice, Place, Words
from .records import divide
from .strokes import Strokes

Cells = dict[Place, list[Entry]]


def ruled_lattices(strokes: Strokes, words: Words, size: float) -> Iterator[Lattice]:
    across, down = _by_label(strokes.across), _by_label(strokes.down)
    grids = [(across[label], down[label]) for label in across if label in down]
    # The smallest first: a table inside a page keeps its own words.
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
    lattice = grid.lattice
    grid.drop_idle_columns({entry.place for entry in words.entries(lattice)})
    spans = grid.spans()
    entries = words.entries(lattice)
    cells = _cells(entries, spans)
    tall = {first for (row, _), first in spans.items() if row != first[0]}
    if _is_ornament(lattice, spans, cells) or _is_boxed_prose(cells, tall) or _hides_columns(cells):
        return False

    # One ruled band may hold many rows, as the body of an invoice does.
    by_band: list[list[Entry]] = [[] for _ in lattice.ys[1:]]
    for entry in entries:
        if spans.get(entry.place, entry.place) not in tall:
            by_band[entry.place[0]].append(entry)
    cuts = divide(
        [rows(band) if band else [] for band in by_band], np.diff(lattice.xs).tolist(), gridded=True
    )
    if cuts:
        lattice.ys = np.sort(np.r_[lattice.ys, cuts])
        spans, entries = grid.spans(cuts), words.entries(lattice)
        cells = _cells(entries, spans)

    apart = {first for first, held in cells.items() if len(held) > 1 and _are_apart(held)}
    lattice.spans = {place: first for place, first in spans.items() if first not in apart}
    return len(lattice.ys) > 2 and len({entry.place for entry in entries}) > 1


def _cells(entries: list[Entry], spans: dict[Place, Place]) -> Cells:
    cells: Cells = {}
    for entry in entries:
        cells.setdefault(spans.get(entry.place, entry.place), []).append(entry)
    return cells


def _is_ornament(lattice: Lattice, spans: dict[Place, Place], cells: Cells) -> bool:
    """Whether too little stands side by side between the rules, as in a chart, a logo or a picture."""
    height, width = len(lattice.ys) - 1, len(lattice.xs) - 1
    filled = Counter(row for row, _ in {entry.place for cell in cells.values() for entry in cell})
    if filled[0] >= max(2, width - 1) and len(spans) < height * width / 5:
        return False  # A blank form has only its headings.
    beside = Counter(row for row, _ in cells)
    paired = sum(count > 1 for count in beside.values())
    # The fewer the cells, the fuller and plainer the grid must be.
    room = max(height * width - len(spans), height * width / 2) * (0.25 if len(cells) > 8 else 0.6)
    return paired < min(2, height) or len(cells) < room


def _is_boxed_prose(cells: Cells, tall: set[Place]) -> bool:
    """Whether most of the text is in deep boxes that hold prose, or keep no step with the rows."""
    boxed = sum(
        len(cell)
        for place, cell in cells.items()
        if len(cell) > CELL_LINES and (place in tall or sum(is_wordy(e.text) for e in cell) > 0.7 * len(cell))
    )
    return boxed > 0.5 * sum(map(len, cells.values()))


def _hides_columns(cells: Cells) -> bool:
    """Whether a ruled column holds columns of its own, on most of its lines: then alignment tells more."""
    lines: Counter[int] = Counter()
    divided: Counter[int] = Counter()
    for cell in cells.values():
        for row in rows(cell):
            column = row[0].place[1]
            lines[column] += 1
            divided[column] += any(
                a.place == b.place and b.left - a.right > a.size and min(len(a.text), len(b.text)) > 1
                for a, b in pairwise(row)
            )
    return any(count >= max(2, 0.7 * lines[column]) for column, count in divided.items())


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
