"""The rows, columns and spanning cells that a set of touching strokes draws."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from pipeocr.values.text import FEW, MOST, SOME
from pipeocr.values.upright import Values

from .lattice import Lattice, Place

# The share of a wall that shows it is there. The rest may be faint, or hidden by a word close to it.
PART = 0.55


class Grid(Lattice):
    def __init__(self, across: Values, down: Values, size: float) -> None:
        pivot = np.array([across[:, :2].mean(), down[:, :2].mean()])
        super().__init__([], [], pivot=pivot, lean=np.c_[_lean(down, pivot[0]), _lean(across, pivot[1])])
        self._across, self._down = self._straightened(across, 0), self._straightened(down, 1)
        self._size = size
        self.xs, self.ys = _places(self._down, self._across, size), _places(self._across, self._down, size)

    def drop_idle_walls(self) -> None:
        """A wall along few cells is a speck or the edge of some shading, unless it has text on both sides."""
        self.find_spans()
        filled = self.cells()
        held = {*filled, *(place for place, first in self.spans.items() if first in filled)}
        upright, level = self._walls()
        xs = _not_idle(self.xs, upright, {(b, a) for a, b in held}, self._size)
        self.cut_to(xs, _not_idle(self.ys, level, held, self._size))
        self.find_spans()

    def find_spans(self, cuts: Sequence[float] = ()) -> None:
        """A cell is covered by its neighbour if no wall parts them. Each of the cuts becomes a rule."""
        self.ys, self.spans = sorted([*self.ys, *cuts]), {}
        upright, level = self._walls()
        level[np.isin(self.ys, cuts)] = 1
        for row, column in np.argwhere((upright[:-1].T <= PART) | (level[:-1] <= SOME)).tolist():
            if column and upright[column, row] <= PART:
                self.spans[row, column] = self.spans.get((row, column - 1), (row, column - 1))
            elif row and level[row, column] <= SOME:
                self.spans[row, column] = self.spans.get((row - 1, column), (row - 1, column))

    def _walls(self) -> tuple[Values, Values]:
        xs, ys = np.array(self.xs), np.array(self.ys)
        return _covered(self._down, xs, ys, self._size), _covered(self._across, ys, xs, self._size)

    def _straightened(self, strokes: Values, along: int) -> Values:
        middles = np.column_stack([strokes[:, :2].mean(axis=1), strokes[:, 2]])[:, :: 1 - 2 * along]
        moved = strokes[:, :3] - self.drift(middles)[:, [along, along, 1 - along]]
        return np.asarray(moved[np.argsort(moved[:, 2], kind="stable")])


def _not_idle(places: list[float], walls: Values, held: set[Place], size: float) -> list[float]:
    """`held` has the filled cells, each as the number of the place before it and of its stretch of wall."""
    walled, used = walls > MOST, {index for index, _ in held}
    keep = walled.mean(axis=1) > FEW
    for index, along in np.argwhere(walled & ~keep[:, None]).tolist():
        keep[index] |= (index - 1, along) in held and (index, along) in held
    # An open side with nothing in it is where the rules overshoot.
    keep[0], keep[-1] = walled[0].any() or 0 in used, walled[-1].any() or len(places) - 2 in used
    # No cell is thinner than its text: of two such walls, the less complete is a word's edge or a shadow.
    for a, b in pairwise(np.flatnonzero(keep).tolist()):
        keep[min(a, b, key=lambda index: walls[index].sum())] &= places[b] - places[a] > size
    return list(compress(places, keep)) if keep.sum() > 1 else places


def _lean(strokes: Values, pivot: float) -> Values:
    """The slope of the strokes as a + b * place, in which the long ones count most."""
    weights = (strokes[:, 1] - strokes[:, 0]) ** 2
    terms = np.column_stack([np.ones(len(strokes)), strokes[:, 2] - pivot])
    return np.asarray(np.linalg.lstsq(terms * weights[:, None], strokes[:, 3] * weights)[0], np.float64)


def _places(strokes: Values, crossing: Values, size: float) -> list[float]:
    """Where the rules lie. A double rule is one, and an open side lies where the crossing rules end."""
    firsts = np.flatnonzero(np.diff(strokes[:, 2], prepend=-np.inf) > MOST * size)
    lengths = strokes[:, 1] - strokes[:, 0]
    places = (np.add.reduceat(strokes[:, 2] * lengths, firsts) / np.add.reduceat(lengths, firsts)).tolist()
    ends = float(crossing[:, 0].min()), float(crossing[:, 1].max())
    return sorted(places + [side for side in ends if not places[0] - size <= side <= places[-1] + size])


def _covered(strokes: Values, places: Values, marks: Values, size: float) -> Values:
    """For each place, the share that strokes cover of each stretch from one mark to the next."""
    covered = np.zeros((len(places), len(marks) - 1))
    nearest = np.searchsorted((places[1:] + places[:-1]) / 2, strokes[:, 2])
    near = np.abs(places[nearest] - strokes[:, 2]) < MOST * size
    np.add.at(covered, nearest[near], np.diff(marks.clip(strokes[near, :1], strokes[near, 1:2])))
    return np.asarray(covered / np.diff(marks))
