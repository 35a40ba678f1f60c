"""The columns that rows of cells fall into, whether they are set flush left, flush right or centred."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from pipeocr.values.text import LARGER, MOST, Direction, Piece, Row, TextBox, extent
from pipeocr.values.wording import CAPTION, CURRENCY, is_figure

# A heading spans at most this many columns on each side of those that it lies over.
REACH = 4
# In ems: how much worse it may be centred for each column more, since it is more often over all than some.
WIDER = 0.1


class TableLine(TextBox):
    """One printed row that may belong to a table. A sign of currency is in the cell of what follows it."""

    def __init__(self, runs: Row) -> None:
        super().__init__(*extent(runs), median_high(run.size for run in runs))
        self.cells: list[Piece] = []
        for piece in (piece for run in runs for piece in run.pieces):
            if self.cells and CURRENCY.fullmatch(self.cells[-1].text):
                sign = self.cells.pop()
                piece = replace(piece, left=sign.left, text=f"{sign.text} {piece.text}")
            elif piece.direction is Direction.ASKEW:  # A slanted heading leans over its neighbours' columns.
                piece = replace(piece, left=piece.centre, right=piece.centre)
            self.cells.append(piece)
        self.divided = len(runs) > 1 and not CAPTION.match(f"{runs[0].text} {runs[1].text}")
        self.has_figure = any(is_figure(cell.text) for cell in self.cells)


class Columns:
    def __init__(self, lines: Sequence[TableLine]) -> None:
        rows = [line.cells for line in lines]
        self.lefts: list[float] = []
        self.rights: list[float] = []
        # The fullest rows go first, since they have no cell that spans.
        for row in sorted(rows, key=len, reverse=True):
            for cell in row:
                first, stop = self.under(cell)
                if stop - first <= 1:
                    self._cover(first, stop, cell.left, cell.right)
        while (index := self._halves(rows)) is not None:
            self._cover(index, index + 2, self.lefts[index], self.rights[index + 1])

    def __len__(self) -> int:
        return len(self.lefts)

    def under(self, cell: TextBox) -> tuple[int, int]:
        """The first column that a cell lies over, and the one after the last."""
        return bisect_left(self.rights, cell.left), bisect_right(self.lefts, cell.right)

    def spanned_by(self, cell: TextBox) -> bool:
        first, stop = self.under(cell)
        return stop - first > 1

    def spread(self, cells: list[Piece], are_headings: bool) -> list[tuple[Piece, int, int]]:
        """Each cell with its first column, and the one after its last."""
        places = [self.under(cell) for cell in cells]
        found, free = [], 1
        for cell, (first, stop), (limit, _) in zip(cells, places, [*places[1:], (len(self), 0)], strict=True):
            centred = are_headings and len(cells) <= MOST * len(self) and self._headed_by(cell, free, limit)
            # Two figures, or two of several headings, that the detector has joined are not one spanning cell.
            joined = is_figure(cell.text) or (are_headings and len(cells) > 1)
            first, free = centred or (first, first + 1 if joined else stop)
            found.append((cell, first, free))
        return found

    def _headed_by(self, heading: Piece, first: int, stop: int) -> tuple[int, int] | None:
        """The two or more columns, among these, on which a heading is best centred, if it is on any."""
        start, end = self.under(heading)
        choices = [
            (miss - WIDER * (b - a), a, b)
            for a in range(max(first, start - REACH), min(start + 1, len(self)))
            for b in range(max(end, a + 2), min(stop, end + REACH) + 1)
            if (miss := abs((self.lefts[a] + self.rights[b - 1]) / 2 - heading.centre) / heading.em) < LARGER
        ]
        return min(choices)[1:] if choices else None

    def _cover(self, first: int, stop: int, left: float, right: float) -> None:
        self.lefts[first:stop] = [min([left, *self.lefts[first:stop]])]
        self.rights[first:stop] = [max([right, *self.rights[first:stop]])]

    def _halves(self, rows: Sequence[Sequence[Piece]]) -> int | None:
        """The first of two neighbours that are one column, if any are.

        They are one unless rows have a cell in both more often than one that bridges them. No row has
        both where a heading is flush left over figures flush right.
        """
        votes: Counter[int] = Counter()
        for row in rows:
            if len(places := [self.under(cell) for cell in row]) > 1:
                votes.update(a[1] - 1 for a, b in pairwise(places) if a[1] == b[0])
                votes.subtract(index for first, stop in places for index in range(first, stop - 1))
        choices = [index for index in range(len(self) - 1) if votes[index] <= 0]
        return min(choices, key=lambda index: self.lefts[index + 1] - self.rights[index], default=None)
