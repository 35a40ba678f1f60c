"""The lines that divide a table, and the pouring of words into its cells."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.wording import unwrapped
from pipeocr_protocol import Cell, Table

from ..boxes import TextBox, rows
from ..pieces import Direction, Piece, word_boxes
from ..upright import UprightPage, Values

Place = tuple[int, int]


@dataclass
class Lattice:
    xs: Values
    ys: Values
    # The cells that a spanning one covers, each with the row and column where the span begins.
    spans: dict[Place, Place] = field(default_factory=dict)
    # In a photograph the rules lean: about `pivot`, verticals by a + b * x and horizontals by a + b * y.
    pivot: Values = field(default_factory=lambda: np.zeros(2))
    lean: Values = field(default_factory=lambda: np.zeros((2, 2)))

    def drift(self, points: Values) -> Values:
        """How far the lean has moved each point."""
        offsets = points - self.pivot
        return np.asarray((self.lean[0] + self.lean[1] * offsets) * offsets[..., ::-1])


@dataclass(slots=True, eq=False)
class Entry(TextBox):
    """The words of one line within one cell."""

    text: str
    place: Place
    direction: Direction = Direction.ALONG
    # How many columns it lies across.
    span: int = 1


class Words:
    """Every word of the page, by number. Each goes into at most one table."""

    def __init__(self, pieces: list[list[Piece]], page: UprightPage) -> None:
        self._page = page
        lines = [line[0].line for line in pieces]
        firsts = accumulate((len(line.words) or 1 for line in lines), initial=0)
        self._firsts = dict(zip(map(id, lines), firsts, strict=False))
        self._texts = [word.text for line in lines for word in line.words or (line,)]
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

    def entries(self, lattice: Lattice) -> list[Entry]:
        numbers, boxes = self._within(lattice)
        columns = np.searchsorted(lattice.xs[1:-1], (boxes[:, 0] + boxes[:, 2]) / 2).tolist()
        places = zip(
            np.searchsorted(lattice.ys[1:-1], (boxes[:, 1] + boxes[:, 3]) / 2).tolist(), columns, strict=True
        )
        found: dict[tuple[Piece, Place], Entry] = {}
        for number, (left, top, right, bottom), place in zip(
            numbers.tolist(), boxes.tolist(), places, strict=True
        ):
            piece, text, place = self._pieces[number], self._texts[number], lattice.spans.get(place, place)
            if entry := found.get((piece, place)):
                entry.text += " " + text
                entry.left, entry.right = min(entry.left, left), max(entry.right, right)
                entry.top, entry.bottom = min(entry.top, top), max(entry.bottom, bottom)
            else:
                found[piece, place] = Entry(
                    left, top, right, bottom, piece.size, text, place, piece.direction
                )
        return list(found.values())

    def fill(self, lattice: Lattice) -> tuple[Table, list[int]]:
        """The table, and the numbers of the words that it has taken."""
        contents: defaultdict[Place, list[Entry]] = defaultdict(list)
        for entry in self.entries(lattice):
            contents[entry.place].append(entry)
        numbers, _ = self._within(lattice)
        self.free[numbers] = False
        points = np.stack(np.meshgrid(lattice.xs, lattice.ys), axis=-1)
        points += lattice.drift(points)
        corners = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2)
        outline = points[[0, 0, -1, -1], [0, -1, -1, 0]]
        whole, *quads = self._page.quads(np.vstack([[outline], *corners]))
        height, width = corners.shape[:2]
        grid = tuple(
            tuple(
                Cell(_text(contents.get((row, column))), quads[row * width + column])
                for column in range(width)
            )
            for row in range(height)
        )
        return Table(whole, grid), numbers.tolist()

    def _within(self, lattice: Lattice) -> tuple[NDArray[np.intp], Values]:
        """The free words inside a lattice, and their boxes with its lean taken out."""
        slack = 0.2 * (lattice.xs[-1] - lattice.xs[0]) * lattice.lean.any()
        first, last = np.searchsorted(self._heights, (lattice.ys[0] - slack, lattice.ys[-1] + slack))
        numbers = np.sort(self._downwards[first:last])
        drift = lattice.drift(self._centres[numbers])
        x, y = (self._centres[numbers] - drift).T
        inside = (lattice.xs[0] < x) & (x < lattice.xs[-1]) & (lattice.ys[0] < y) & (y < lattice.ys[-1])
        inside &= self.free[numbers]
        return numbers[inside], (self.boxes[numbers] - np.tile(drift, 2))[inside]


def _text(entries: list[Entry] | None) -> str:
    if not entries:
        return ""
    if all(entry.direction is Direction.DOWN for entry in entries):
        return unwrapped(
            [entry.text for entry in sorted(entries, key=lambda entry: (-entry.right, entry.top))]
        )
    return unwrapped([" ".join(entry.text for entry in row) for row in rows(entries)])
