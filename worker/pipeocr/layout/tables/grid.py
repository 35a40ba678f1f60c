"""The rows, columns and spanning cells that a set of touching strokes draws."""

from collections.abc import Sequence

import numpy as np

from pipeocr.values.text import FEW, MOST, SOME
from pipeocr.values.upright import Values

from .lattice import Lattice, Place

# The share of a wall that shows it is there. The rest may be faint, or hidden by a word close to it.
PART = 0.55


class Grid:
    def __init__(self, across: Values, down: Values, size: float) -> None:
        pivot = np.array([across[:, :2].mean(), down[:, :2].mean()])
        lean = np.column_stack([_lean(down, pivot[0]), _lean(across, pivot[1])])
        self.lattice = lattice = Lattice(np.empty(0), np.empty(0), pivot=pivot, lean=lean)
        across, down = _straightened(across, lattice, 0), _straightened(down, lattice, 1)
        self._across, self._down, self._size = across, down, size
        xs, ys = _places(down, across, size), _places(across, down, size)
        upright, level = _walls(down, xs, ys, size), _walls(across, ys, xs, size)
        lattice.xs, lattice.ys = _in_use(xs, upright, level, size), _in_use(ys, level, upright, size)

    def drop_idle_walls(self, filled: set[Place]) -> None:
        """A wall along few cells is a speck or the edge of some shading, unless it has text on both sides."""
        xs, ys = self.lattice.xs, self.lattice.ys
        spans = self.spans()
        firsts = {spans.get(place, place) for place in filled}
        held = firsts | {place for place, first in spans.items() if first in firsts}
        self.lattice.xs = _not_idle(xs, _walls(self._down, xs, ys, self._size), {(b, a) for a, b in held})
        self.lattice.ys = _not_idle(ys, _walls(self._across, ys, xs, self._size), held)

    def spans(self, cuts: Sequence[float] = ()) -> dict[Place, Place]:
        """A cell is covered by its neighbour if no wall parts them. Each of the cuts counts as a rule."""
        xs, ys = self.lattice.xs, self.lattice.ys
        upright = _walls(self._down, xs, ys, self._size) > PART
        level = _walls(self._across, ys, xs, self._size) > SOME
        level[np.isin(ys, cuts)] = True
        spans: dict[Place, Place] = {}
        for row, column in np.argwhere(~upright[:-1].T | ~level[:-1]).tolist():
            if column and not upright[column, row]:
                spans[row, column] = spans.get((row, column - 1), (row, column - 1))
            elif row and not level[row, column]:
                spans[row, column] = spans.get((row - 1, column), (row - 1, column))
        return spans


def _not_idle(places: Values, walls: Values, held: set[Place]) -> Values:
    """`held` has the filled cells, each as the number of the place before it and of its stretch of wall."""
    walled, used = walls > MOST, {index for index, _ in held}
    keep = walled.mean(axis=1) > FEW
    for index, along in np.argwhere(walled & ~keep[:, None]).tolist():
        keep[index] |= (index - 1, along) in held and (index, along) in held
    # An open side with nothing in it is where the rules overshoot.
    keep[0], keep[-1] = walled[0].any() or 0 in used, walled[-1].any() or len(places) - 2 in used
    return places[keep] if keep.sum() > 1 else places


def _lean(strokes: Values, pivot: float) -> Values:
    """The slope of the strokes as a + b * place, in which the long ones count most."""
    weights = (strokes[:, 1] - strokes[:, 0]) ** 2
    terms = np.column_stack([np.ones(len(strokes)), strokes[:, 2] - pivot])
    terms[:, 1] *= np.count_nonzero(weights > SOME * weights.max()) > 2
    return np.asarray(np.linalg.lstsq(terms * weights[:, None], strokes[:, 3] * weights)[0], np.float64)


def _straightened(strokes: Values, lattice: Lattice, along: int) -> Values:
    middles = np.column_stack([strokes[:, :2].mean(axis=1), strokes[:, 2]])[:, :: 1 - 2 * along]
    moved = strokes[:, :3] - lattice.drift(middles)[:, [along, along, 1 - along]]
    return np.asarray(moved[np.argsort(moved[:, 2], kind="stable")])


def _places(strokes: Values, crossing: Values, size: float) -> Values:
    """Where the rules lie. A double rule is one, and an open side lies where the crossing rules end."""
    firsts = np.flatnonzero(np.diff(strokes[:, 2], prepend=-np.inf) > MOST * size)
    lengths = strokes[:, 1] - strokes[:, 0]
    places = np.add.reduceat(strokes[:, 2] * lengths, firsts) / np.add.reduceat(lengths, firsts)
    start, stop = crossing[:, 0].min(), crossing[:, 1].max()
    sides = [side for side in (start, stop) if not places[0] - size <= side <= places[-1] + size]
    return np.sort(np.r_[places, sides])


def _walls(strokes: Values, places: Values, marks: Values, size: float) -> Values:
    """For each place, the share that strokes cover of each stretch from one mark to the next."""
    covered = np.zeros((len(places), len(marks) - 1))
    nearest = np.searchsorted((places[1:] + places[:-1]) / 2, strokes[:, 2])
    near = np.abs(places[nearest] - strokes[:, 2]) < MOST * size
    np.add.at(covered, nearest[near], np.diff(marks.clip(strokes[near, :1], strokes[near, 1:2])))
    return np.asarray(covered / np.diff(marks))


def _in_use(places: Values, walls: Values, crossing: Values, size: float) -> Values:
    """Strokes that wall no cell, or that no rule reaches, are underlines, handwriting or pictures."""
    reached = np.flatnonzero(crossing.max(axis=0, initial=0) > PART)
    if not len(reached):
        return places[:0]
    first, last = reached[0], reached[-1] + 1
    inner = np.flatnonzero(walls[first + 1 : last].max(axis=1, initial=0) > MOST) + first + 1
    kept = [first]
    for index in (*inner, last):
        # No cell is thinner than its text: of two such walls, the less complete is a word's edge or a shadow.
        if places[index] - places[kept[-1]] > size:
            kept.append(index)
        elif walls[index].mean() > walls[kept[-1]].mean():
            kept[-1] = index
    return places[kept]
