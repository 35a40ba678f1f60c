"""Finds tables: first those that rules divide into columns, then those that are only aligned."""

from collections.abc import Iterator
from statistics import median_high

from pipeocr.structure.blocks import Draft
from pipeocr.values.text import Piece
from pipeocr.values.upright import UprightPage
from pipeocr_protocol import Table

from ..regions import Region
from .aligned import aligned_lattices
from .lattice import Lattice
from .lookalikes import is_lookalike
from .ruled import ruled_lattices
from .strokes import strokes_of
from .words import Cells, Words


def tables_of(
    lines: list[list[Piece]], regions: list[Region], drafts: list[Draft], page: UprightPage
) -> tuple[Table, ...]:
    """The page's tables, in reading order. The blocks that lie in them, and no others, get the role."""
    words = Words(lines, page)
    size = median_high(piece.size for line in lines for piece in line)
    strokes = strokes_of(page, words.boxes, size)
    code = {run for draft in drafts if draft.role == "code" for row in draft.rows for run in row}
    columns = [
        [run for band in region for p in band.passages for run in p.runs if run not in code]
        for region in regions
    ]

    def aligned() -> Iterator[tuple[Lattice, Cells]]:
        for runs in columns:
            for lattice in aligned_lattices([run for run in runs if words.is_free(run)], strokes):
                if not is_lookalike(lattice, cells := words.cells(lattice)):
                    yield lattice, cells

    grids = list(ruled_lattices(strokes, words, size))
    # Shaded cells draw bits of a grid within a table. One that holds under half of its words is such a bit.
    ruled = {number for grid in grids for number in _numbers(words.cells(grid))}
    larger = [
        pair
        for pair in (aligned() if grids else ())
        if 0 < 2 * len(ruled & (own := _numbers(pair[1]))) < len(own)
    ]
    found = [words.take(*pair) for pair in larger]
    found += [words.take(grid, cells) for grid in grids if len(cells := words.cells(grid)) > 1]
    found += [words.take(*pair) for pair in aligned()]

    turns: dict[int, int] = {}
    for draft in drafts:
        runs = [run for row in draft.rows for run in row]
        turns.update((words.number(piece), len(turns)) for run in runs for piece in run.pieces)
        if 2 * sum(map(words.is_free, runs)) < len(runs):
            draft.role, draft.level = "table", None
        elif draft.role == "table":
            draft.role = "paragraph"
    found.sort(key=lambda table: min((turns[word] for word in table[1] if word in turns), default=0))
    return tuple(table for table, _ in found)


def _numbers(cells: Cells) -> set[int]:
    return {number for cell in cells.values() for entry in cell for number in entry.words}
