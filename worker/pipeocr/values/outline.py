"""The shape of one line of text, from where it starts."""

import math
from dataclasses import dataclass, field

import numpy as np

from .geometry import Corners, Floats, parts_of


@dataclass(slots=True, eq=False)
class Outline:
    """A parallelogram, which a curved line shifts up and down along its length."""

    corners: Corners
    # How far down it is shifted, in its own heights, at even steps from its start to its end.
    bend: Floats | None = None
    width: float = field(init=False)
    height: float = field(init=False)

    def __post_init__(self) -> None:
        top_left, top_right, _, bottom_left = self.corners.tolist()
        self.width, self.height = math.dist(top_left, top_right), math.dist(top_left, bottom_left)

    @property
    def aspect(self) -> float:
        return self.width / self.height

    def part(self, left: float, top: float, right: float, bottom: float) -> "Outline":
        """The edges are fractions of its sides, and may lie outside it."""
        places = (left, top), (right, top), (right, bottom), (left, bottom)
        # As `parts_of`, which takes five times as long for one shape.
        corners = np.dot(
            [((1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y) for x, y in places], self.corners
        )
        if self.bend is None:
            return Outline(corners)
        return Outline(corners, self._shift(np.linspace(left, right, len(self.bend))) / (bottom - top))

    def sections(self) -> Corners:
        """Parallelograms of equal width that follow it from end to end."""
        if self.bend is None:
            return self.corners[None]
        edges = np.linspace(0, 1, len(self.bend))
        return self._sheared(np.stack([edges[:-1], 0 * edges[1:], edges[1:], 0 * edges[1:] + 1], axis=1))

    def around(self, bounds: Floats) -> Corners:
        """For each left, top, right and bottom, as fractions of its sides: a parallelogram that holds that part."""
        if self.bend is None:
            return parts_of(self.corners, bounds)
        shifts = self._shift(np.linspace(bounds[:, 0], bounds[:, 2], len(self.bend)))
        sag = shifts - np.linspace(shifts[0], shifts[-1], len(shifts))
        grown = bounds.copy()
        grown[:, 1] += sag.min(axis=0)
        grown[:, 3] += sag.max(axis=0)
        return self._sheared(grown)

    def fractions_of(self, shapes: Corners) -> Floats:
        """The left, top, right and bottom of shapes that are turned as it is. Its bend is left out."""
        to_fractions = np.linalg.inv(self.corners[[1, 3]] - self.corners[0])
        return np.asarray((shapes[:, ::2] - self.corners[0]) @ to_fractions).reshape(-1, 4)

    def _sheared(self, bounds: Floats) -> Corners:
        shifts = self._shift(bounds[:, [0, 2, 2, 0]])
        return np.asarray(
            parts_of(self.corners, bounds) + shifts[..., None] * (self.corners[3] - self.corners[0])
        )

    def _shift(self, along: Floats) -> Floats:
        assert self.bend is not None
        return np.asarray(np.interp(along, np.linspace(0, 1, len(self.bend)), self.bend))
