"""What detection hands to recognition."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from .geometry import Corners
from .view import View


@dataclass(frozen=True, eq=False)
class Region:
    """Where one line of text seems to be, in the pixels of a view."""

    view: View
    corners: Corners
    # The detector's mean probability.
    score: float
    # A guess that counts only if it reads well, and that is dropped with no warning if it does not.
    tentative: bool = False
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


def overlaps(regions: Sequence[Region], others: Sequence[Region]) -> Iterator[list[tuple[int, float]]]:
    """For each of `regions`, the index of each of `others` that it overlaps, and the area that they share."""
    theirs = np.array([other.corners for other in others], np.float32).reshape(-1, 4, 2)
    (left, top), (right, bottom) = theirs.min(axis=1).T.copy(), theirs.max(axis=1).T.copy()
    for region in regions:
        ours = region.corners.astype(np.float32)
        low, high = ours.min(axis=0), ours.max(axis=0)
        near = np.flatnonzero(
            (left < high[0]) & (right > low[0]) & (top < high[1]) & (bottom > low[1])
        ).tolist()
        yield [
            (at, cv2.intersectConvexConvex(ours, theirs[at])[0])
            for at in near
            if others[at].view is region.view
        ]


def shares_covered(regions: Sequence[Region], others: Sequence[Region]) -> list[float]:
    """How much of each of `regions` lies under `others`."""
    return [
        sum(area for _, area in shared) / region.area
        for region, shared in zip(regions, overlaps(regions, others), strict=True)
    ]
