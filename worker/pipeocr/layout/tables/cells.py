"""A filled lattice as the protocol's table: each cell with its text and extent, and which rows are headings."""

import re
from collections.abc import Sequence

import numpy as np

from pipeocr.values.text import Direction
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import FIELD, is_figure, unwrapped
from pipeocr_protocol import Cell, Table

from ..boxes import rows
from .lattice import Entry, Lattice, Place

YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def table_of(lattice: Lattice, page: UprightPage) -> Table:
    (height, width), contents = lattice.shape, lattice.cells()
    places = [(row, column) for row in range(height) for column in range(width)]
    extents = [_extent(place, lattice.spans) for place in places]
    starts = np.array([(0, 0), *places])
    (top, left), (bottom, right) = starts.T, np.add(starts, [lattice.shape, *extents]).T
    xs, ys = np.take(lattice.xs, [left, right, right, left]), np.take(lattice.ys, [top, top, bottom, bottom])
    corners = np.stack([xs.T, ys.T], axis=-1)
    whole, *quads = page.quads(corners + lattice.drift(corners))
    cells = []
    for place, quad, extent in zip(places, quads, extents, strict=True):
        entries = contents.get(place, [])
        confidence = min([word.confidence for entry in entries for word in entry.words], default=None)
        cells.append(Cell(_text(entries), quad, *extent, confidence))
    grid = tuple(tuple(cells[start : start + width]) for start in range(0, len(cells), width))
    return Table(whole, grid, _header_rows(grid))


def _extent(first: Place, spans: dict[Place, Place]) -> tuple[int, int]:
    """How many rows and columns a cell spans: as many as it covers in a whole rectangle."""
    (row, column), down, across = first, 1, 1
    while spans.get((row, column + across)) == first:
        across += 1
    while spans and all(spans.get((row + down, column + step)) == first for step in range(across)):
        down += 1
    return down, across


def _text(entries: list[Entry]) -> str:
    if len(entries) < 2 or all(entry.direction is Direction.DOWN for entry in entries):
        return unwrapped([entry.text for entry in sorted(entries, key=lambda it: (-it.right, it.top))])
    return unwrapped([" ".join(entry.text for entry in row) for row in rows(entries)])


def _header_rows(grid: Sequence[Sequence[Cell]]) -> int:
    """The first row, unless it holds amounts or a form's fields, and the rows under any heading that spans."""
    amounts = any(cell.text and is_figure(cell.text) and not YEAR.search(cell.text) for cell in grid[0])
    if (amounts and grid[0][0].text) or FIELD.fullmatch(grid[0][0].text):
        return 0
    count = 1
    for index, row in enumerate(grid):
        if index < count:
            count = max(count, *(index + max(cell.rows, min(cell.columns, 2)) for cell in row))
    return count if count < len(grid) else 1
