"""What detection hands to recognition: a place where there may be a line of text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from .geometry import Box, Corners, Floats, rectangle, turned
from .outline import Outline
from .view import View, is_paper

# The clockwise quarter turns that set a line upright.
UPRIGHT, UPWARDS, UPSIDE_DOWN, DOWNWARDS = range(4)
# In heights of a line: how far around it to look for paper. A sign in a street is smaller than that.
_SURROUNDINGS = 5
# So many boxes are compared at once with those beside them.
_BAND = 128


class Origin(Enum):
    # The detector found a line here.
    DETECTOR = auto()
    # One of the characters in a column that the detector took for a line.
    CELL = auto()
    # Ink that the detector passed over.
    MARK = auto()
    # Another way to see what was found, or what shows only from far away or at raised contrast.
    GUESS = auto()


@dataclass(frozen=True, eq=False)
class Candidate:
    view: View
    # In the view's pixels, from the corner nearest its top left.
    corners: Corners
    # The detector's mean probability, or 0 where the detector saw nothing.
    score: float
    origin: Origin = Origin.DETECTOR
    # As in an `Outline` that runs to the right or, if it is higher than wide, downwards.
    bend: Floats | None = None
    width: float = field(init=False)
    height: float = field(init=False)

    def __post_init__(self) -> None:
        top_left, top_right, _, bottom_left = self.corners.tolist()
        object.__setattr__(self, "width", math.dist(top_left, top_right))
        object.__setattr__(self, "height", math.dist(top_left, bottom_left))

    @property
    def thickness(self) -> float:
        """The height of the text, whichever way it runs."""
        return min(self.width, self.height)

    @property
    def length(self) -> float:
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def is_tall(self) -> bool:
        """Whether it could be a line that runs up or down. One upright character is seldom so narrow."""
        return self.height > 1.3 * self.width

    @cached_property
    def is_on_paper(self) -> bool:
        """Whether what lies around it is plain, as in a document and not in a photograph."""
        # In a document a little room is enough, as in a tinted cell.
        return self._is_plain_for(_SURROUNDINGS) or (self.view.is_document and self._is_plain_for(1 / 2))

    def _is_plain_for(self, heights: float) -> bool:
        around = Box.around(self.corners, heights * self.thickness).within(*self.view.size)
        return around.area > 0 and is_paper(around.of(self.view.pixels))

    @cached_property
    def sections(self) -> NDArray[np.float32]:
        """Parallelograms that together are its shape."""
        if self.bend is None:
            return self.corners[None].astype(np.float32)
        return self.outline(DOWNWARDS * (self.height > self.width)).sections().astype(np.float32)

    @cached_property
    def box(self) -> Box:
        return Box.around(self.sections)

    def outline(self, turns: int = UPRIGHT) -> Outline:
        """Its shape, if its text needs this many clockwise quarter turns to stand upright."""
        corners = turned(self.corners, turns) if turns else self.corners
        from_its_own = (turns - DOWNWARDS * (self.height > self.width)) % 4
        if self.bend is None or from_its_own % 2:
            return Outline(corners)
        return Outline(corners, -self.bend[::-1] if from_its_own else self.bend)


def overlaps(candidates: Sequence[Candidate], others: Sequence[Candidate]) -> list[list[tuple[int, float]]]:
    """For each of `candidates`, the index of each of `others` that it overlaps, and the area that they share."""
    found: list[list[tuple[int, float]]] = [[] for _ in candidates]
    for index, at in _boxes_that_meet(_bounds(candidates), _bounds(others)) if candidates and others else ():
        one, other = candidates[index], others[at]
        if one is not other and one.view is other.view and (area := _shared(one, other)):
            found[index].append((at, area))
    return found


def shares_covered(candidates: Sequence[Candidate], others: Sequence[Candidate]) -> list[float]:
    """How much of each of `candidates` lies under `others`."""
    return [
        sum(area for _, area in shared) / candidate.area
        for candidate, shared in zip(candidates, overlaps(candidates, others), strict=True)
    ]


def longest_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.thickness / candidate.length)


def _bounds(candidates: Sequence[Candidate]) -> Floats:
    corners = np.array([it.corners if it.bend is None else rectangle(*it.box) for it in candidates])
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def _boxes_that_meet(ours: Floats, theirs: Floats) -> Iterator[tuple[int, int]]:
    """A band of the page at a time, so that the work grows about as the number of boxes does."""
    order = np.argsort(ours[:, 1])
    for band in np.split(order, range(_BAND, len(order), _BAND)):
        left, top, right, bottom = ours[band].T[..., None]
        near = np.flatnonzero((theirs[:, 1] < bottom.max()) & (theirs[:, 3] > top.min()))
        lefts, tops, rights, bottoms = theirs[near].T
        rows, columns = np.nonzero((left < rights) & (lefts < right) & (top < bottoms) & (tops < bottom))
        yield from zip(band[rows].tolist(), near[columns].tolist(), strict=True)


def _shared(one: Candidate, other: Candidate) -> float:
    return sum(cv2.intersectConvexConvex(*pair)[0] for pair in product(one.sections, other.sections))
