"""The detector: pixels in, checked probabilities out, whatever the precision."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.page import Raster
from pipeocr.values.profile import DetectionProfile
from pipeocr_protocol import OcrError

from .tensors import Run, four_bytes, normalising_table, planes

# Probabilities from 0 to 1, or from 0 to 255 as bytes.
Heat = NDArray[np.float32] | NDArray[np.uint8]

# A vectorised sigmoid can overshoot 0 and 1 by a rounding error.
_SLACK = 1e-6


class Detector(Protocol):
    # About what a run needs for each pixel, to check against the memory budget.
    bytes_per_pixel: int

    def __call__(self, pixels: Raster) -> Heat:
        """For each pixel, the chance that it is in the core of a line. Sides are multiples of 32."""


class FloatDetector:
    bytes_per_pixel = 250

    def __init__(self, run: Run, profile: DetectionProfile) -> None:
        self._run = run
        self._table = normalising_table(profile.mean, profile.deviation)

    def __call__(self, pixels: Raster) -> Heat:
        return checked_heat(self._run(planes(pixels, self._table)[None])[0], pixels)


class Int8Detector:
    bytes_per_pixel = 80

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(self, pixels: Raster) -> Heat:
        height, width = pixels.shape[:2]
        heat = self._run(four_bytes(pixels))[0]
        if heat.shape != (height // 4, 4, width // 4, 4) or heat.dtype != np.uint8:
            raise _bad_output("has the wrong shape")
        return heat.reshape(height, width)


def checked_heat(heat: NDArray[np.float32], pixels: Raster) -> NDArray[np.float32]:
    if heat.shape != (1, 1, *pixels.shape[:2]) or heat.dtype != np.float32:
        raise _bad_output("has the wrong shape")
    if not (heat.min() >= -_SLACK and heat.max() <= 1 + _SLACK):  # NaN fails too
        raise _bad_output("is not a probability")
    return np.asarray(heat[0, 0])


def _bad_output(fault: str) -> OcrError:
    return OcrError.of("postprocess_failed", "detect", f"the detector's output {fault}")
