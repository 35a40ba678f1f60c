"""Tables whose columns are parted by rules."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeocr.values.text import BROAD_GAP
from pipeocr.values.upright import Values
from pipeocr.values.wording import CAPTION, is_wordy

from ..boxes import rows, strips
from .grid import Grid
from .lattice import Entry, Lattice
from .lookalikes import is_lookalike
from .records import row_cuts
from .strokes import Strokes
from .words import Words


def ruled_lattices(strokes: Strokes, words: Words, size: float) -> Iterator[Lattice]:
    across, down = _by_label(strokes.across), _by_label(strokes.down)
    for level, upright in ((across[label], down[label]) for label in across if label in down):
        if min(np.ptp(level[:, :2]), np.ptp(upright[:, :2])) > 2 * size:
            grid = Grid(level, upright, size)
            if len(grid.xs) > 2 and len(grid.ys) > 1:
                words.pour(grid)
                grid.drop_idle_walls()
                _drop_notes(grid)
                if not is_lookalike(grid, ruled=True) and min(_divided(grid).shape) > 1:
                    yield grid


def _by_label(strokes: Values) -> dict[float, Values]:
    strokes = strokes[np.argsort(strokes[:, 4], kind="stable")]
    labels, starts = np.unique(strokes[:, 4], return_index=True)
    return dict(zip(labels.tolist(), np.split(strokes, starts[1:]), strict=False))


def _drop_notes(grid: Grid) -> None:
    """A caption or a paragraph that lies right across the first or last rows is no part of the table."""
    (height, width), cells = grid.shape, grid.cells()

    def is_note(row: int) -> bool:
        first = grid.spans.get((row, 0), (row, 0))
        if first not in cells or grid.spans.get((row, width - 1)) != first:
            return False
        texts = [" ".join(entry.text for entry in line) for line in rows(cells[first])]
        return sum(map(is_wordy, texts)) > 1 or bool(CAPTION.match(texts[0]))

    if body := [row for row in range(height) if not is_note(row)]:
        grid.cut_to(grid.xs, grid.ys[body[0] : body[-1] + 2])
        grid.find_spans()


def _divided(grid: Grid) -> Grid:
    """Add what the text shows and the rules do not. One ruled band may hold many rows, as an invoice's does."""
    bands: list[list[Entry]] = [[] for _ in grid.ys[1:]]
    for entry in grid.entries:
        bands[grid.place(entry)[0]].append(entry)
    lines = [[{grid.place(it)[1]: it for it in line} for line in rows(band)] for band in bands if band]
    grid.find_spans(row_cuts(lines))
    apart = {first for first, held in grid.cells().items() if len(held) > 1 and _are_apart(held, grid)}
    grid.spans = {place: first for place, first in grid.spans.items() if first not in apart}
    return grid


def _are_apart(entries: list[Entry], grid: Grid) -> bool:
    """Whether texts with no wall between them are still cells, as in a shaded header."""
    groups = strips(entries)
    spaced = all(b[0].left - max(e.right for e in a) > BROAD_GAP * b[0].size for a, b in pairwise(groups))
    return spaced and len(groups) == len(set(map(grid.place, entries))) > 1
