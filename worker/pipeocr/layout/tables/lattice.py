"""The lines that divide a table into cells."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Corners
from pipeocr.values.upright import Values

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

    @property
    def shape(self) -> Place:
        return len(self.ys) - 1, len(self.xs) - 1

    def drift(self, points: Values) -> Values:
        """How far the lean has moved each point."""
        offsets = points - self.pivot
        return np.asarray((self.lean[0] + self.lean[1] * offsets) * offsets[..., ::-1])

    def extents(self) -> NDArray[np.intp]:
        """How many rows and columns each cell spans: as many as it covers in a whole rectangle."""
        extents = np.ones((*self.shape, 2), np.intp)
        for first in set(self.spans.values()):
            (row, column), rows, columns = first, 1, 1
            while self.spans.get((row, column + columns)) == first:
                columns += 1
            while all(self.spans.get((row + rows, column + step)) == first for step in range(columns)):
                rows += 1
            extents[first] = rows, columns
        return extents

    def corners(self, extents: NDArray[np.intp]) -> Corners:
        """Of the whole table, and then of each cell."""
        points = np.stack(np.meshgrid(self.xs, self.ys), axis=-1)
        points += self.drift(points)
        starts = np.array([(0, 0), *np.ndindex(self.shape)])
        (top, left), (bottom, right) = starts.T, (starts + np.vstack([self.shape, extents.reshape(-1, 2)])).T
        return np.stack(
            [points[top, left], points[top, right], points[bottom, right], points[bottom, left]], 1
        )
