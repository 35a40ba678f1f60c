"""Charts, their legends, equations and boxes of prose line up or are ruled as tables are."""

import re
from collections import Counter

import numpy as np

from pipeocr.values.text import FEW, MOST, SOME
from pipeocr.values.wording import is_figure

from ..gutters import FEWEST_LINES
from .lattice import Cells, Lattice

# Text covers less than this share of a chart, and of few tables.
SPARSE = 0.1
TICK = re.compile(r"[$€£]?([0-9]+(?:\.[0-9]+)?)%?")
OPERATOR = re.compile("^[=∑Σ∏∫]$|^= | =$")


def is_lookalike(lattice: Lattice, *, ruled: bool) -> bool:
    cells = lattice.cells()
    is_legend = sum(cell[0].text.startswith("☐") for cell in cells.values()) > MOST * len(cells)
    drawing = is_legend or _is_drawing(lattice, cells, ruled)
    return drawing or _has_axis(cells) or _is_equation(cells) or _is_boxed_prose(cells)


def _is_drawing(lattice: Lattice, cells: Cells, ruled: bool) -> bool:
    """Whether there is little text and cells are empty, or else no row of headings and few cells."""
    height, width = lattice.shape
    covered = {*cells, *(place for place, first in lattice.spans.items() if first in cells)}
    text = (
        sum(entry.width * entry.size for entry in lattice.entries) / np.ptp(lattice.xs) / np.ptp(lattice.ys)
    )
    sparse = bool(text < SPARSE) and len(covered) < (1 - SPARSE) * height * width
    heads = [cell for (row, _), cell in cells.items() if row == 0 and not is_figure(cell[0].text)]
    if len(heads) > 1 and all((0, column) in covered for column in range(1, width)):
        return sparse and not ruled  # A blank form has only its headings and its rules.
    paired = sum(count > 1 for count in Counter(row for row, _ in cells).values())
    return sparse or paired < min(2, height) or len(cells) < FEW * height * width


def _has_axis(cells: Cells) -> bool:
    """Whether the first column counts down to nought in even steps, under no heading."""
    texts = [entry.text for (_, column), cell in sorted(cells.items()) if column == 0 for entry in cell]
    ticks = [float(found[1]) for text in texts if (found := TICK.fullmatch(text.replace(",", "")))]
    even = len(ticks) > FEWEST_LINES and np.allclose(ticks, np.linspace(ticks[0], 0, len(ticks)))
    return even and ticks[0] > 0 and len(ticks) == len(texts)


def _is_equation(cells: Cells) -> bool:
    """Whether the gaps between cells are those round the signs of a formula."""
    rows = {row for (row, _), cell in cells.items() if any(OPERATOR.search(entry.text) for entry in cell)}
    return len(rows) >= SOME * len({row for row, _ in cells})


def _is_boxed_prose(cells: Cells) -> bool:
    """Whether most of the text is in one row of boxes that each hold a paragraph."""
    deep = Counter(row for (row, _), cell in cells.items() if len(cell) >= FEWEST_LINES)
    lines = Counter(row for (row, _), cell in cells.items() for _ in cell)
    return any(count > 1 and lines[row] > MOST * lines.total() for row, count in deep.items())
