"""Quadrilaterals as arrays of shape (..., 4, 2), clockwise from the top left of the text as it is read."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from pipeocr_protocol import Quad

Corners = NDArray[np.float64]


def rectangle(left: float, top: float, right: float, bottom: float) -> Corners:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)


def sides(corners: Corners) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The width and the height: for each, the longer of two opposite edges."""
    edges = np.linalg.norm(corners - np.roll(corners, -1, axis=-2), axis=-1)
    return np.maximum(edges[..., 0], edges[..., 2]), np.maximum(edges[..., 1], edges[..., 3])


def turned(corners: Corners, quarter_turns: int) -> Corners:
    """The same shape, for text that needs this many clockwise quarter turns to stand upright."""
    return np.roll(corners, quarter_turns, axis=-2)


def is_convex(corners: NDArray[np.number]) -> NDArray[np.bool_]:
    """Strictly convex, and clockwise on a screen."""
    edges = np.roll(corners, -1, axis=-2) - corners
    following = np.roll(edges, -1, axis=-2)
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
