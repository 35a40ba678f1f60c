"""Pours the words of a page into the cells of its tables."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from pipeocr.values.text import SOME, Direction, Piece, Run, TextBox
from pipeocr.values.upright import UprightPage, word_boxes
from pipeocr.values.wording import unwrapped
from pipeocr_protocol import Cell, Table

from ..boxes import rows
from .header import header_rows
from .lattice import Lattice, Place


@dataclass(slots=True, eq=False)
class Entry(TextBox):
    """The words of one line within one cell."""

    text: str
    place: Place
    direction: Direction = Direction.ALONG
    # How many columns it lies across.
    span: int = 1
    words: tuple[int, ...] = ()


Cells = dict[Place, list[Entry]]


class Words:
    """Every word of the page, by number. Each goes into at most one table."""

    def __init__(self, pieces: list[list[Piece]], page: UprightPage) -> None:
        self._page = page
        lines = [line[0].line for line in pieces]
        firsts = accumulate((len(line.words) or 1 for line in lines), initial=0)
        self._firsts = dict(zip(map(id, lines), firsts, strict=False))
        self._words = [word for line in lines for word in line.words or (line,)]
        self._pieces = [
            piece for line in pieces for piece in sorted(line, key=self.number) for _ in piece.words
        ]
        self.boxes = word_boxes(lines, page)
        self.free = np.ones(len(self.boxes), np.bool_)
        self._centres = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        self._downwards = np.argsort(self._centres[:, 1], kind="stable")
        self._heights = self._centres[self._downwards, 1]

    def number(self, piece: Piece) -> int:
        return self._firsts[id(piece.line)] + piece.words.start

    def is_free(self, run: Run) -> bool:
        return bool(self.free[self.number(run.pieces[0])])

    def entries(self, lattice: Lattice) -> list[Entry]:
        """The free words inside a lattice, with its lean taken out of their boxes."""
        slack = SOME * (lattice.xs[-1] - lattice.xs[0]) * lattice.lean.any()
        first, last = np.searchsorted(self._heights, (lattice.ys[0] - slack, lattice.ys[-1] + slack))
        numbers = np.sort(self._downwards[first:last])
        drift = lattice.drift(self._centres[numbers])
        x, y = (self._centres[numbers] - drift).T
        places = np.column_stack([np.searchsorted(lattice.ys, y), np.searchsorted(lattice.xs, x)]) - 1
        inside = ((places >= 0) & (places < lattice.shape)).all(axis=1) & self.free[numbers]
        boxes = self.boxes[numbers] - np.tile(drift, 2)
        found: dict[tuple[Piece, Place], Entry] = {}
        for number, (left, top, right, bottom), (row, column) in zip(
            numbers[inside].tolist(), boxes[inside].tolist(), places[inside].tolist(), strict=True
        ):
            piece, text = self._pieces[number], self._words[number].text
            place = lattice.spans.get((row, column), (row, column))
            if entry := found.get((piece, place)):
                entry.text += " " + text
                entry.left, entry.right = min(entry.left, left), max(entry.right, right)
                entry.top, entry.bottom = min(entry.top, top), max(entry.bottom, bottom)
            else:
                entry = found[piece, place] = Entry(
                    left, top, right, bottom, piece.size, text, place, piece.direction
                )
            entry.words += (number,)
        return list(found.values())

    def cells(self, lattice: Lattice) -> Cells:
        """Those that are filled."""
        cells: Cells = {}
        for entry in self.entries(lattice):
            cells.setdefault(entry.place, []).append(entry)
        return cells

    def take(self, lattice: Lattice, contents: Cells) -> tuple[Table, list[int]]:
        """The table, and the numbers of its words, which are then no longer free."""
        taken = [number for cell in contents.values() for entry in cell for number in entry.words]
        self.free[taken] = False
        extents = lattice.extents()
        whole, *quads = self._page.quads(lattice.corners(extents))
        cells = []
        for place, quad in zip(np.ndindex(lattice.shape), quads, strict=True):
            entries = contents.get((place[0], place[1]), [])
            words = [self._words[number] for entry in entries for number in entry.words]
            confidence = min((word.confidence for word in words), default=None)
            down, across = extents[place].tolist()
            cells.append(Cell(_text(entries), quad, down, across, confidence))
        width = lattice.shape[1]
        grid = tuple(tuple(cells[start : start + width]) for start in range(0, len(cells), width))
        return Table(whole, grid, header_rows(grid)), taken


def _text(entries: list[Entry]) -> str:
    if len(entries) < 2 or all(entry.direction is Direction.DOWN for entry in entries):
        return unwrapped(
            [entry.text for entry in sorted(entries, key=lambda entry: (-entry.right, entry.top))]
        )
    return unwrapped([" ".join(entry.text for entry in row) for row in rows(entries)])
