"""Says which rows of a table are its headings."""

import re
from collections.abc import Sequence

from pipeocr.values.wording import FIELD, is_figure
from pipeocr_protocol import Cell

YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def header_rows(grid: Sequence[Sequence[Cell]]) -> int:
    """The first row, unless it holds amounts or a form's fields, and the rows under any heading that spans."""
    amounts = any(cell.text and is_figure(cell.text) and not YEAR.search(cell.text) for cell in grid[0])
    if (amounts and grid[0][0].text) or FIELD.fullmatch(grid[0][0].text):
        return 0
    count = 1
    for index, row in enumerate(grid):
        if index < count:
            count = max(count, *(index + max(cell.rows, min(cell.columns, 2)) for cell in row))
    return count if count < len(grid) else 1
