"""Detection in one pass at a capped size, as PaddleOCR and RapidOCR do it."""

import cv2
import numpy as np

from pipeocr.inference.detectors import Detector
from pipeocr.runtime.guard import Guard
from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Corners, rectangle, to_quads
from pipeocr.values.page import Raster
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.view import View

from .db import heat_of, shapes_in
from .tiles import STRIDE


def detect_once(
    view: View, model: Detector, profile: DetectionProfile, guard: Guard
) -> tuple[list[Candidate], list[tuple[Corners, float]]]:
    resized, scales = fit(view.pixels, profile)
    found = list(shapes_in(heat_of(resized, model, guard), profile, guard))
    last = int(profile.clip_to_last_pixel)
    width, height = (max(1, side - last) for side in view.size)
    quads = to_quads(np.array([shape.corners for shape in found]).reshape(-1, 4, 2) / scales, width, height)
    candidates = [
        Candidate(view, np.array(quad, np.float64), shape.score)
        for quad, shape in zip(quads, found, strict=True)
    ]
    return candidates, [(rectangle(0, 0, *view.size), max(scales))]


def fit(pixels: Raster, profile: DetectionProfile) -> tuple[Raster, tuple[float, float]]:
    """The image at the detector's size, and by how much its width and its height were scaled."""
    height, width = pixels.shape[:2]
    if profile.scaling == "paddlex" and height + width < 2 * STRIDE:
        missing = [(0, max(0, STRIDE - height)), (0, max(0, STRIDE - width)), (0, 0)]
        pixels = np.pad(pixels, missing[: pixels.ndim])
        height, width = pixels.shape[:2]
    ratio = min(1.0, profile.max_side / max(width, height))
    sides = [int(side * ratio) for side in (width, height)]
    across, down = (max(STRIDE, round(side / STRIDE) * STRIDE) for side in sides)  # ties go to even
    return np.asarray(cv2.resize(pixels, (across, down)), np.uint8), (across / width, down / height)
