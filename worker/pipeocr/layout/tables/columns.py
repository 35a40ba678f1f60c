"""The columns that rows of cells fall into, whether they are set flush left, flush right or centred."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from pipeocr.values.text import BROAD_GAP, LARGER, Direction, Piece, Row, TextBox, extent
from pipeocr.values.wording import CAPTION, CURRENCY, is_figure

# A heading spans at most this many columns on each side of those that it lies over.
REACH = 4
# In ems: how much worse it may be centred for each column more, since it is more often over all than some.
WIDER = 0.1


class TableLine(TextBox):
    """One printed row that may belong to a table. Its cells are its pieces, joined across mere spaces."""

    def __init__(self, runs: Row) -> None:
        super().__init__(*extent(runs), median_high(run.size for run in runs))
        self.cells: list[Piece] = []
        for run in runs:
            first = run.pieces[0]
            if run.direction is Direction.ASKEW:  # A slanted heading leans over its neighbours' columns.
                first = replace(first, left=run.centre, right=run.centre)
            self.cells.append(first)
            for piece in run.pieces[1:]:
                last = self.cells[-1]
                if piece.left - last.right > BROAD_GAP * min(piece.em, last.em):
                    self.cells.append(piece)
                else:
                    self.cells[-1] = replace(last, right=piece.right, text=f"{last.text} {piece.text}")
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

    def headed_by(self, heading: Piece, first: int, stop: int) -> tuple[int, int] | None:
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

        They are one if cells bridge them more often than stand in both, if no row has both (as when a
        heading is flush left over figures flush right), or if the first holds only signs of currency.
        """
        both: Counter[int] = Counter()
        bridged: Counter[int] = Counter()
        filled: Counter[int] = Counter()
        signs: Counter[int] = Counter()
        for row in rows:
            places = [self.under(cell) for cell in row]
            for cell, (first, stop) in zip(row, places, strict=True):
                filled[first] += stop - first == 1
                signs[first] += bool(CURRENCY.fullmatch(cell.text))
                if len(row) > 1:
                    bridged.update(range(first, stop - 1))
            both.update(a[1] - 1 for a, b in pairwise(places) if a[1] == b[0])
        choices = []
        for index in range(len(self) - 1):
            gap = self.lefts[index + 1] - self.rights[index]
            if not both[index] or bridged[index] > both[index] or 0 < filled[index] == signs[index]:
                choices.append((gap, index))
        return min(choices)[1] if choices else None
