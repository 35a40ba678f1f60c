"""The lines that divide a table into cells, and the text between them."""

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from pipeocr.values.text import Text, TextBox
from pipeocr.values.upright import Values
from pipeocr_protocol import Line, Word


@dataclass(slots=True, eq=False)
class Entry(Text):
    """The words of one line within one cell."""

    words: list[Word | Line]


Place = tuple[int, int]
Cells = dict[Place, list[Entry]]


@dataclass
class Lattice:
    xs: list[float]
    ys: list[float]
    entries: list[Entry] = field(default_factory=list)
    # The cells that a spanning one covers, each with the row and column where the span begins.
    spans: dict[Place, Place] = field(default_factory=dict)
    # In a photograph the rules lean: about `pivot`, verticals by a + b * x and horizontals by a + b * y.
    pivot: Values = field(default_factory=lambda: np.zeros(2))
    lean: Values = field(default_factory=lambda: np.zeros((2, 2)))

    @property
    def shape(self) -> Place:
        return len(self.ys) - 1, len(self.xs) - 1

    def drift(self, points: Values) -> Values:
        """How far the lean has moved each point."""
        offsets = points - self.pivot
        return np.asarray((self.lean[0] + self.lean[1] * offsets) * offsets[..., ::-1])

    def place(self, box: TextBox) -> Place:
        return bisect_left(self.ys, box.middle) - 1, bisect_left(self.xs, box.centre) - 1

    def cells(self) -> Cells:
        """Those that are filled."""
        cells: Cells = {}
        for entry in self.entries:
            place = self.place(entry)
            cells.setdefault(self.spans.get(place, place), []).append(entry)
        return cells

    def cut_to(self, xs: list[float], ys: list[float]) -> None:
        """Take other lines, and let go of the text outside them."""
        self.xs, self.ys = xs, ys
        self.entries = [
            it for it in self.entries if xs[0] < it.centre < xs[-1] and ys[0] < it.middle < ys[-1]
        ]
