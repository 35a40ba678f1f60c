"""Pixels as the models take them."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.page import Raster

# A session's `run`, or a test's stand-in for it.
Run = Callable[[NDArray[Any]], list[NDArray[Any]]]


def normalising_table(mean: Sequence[float], deviation: Sequence[float]) -> NDArray[np.float32]:
    """For each channel, what each of the 256 values becomes."""
    values = np.arange(256, dtype=np.float32) / 255
    return np.array([(values - centre) / spread for centre, spread in zip(mean, deviation, strict=True)])


def planes(pixels: Raster, table: NDArray[np.float32]) -> NDArray[np.float32]:
    """For the original weights: blue, green and red, each normalised."""
    channels = cv2.split(pixels) if pixels.ndim == 3 else [pixels] * 3
    return np.stack([cv2.LUT(channel, row) for channel, row in zip(channels, table, strict=True)])


def four_bytes(pixels: Raster) -> NDArray[Any]:
    """For the int8 weights, which have the normalisation folded in."""
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA if pixels.ndim == 3 else cv2.COLOR_GRAY2BGRA)[None]
