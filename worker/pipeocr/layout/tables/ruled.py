"""Tables whose columns are parted by rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pipeocr.values.text import BROAD_GAP, MOST
from pipeocr.values.upright import Values
from pipeocr.values.wording import CAPTION, is_wordy

from ..boxes import rows, strips
from ..gutters import FEWEST_LINES
from .grid import Grid
from .lattice import Lattice, Place
from .lookalikes import is_lookalike
from .records import between, heads, row_cuts
from .strokes import Strokes
from .words import Cells, Entry, Words


def ruled_lattices(strokes: Strokes, words: Words, size: float) -> Iterator[Lattice]:
    across, down = _by_label(strokes.across), _by_label(strokes.down)
    grids = [(across[label], down[label]) for label in across if label in down]
    # The smallest first: a table inside a page keeps its own words.
    for level, upright in sorted(grids, key=lambda grid: np.ptp(grid[0][:, :2]) * np.ptp(grid[1][:, :2])):
        if min(np.ptp(level[:, :2]), np.ptp(upright[:, :2])) > 2 * size:
            grid = Grid(level, upright, size)
            if len(grid.lattice.xs) > 2 and len(grid.lattice.ys) > 1 and _fit_to_text(grid, words):
                yield grid.lattice


def _by_label(strokes: Values) -> dict[float, Values]:
    strokes = strokes[np.argsort(strokes[:, 4], kind="stable")]
    labels, starts = np.unique(strokes[:, 4], return_index=True)
    return dict(zip(labels.tolist(), np.split(strokes, starts[1:]), strict=False))


def _fit_to_text(grid: Grid, words: Words) -> bool:
    """Add what the text shows and the rules do not. False if it shows that the rules do not make the table."""
    lattice = grid.lattice
    grid.drop_idle_walls({entry.place for entry in words.entries(lattice)})
    _drop_notes(lattice, words.entries(lattice), grid.spans())
    spans, entries = grid.spans(), words.entries(lattice)
    cells = _cells(entries, spans)
    if _hides_columns(cells) or is_lookalike(replace(lattice, spans=spans), cells):
        return False

    # One ruled band may hold many rows, as the body of an invoice does.
    tall = {first for (row, _), first in spans.items() if row != first[0]}
    by_band: list[list[Entry]] = [[] for _ in lattice.ys[1:]]
    for entry in entries:
        if spans.get(entry.place, entry.place) not in tall:
            by_band[entry.place[0]].append(entry)
    first, *others = [rows(band) for band in by_band if band] or [[]]
    if others and len(first) <= FEWEST_LINES:
        cuts = [between(a, b) for a, b in pairwise(first) if heads(a, b)]
    else:
        cuts = row_cuts(first, 1 + len(others))
    if cuts := cuts + [cut for band in others for cut in row_cuts(band, 1 + len(others))]:
        lattice.ys = np.sort(np.r_[lattice.ys, cuts])
        spans = grid.spans(cuts)
        cells = _cells(words.entries(lattice), spans)

    apart = {first for first, held in cells.items() if len(held) > 1 and _are_apart(held)}
    lattice.spans = {place: first for place, first in spans.items() if first not in apart}
    return len(lattice.ys) > 2


def _cells(entries: list[Entry], spans: dict[Place, Place]) -> Cells:
    cells: Cells = {}
    for entry in entries:
        cells.setdefault(spans.get(entry.place, entry.place), []).append(entry)
    return cells


def _drop_notes(lattice: Lattice, entries: list[Entry], spans: dict[Place, Place]) -> None:
    """A caption or a paragraph that lies right across the first or last rows is no part of the table."""
    (height, width), cells = lattice.shape, _cells(entries, spans)

    def is_note(row: int) -> bool:
        first = spans.get((row, 0), (row, 0))
        if first not in cells or spans.get((row, width - 1)) != first:
            return False
        texts = [" ".join(entry.text for entry in line) for line in rows(cells[first])]
        return sum(map(is_wordy, texts)) > 1 or bool(CAPTION.match(texts[0]))

    body = [row for row in range(height) if not is_note(row)]
    if body:
        lattice.ys = lattice.ys[body[0] : body[-1] + 2]


def _hides_columns(cells: Cells) -> bool:
    """Whether a ruled column holds columns of its own, on most of its lines: then alignment tells more."""
    lines: Counter[int] = Counter()
    divided: Counter[int] = Counter()
    for cell in cells.values():
        for row in rows(cell):
            column = row[0].place[1]
            lines[column] += 1
            divided[column] += any(a.place == b.place and b.left - a.right > a.size for a, b in pairwise(row))
    return any(count >= max(2, MOST * lines[column]) for column, count in divided.items())


def _are_apart(entries: list[Entry]) -> bool:
    """Whether texts with no wall between them are still cells, as in a shaded header."""
    places = {entry.place for entry in entries}
    groups = strips(entries)
    spaced = all(b[0].left - max(e.right for e in a) > BROAD_GAP * b[0].size for a, b in pairwise(groups))
    return spaced and len(groups) == len(places) > 1
