"""Finds tables: first those that rules divide into columns, then those that are only aligned."""

from statistics import median_high

from pipeocr_protocol import Table

from ..blocks import Draft
from ..pieces import Piece
from ..regions import Region
from ..upright import UprightPage
from .aligned import aligned_lattices
from .lattice import Words
from .ruled import ruled_lattices
from .strokes import strokes_of


def tables_of(
    lines: list[list[Piece]], regions: list[Region], drafts: list[Draft], page: UprightPage
) -> tuple[Table, ...]:
    """The page's tables, in reading order."""
    words = Words(lines, page)
    size = median_high(piece.size for line in lines for piece in line)
    strokes = strokes_of(page, words.boxes, size)
    found = [words.fill(lattice) for lattice in ruled_lattices(strokes, words, size)]
    turns: dict[int, int] = {}
    for region in regions:
        runs = [run for band in region for passage in band.passages for run in passage.runs]
        for run in runs:
            for piece in run.pieces:
                turns[words.number(piece)] = len(turns)
        free = [run for run in runs if words.free[words.number(run.pieces[0])]]
        found += [words.fill(lattice) for lattice in aligned_lattices(free, strokes)]
    found.sort(key=lambda table: min((turns[word] for word in table[1] if word in turns), default=0))
    return tuple(table for table, held in found if held)
