"""The detector and the recogniser: pixels in, probabilities out, whatever the precision."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.page import Raster
from pipeocr.profile import DetectionProfile
from pipeocr_protocol import OcrError

# Probabilities from 0 to 1, or from 0 to 255 as bytes.
Heat = NDArray[np.float32] | NDArray[np.uint8]
Run = Callable[[NDArray[Any]], list[NDArray[Any]]]

# The recogniser makes one step of output from this many columns.
STEP = 8


class Detector(Protocol):
    # About what a run needs for each pixel, to check against the memory budget.
    bytes_per_pixel: int

    def __call__(self, pixels: Raster) -> Heat:
        """For each pixel, the chance that it is in the core of a line. Sides are multiples of 32."""


class Recogniser(Protocol):
    # Whether crops may be two thirds of the profile's height.
    takes_low_crops: bool

    def __call__(self, crops: Sequence[Raster], width: int) -> NDArray[np.float32]:
        """Crops x steps x classes, for crops of one height that are padded on the right to `width`."""


class FloatDetector:
    bytes_per_pixel = 250

    def __init__(self, run: Run, profile: DetectionProfile) -> None:
        self._run = run
        self._table = _normalising_table(profile.mean, profile.deviation)

    def __call__(self, pixels: Raster) -> Heat:
        heat = self._run(_planes(pixels, self._table)[None])[0]
        if heat.shape != (1, 1, *pixels.shape[:2]) or heat.dtype != np.float32:
            raise OcrError.of("postprocess_failed", "detect", "the detector's output has the wrong shape")
        return np.asarray(heat[0, 0])


class FloatRecogniser:
    takes_low_crops = False

    def __init__(self, run: Run) -> None:
        self._run = run
        self._table = _normalising_table((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))

    def __call__(self, crops: Sequence[Raster], width: int) -> NDArray[np.float32]:
        tensor = np.zeros((len(crops), 3, len(crops[0]), width), np.float32)
        for planes, crop in zip(tensor, crops, strict=True):
            planes[..., : crop.shape[1]] = _planes(crop, self._table)
        return self._run(tensor)[0]


class Int8Detector:
    bytes_per_pixel = 80

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(self, pixels: Raster) -> Heat:
        return self._run(_four_bytes(pixels))[0].reshape(pixels.shape[:2])


class Int8Recogniser:
    takes_low_crops = True

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(self, crops: Sequence[Raster], width: int) -> NDArray[np.float32]:
        width += -width % STEP
        outputs = []
        for crop in crops:
            tensor = _four_bytes(crop)
            if missing := width - crop.shape[1]:
                tensor = np.pad(tensor, ((0, 0), (0, 0), (0, missing), (0, 0)), constant_values=128)
            outputs.append(self._run(tensor)[0])
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)


def _normalising_table(mean: Sequence[float], deviation: Sequence[float]) -> NDArray[np.float32]:
    """For each channel, what each of the 256 values becomes."""
    values = np.arange(256, dtype=np.float32) / 255
    return np.array([(values - centre) / spread for centre, spread in zip(mean, deviation, strict=True)])


def _planes(pixels: Raster, table: NDArray[np.float32]) -> NDArray[np.float32]:
    channels = cv2.split(pixels) if pixels.ndim == 3 else [pixels] * 3
    return np.stack([cv2.LUT(channel, row) for channel, row in zip(channels, table, strict=True)])


def _four_bytes(pixels: Raster) -> NDArray[Any]:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA if pixels.ndim == 3 else cv2.COLOR_GRAY2BGRA)[None]
