"""Samples of any depth and channel order to a raster, a strip at a time so that nothing large is copied."""

from collections.abc import Iterator
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

Order = Literal["rgb", "bgr"]

_STRIP_PIXELS = 1 << 17  # a strip and its temporaries stay in the processor's cache


def strips(height: int, width: int) -> Iterator[slice]:
    rows = max(1, _STRIP_PIXELS // width)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def allocate(shape: tuple[int, ...], guard: Guard) -> Raster:
    """Zeroed bytes, beside which the request may need as many again to convert or turn them."""
    guard.afford(2 * int(np.prod(shape)), "decode")
    return np.zeros(shape, np.uint8)


def from_colour(samples: Raster, order: Order, guard: Guard, *, reuse: bool = False) -> Raster:
    """Three channels, and a fourth to ignore, as BGR; or as grey where all three agree.

    With `reuse`, the result may overwrite `samples`, which must be contiguous.
    """
    height, width, channels = samples.shape
    # Every 16th row finds the colour in nearly any page that has some.
    if is_grey(samples[::16]) and is_grey(samples):
        grey = allocate((height, width), guard)
        for rows in strips(height, width):
            grey[rows] = cv2.extractChannel(samples[rows], 0)
        return grey
    if (order, channels) == ("bgr", 3) and samples.flags.c_contiguous:
        return samples
    shape = (height, width, 3)
    # Each strip lands at or before the place that it came from, so none overwrites a later one.
    raster = samples.reshape(-1)[: height * width * 3].reshape(shape) if reuse else allocate(shape, guard)
    for rows in strips(height, width):
        raster[rows] = cv2.cvtColor(
            samples[rows], cv2.COLOR_RGBA2BGR if order == "rgb" else cv2.COLOR_BGRA2BGR
        )
    return raster


def from_deep_grey(samples: NDArray[Any], guard: Guard) -> Raster:
    """Grey of more than 8 bits. Scanners put 10, 12 or 14 bits into 16, so the scale follows the data."""
    height, width = samples.shape
    if samples.dtype.kind == "u":
        low, high = 0.0, float(2 ** max(8, int(samples.max()).bit_length()) - 1)
    else:
        finite = np.isfinite(samples)
        low, high = float(samples.min(where=finite, initial=0)), float(samples.max(where=finite, initial=1))
    grey = allocate((height, width), guard)
    for rows in strips(height, width):
        scaled = (np.nan_to_num(samples[rows].astype(np.float64), posinf=high, neginf=low) - low) / (
            high - low
        )
        grey[rows] = np.rint(scaled * 255)
    return grey


def is_grey(samples: Raster) -> bool:
    for rows in strips(*samples.shape[:2]):
        first, second, third, *_ = cv2.split(samples[rows])
        if not (np.array_equal(first, second) and np.array_equal(first, third)):
            return False
    return True
