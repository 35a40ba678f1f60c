"""The columns that rows of cells fall into, whether they are set flush left, flush right or centred."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pipeocr.values.wording import CURRENCY

from ..boxes import TextBox
from ..pieces import Piece


class Columns:
    def __init__(self, rows: Sequence[Sequence[Piece]]) -> None:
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
            # A heading is more often over all its columns than over some of them.
            (miss - 0.1 * (b - a), a, b)
            for a in range(max(first, start - 4), min(start + 1, len(self)))
            for b in range(max(end, a + 2), min(stop, end + 4) + 1)
            if (miss := abs((self.lefts[a] + self.rights[b - 1]) / 2 - heading.centre) / heading.em) < 1.2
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
            apart = not both[index] and (min(filled[index], filled[index + 1]) <= 2 or gap < rows[0][0].em)
            if apart or bridged[index] > both[index] or 0 < filled[index] == signs[index]:
                choices.append((gap, index))
        return min(choices)[1] if choices else None
