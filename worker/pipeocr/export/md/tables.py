"""Pipe tables, which have one row of headings and no cell that spans."""

from collections.abc import Callable, Sequence

from pipeocr_protocol import Line, Table

from ..shapes import Frame, bounds, contains, direction
from .escapes import comment, inline

ROUGH = comment("A rough table, one row a printed line. Read with the option tables to get its cells.")


def table_finder(tables: Sequence[Table]) -> Callable[[Line], int | None]:
    """A function that gives the index of the table that a line lies in."""
    boxes = [bounds(table.quad) for table in tables]

    def table_around(line: Line) -> int | None:
        x, y = bounds(line.quad).centre
        for index, (left, top, right, bottom) in enumerate(boxes):
            if top <= y <= bottom and left <= x <= right and contains(tables[index].quad, (x, y)):
                return index
        return None

    return table_around


def from_cells(table: Table) -> str:
    """Each column is headed by all the headings over it, from the top down."""
    count = max(1, table.header_rows)
    heads: list[list[str]] = [[] for _ in table.rows[0]]
    for row in table.rows[:count]:
        for column, cell in enumerate(row):
            for head in heads[column : column + cell.columns] if cell.text else ():
                head.append(cell.text)
    return _piped([list(map(" ".join, heads)), *([cell.text for cell in row] for row in table.rows[count:])])


def from_rows(rows: Sequence[Sequence[Line]]) -> str:
    """For a result that was read without `tables`: each line goes under the nearest of the fullest row's."""
    frame = Frame.at(direction(rows[0][0]))
    columns = [frame.box(line.quad) for line in max(rows, key=len)]
    grid = []
    for row in rows:
        cells = [""] * len(columns)
        for line in row:
            box = frame.box(line.quad)
            overlaps = [min(box.right, other.right) - max(box.left, other.left) for other in columns]
            cells[overlaps.index(max(overlaps))] += " " + line.text
        grid.append(cells)
    return f"{ROUGH}\n\n{_piped(grid)}"


def _piped(grid: list[list[str]]) -> str:
    rows = [list(map(inline, row)) for row in grid]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
