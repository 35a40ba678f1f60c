"""Follows a line that is not straight, such as one that curls into the spine of a book."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Box, Corners, Floats, turned

# A straight line fills more of its rectangle than this.
_FILLED = 0.72
# A shorter line, in its own heights, owes its shape more to its letters than to the page.
_SHORTEST = 8
# Enough for a page that curls at one end, and too few to follow single letters.
_DEGREE = 4
_STATIONS = 17
# A ragged edge makes the rectangle up to this many times as high as the line.
_RAGGED = 1.6


class Curve(NamedTuple):
    """The core of a line, in the detector's pixels."""

    # The rectangle that it would have if it were straight, and how far it is from that, in pixels.
    corners: Corners
    shifts: Floats | None
    # The detector's mean value along it.
    heat: float


def is_loose(contour: NDArray[Any], width: float, height: float) -> bool:
    """Whether a long line leaves enough of its rectangle empty that it may be curved."""
    filled = _FILLED * (width - 1) * (height - 1)  # any edge may be a pixel ragged
    return 0 < cv2.contourArea(contour) < min(filled, max(width, height) ** 2 / _SHORTEST)


def curve_of(contour: NDArray[Any], corners: Corners, heat: NDArray[Any]) -> Curve:
    """The line that this contour holds, in the rectangle around it.

    One that strays by less than half of its height is straight, with a ragged edge.
    """
    is_tall = np.linalg.norm(corners[3] - corners[0]) > np.linalg.norm(corners[1] - corners[0])
    start, end, _, below = turned(corners, -1) if is_tall else corners
    length, thickness = np.linalg.norm(end - start), np.linalg.norm(below - start)
    box = Box.around(contour, 1).within(*heat.shape[::-1])
    inside = np.zeros((box.height, box.width), np.uint8)
    cv2.drawContours(inside, [contour], 0, (1,), cv2.FILLED, offset=(-box.left, -box.top))
    weights = box.of(heat)[inside > 0].astype(np.float64)
    down = (below - start) / thickness
    points = np.argwhere(inside)[:, ::-1] + box[:2] - start
    along, across = points @ (end - start) / length**2, points @ down
    # With `full`, a shape too small to settle the fit raises no warning.
    middle = np.poly1d(np.polyfit(along, across, _DEGREE, w=weights, full=True)[0])
    # An even band of height h has a deviation of h over the root of 12.
    half = float(np.sqrt(3 * np.average((across - middle(along)) ** 2, weights=weights)))
    shifts = middle(np.linspace(0, 1, _STATIONS))
    if np.ptp(shifts) < half and thickness < _RAGGED * 2 * half:
        return Curve(corners, None, float(weights.mean()))
    straight = np.array([start, end, end, start]) + np.outer([-half, -half, half, half], down)
    return Curve(turned(straight, 1) if is_tall else straight, shifts, float(weights.mean()))
