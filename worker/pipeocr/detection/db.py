"""DB post-processing: from the detector's probabilities to the shapes of lines."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.detectors import Detector, Heat
from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box, Corners, Floats
from pipeocr.values.page import Raster
from pipeocr.values.profile import DetectionProfile
from pipeocr_protocol import OcrError

from .curves import curve_of, is_loose

# Short sides, in the detector's pixels, before and after expansion.
_MIN_CORE = 3
_MIN_SIDE = 5


class Shape(NamedTuple):
    """A `Candidate`, still in the detector's pixels."""

    corners: Corners
    score: float
    bend: Floats | None


def heat_of(pixels: Raster, model: Detector, guard: Guard) -> Heat:
    """One run of the model, within the deadline and the budget."""
    guard.checkpoint("detect")
    guard.afford(pixels.shape[0] * pixels.shape[1] * model.bytes_per_pixel, "detect")
    return model(pixels)


def check_regions(count: int, guard: Guard) -> None:
    guard.limits.check("max_regions", count, "detect", "the image has {} regions or more")


def shapes_in(heat: Heat, profile: DetectionProfile, guard: Guard) -> Iterator[Shape]:
    """Each line, grown from the core that the model marks. Only `adaptive` scaling follows curves."""
    certain = 255 if heat.dtype == np.uint8 else 1
    threshold = int(profile.threshold * 255) if certain == 255 else profile.threshold
    mask: NDArray[Any] = (heat > threshold).view(np.uint8)
    if profile.dilate:
        mask = cv2.dilate(mask, np.ones((2, 2), np.uint8))
    is_adaptive = profile.scaling == "adaptive"
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    if profile.max_contours and len(contours) > profile.max_contours:
        subject = "the detector found {} contours"
        raise OcrError.over_limit("detect", "max_contours", profile.max_contours, len(contours), subject)
    for contour in reversed(contours):  # OpenCV lists them from the bottom up
        guard.checkpoint("detect")
        centre, (width, height), angle = cv2.minAreaRect(contour)
        if min(width, height) < _MIN_CORE - is_adaptive:  # which gives the thinnest a closer look
            continue
        if is_adaptive and max(width, height) < 2 * min(width, height):  # the tilt of a round core is chance
            near, far = contour.min(axis=(0, 1)), contour.max(axis=(0, 1))
            centre, (width, height), angle = ((near + far) / 2).tolist(), (far - near).tolist(), 0
        points = cv2.boxPoints((centre, (width, height), angle))
        curve = None
        if is_adaptive and is_loose(contour, width, height):
            curve = curve_of(contour, from_top_left(points), heat)
            centre, (width, height), angle = cv2.minAreaRect(curve.corners.astype(np.float32))
        score = (curve.heat if curve else _mean_inside(heat, points)) / certain
        growth = width * height * profile.unclip / (width + height)  # area * unclip / perimeter, twice
        thickness = min(width, height) + growth
        if score >= profile.min_score and thickness >= _MIN_SIDE:
            corners = from_top_left(cv2.boxPoints((centre, (width + growth, height + growth), angle)))
            bend = None if not curve or curve.shifts is None else curve.shifts / thickness
            yield Shape(corners, score, bend)


def _mean_inside(heat: Heat, points: NDArray[Any]) -> float:
    left, top, right, bottom = Box.around(points)
    box = Box(left, top, right + 1, bottom + 1).within(heat.shape[1], heat.shape[0])
    inside = np.zeros((box.height, box.width), np.uint8)
    cv2.fillPoly(inside, [(points - (box.left, box.top)).astype(np.int32)], (1,))
    return float(cv2.mean(box.of(heat), inside)[0])


def from_top_left(points: NDArray[Any]) -> Corners:
    """Clockwise, so that the first edge is the one that points most nearly to the right."""
    corners = points.tolist()
    edges = [complex(*corners[(at + 1) % 4]) - complex(*corners[at]) for at in range(4)]
    first = max(range(4), key=lambda at: edges[at].real / abs(edges[at]))
    return np.array(corners[first:] + corners[:first])
