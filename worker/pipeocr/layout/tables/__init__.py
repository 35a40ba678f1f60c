"""Finds tables: those that rules divide into columns, and those that are only aligned."""

from collections.abc import Iterator
from math import inf, prod
from statistics import median_high

from pipeocr.structure.blocks import Draft
from pipeocr.values.text import Piece
from pipeocr.values.upright import UprightPage
from pipeocr_protocol import Table

from ..regions import Region
from .aligned import aligned_lattices
from .cells import table_of
from .lattice import Lattice
from .records import NEARLY
from .ruled import ruled_lattices
from .strokes import strokes_of
from .words import Words


def tables_of(
    lines: list[list[Piece]], regions: list[Region], drafts: list[Draft], page: UprightPage
) -> tuple[Table, ...]:
    """The page's tables, in reading order. The blocks that lie in them, and no others, get the role."""
    words = Words(lines, page)
    size = median_high(piece.size for line in lines for piece in line)
    strokes = strokes_of(page, words.boxes, size)
    code = {run for draft in drafts if draft.role == "code" for row in draft.rows for run in row}
    aligned: list[Lattice] = []
    for region in regions:
        runs = [run for band in region for p in band.passages for run in p.runs if run not in code]
        aligned += aligned_lattices(runs, strokes, words)
    # The smallest first: a table inside a frame keeps its own words.
    grids = sorted(ruled_lattices(strokes, words, size), key=lambda grid: len(grid.entries))
    found: list[Lattice] = []
    taken: set[int] = set()
    for lattice in [*_better(aligned, grids), *grids]:
        free = [entry for entry in lattice.entries if taken.isdisjoint(map(id, entry.words))]
        if 2 * len(free) > len(lattice.entries):
            lattice.entries = free
            taken.update(id(word) for entry in free for word in entry.words)
            found.append(lattice)

    turns: dict[int, int] = {}
    for draft in drafts:
        firsts = [id(run.pieces[0].own_words[0]) for row in draft.rows for run in row]
        turns.update(dict.fromkeys(firsts, len(turns)))
        if 2 * len(taken.intersection(firsts)) > len(firsts):
            draft.role, draft.level = "table", None
        elif draft.role == "table":
            draft.role = "paragraph"
    found.sort(key=lambda lattice: min(turns.get(id(entry.words[0]), inf) for entry in lattice.entries))
    return tuple(table_of(lattice, page) for lattice in found)


def _better(aligned: list[Lattice], grids: list[Lattice]) -> Iterator[Lattice]:
    """Those that have clearly more cells than the grids whose words they share. Shading draws bits of a grid."""
    ruled = {id(entry.words[0]): at for at, grid in reversed([*enumerate(grids)]) for entry in grid.entries}
    sizes = [len(grid.cells()) for grid in grids]
    for lattice in aligned:
        rivals = {ruled[key] for entry in lattice.entries if (key := id(entry.words[0])) in ruled}
        # Weighed by the share that is filled, since a chart beside a grid adds mostly empty cells.
        if NEARLY * len(lattice.cells()) ** 2 / prod(lattice.shape) > sum(sizes[at] for at in rivals):
            yield lattice
