"""Quadrilaterals as arrays of shape (..., 4, 2), clockwise from the top left of the text as it is read."""

import math
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pipeocr_protocol import Quad

Floats = NDArray[np.float64]
Corners = Floats
_Scalar = TypeVar("_Scalar", bound=np.generic)

_NEXT = [1, 2, 3, 0]


class Box(NamedTuple):
    """An upright rectangle of whole pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: NDArray[np.number], margin: float = 0) -> Self:
        xs, ys = points.reshape(-1, 2).T.tolist()
        near = math.floor(min(xs) - margin), math.floor(min(ys) - margin)
        return cls(*near, math.ceil(max(xs) + margin), math.ceil(max(ys) + margin))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    def within(self, width: int, height: int) -> "Box":
        left, top, right, bottom = self
        if 0 <= left <= right <= width and 0 <= top <= bottom <= height:
            return self
        return Box(
            min(max(left, 0), width),
            min(max(top, 0), height),
            min(max(right, 0), width),
            min(max(bottom, 0), height),
        )

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def of(self, image: NDArray[_Scalar]) -> NDArray[_Scalar]:
        return image[self.top : self.bottom, self.left : self.right]


def merged_boxes(boxes: list[Box]) -> list[Box]:
    """Boxes that cover the same ground, and do not overlap."""
    merged: list[Box] = []
    for box in boxes:
        while touching := [other for other in merged if other.overlaps(box)]:
            merged = [other for other in merged if not other.overlaps(box)]
            box = Box.around(np.array([box, *touching]))
        merged.append(box)
    return merged


def rectangle(left: float, top: float, right: float, bottom: float) -> Corners:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)


def sides(corners: Corners) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The width and the height: for each, the longer of two opposite edges."""
    edges = np.linalg.norm(corners - corners[..., _NEXT, :], axis=-1)
    return np.maximum(edges[..., 0], edges[..., 2]), np.maximum(edges[..., 1], edges[..., 3])


def turned(corners: Corners, quarter_turns: int) -> Corners:
    """The same shape, for text that needs this many clockwise quarter turns to stand upright."""
    return np.roll(corners, quarter_turns, axis=-2)


def parts_of(corners: Corners, bounds: NDArray[np.float64]) -> Corners:
    """Shapes inside shapes. `bounds` are left, top, right and bottom, as fractions of each one's sides."""
    across, down = bounds[..., [0, 2, 2, 0], None], bounds[..., [1, 1, 3, 3], None]
    top_left, top_right, bottom_right, bottom_left = (
        corners[..., index : index + 1, :] for index in range(4)
    )
    top = top_left + across * (top_right - top_left)
    bottom = bottom_left + across * (bottom_right - bottom_left)
    return top + down * (bottom - top)


def is_convex(corners: NDArray[np.number]) -> NDArray[np.bool_]:
    """Strictly convex, and clockwise on a screen."""
    edges = corners[..., _NEXT, :] - corners
    following = edges[..., _NEXT, :]
    turns = edges[..., 0] * following[..., 1] - edges[..., 1] * following[..., 0]
    return cast(NDArray[np.bool_], (turns > 0).all(axis=-1))


def to_quads(corners: Corners, width: int, height: int) -> list[Quad]:
    """Many shapes as the protocol has them: whole pixels, inside the image and strictly convex."""
    points = np.clip(np.rint(corners), 0, (width, height)).astype(np.int64).reshape(-1, 4, 2)
    for index in np.flatnonzero(~is_convex(points)):
        points[index] = _enclosing_box(corners.reshape(-1, 4, 2)[index], width, height)
    return [((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in points.reshape(-1, 8).tolist()]


def _enclosing_box(corners: Corners, width: int, height: int) -> Corners:
    """Stands in for a shape that rounding or the image's edge has flattened, and keeps its direction."""
    left, top = np.clip(np.floor(corners.min(axis=0)), 0, (width - 1, height - 1))
    right, bottom = np.clip(np.ceil(corners.max(axis=0)), (left + 1, top + 1), (width, height))
    along_x, along_y = corners[1] - corners[0]
    return turned(rectangle(left, top, right, bottom), -round(np.arctan2(along_y, along_x) / (np.pi / 2)))
