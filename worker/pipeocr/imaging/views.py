"""Pixels that are already decoded: a strided buffer, a NumPy array or a Pillow image, never changed."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr_protocol import OcrError, PixelFormat, Pixels

from .alpha import make_opaque
from .checks import check_size, invalid
from .samples import allocate, from_colour, from_deep_grey, strips

_CHANNELS: dict[PixelFormat, int] = {"gray8": 1, "rgb8": 3, "bgr8": 3, "rgba8": 4}


def of_buffer(data: bytes | memoryview, pixels: Pixels, guard: Guard) -> Raster:
    check_size(pixels.width, pixels.height, guard)
    channels = _CHANNELS[pixels.format]
    row = pixels.width * channels
    stride = pixels.stride or row
    if stride < row:
        message = f"a stride of {stride:,} bytes is shorter than a row of {row:,}"
        raise OcrError.of("invalid_request", "decode", message)
    # The last row need not be padded. Anything longer means that the description is wrong.
    least, most = stride * (pixels.height - 1) + row, stride * pixels.height
    if not least <= len(data) <= most:
        raise invalid(f"there are {len(data):,} bytes of pixels, but their format and size call for {most:,}")
    shape = (pixels.height, pixels.width, channels)
    array: Raster = np.ndarray(shape, np.uint8, data, strides=(stride, channels, 1))
    return of_array(array, "bgr" if pixels.format == "bgr8" else "rgb", guard)


def of_array(array: NDArray[Any], order: Literal["rgb", "bgr"], guard: Guard) -> Raster:
    samples = array[..., None] if array.ndim == 2 else array
    if samples.dtype != np.uint8 or samples.ndim != 3 or samples.shape[2] not in (1, 3, 4):
        message = "an array must be uint8, and height x width or height x width x 1, 3 or 4"
        raise invalid(f"{message}; this is {array.dtype.name}, of shape {array.shape}")
    height, width, channels = samples.shape
    check_size(width, height, guard)
    if channels == 1:
        guard.afford(width * height, "decode")
        return np.ascontiguousarray(samples[..., 0])
    if channels == 3:
        return from_colour(samples, order, guard)
    rgba = allocate(samples.shape, guard)
    for rows in strips(height, width):
        rgba[rows] = samples[rows] if order == "rgb" else cv2.cvtColor(samples[rows], cv2.COLOR_BGRA2RGBA)
    return of_own_rgba(rgba, guard)


def of_pillow(picture: Pillow.Image, guard: Guard) -> Raster:
    width, height = picture.size
    if is_deep(picture):
        guard.afford(9 * width * height, "decode")
        deep = np.asarray(picture)
        grey = from_deep_grey(deep, guard)
        if "transparency" not in picture.info:
            return grey
        rgba = allocate((height, width, 4), guard)
        rgba[..., :3], rgba[..., 3] = grey[..., None], (deep != picture.info["transparency"]) * np.uint8(255)
        return of_own_rgba(rgba, guard)
    is_grey = picture.mode in ("1", "L") and not picture.has_transparency_data
    samples = allocate((height, width) if is_grey else (height, width, 4), guard)
    for rows in strips(height, width):
        guard.checkpoint("decode")
        strip = picture.crop((0, rows.start, width, rows.stop))
        samples[rows] = np.asarray(strip.convert("L" if is_grey else "RGBA"))
    return samples if is_grey else of_own_rgba(samples, guard)


def is_deep(picture: Pillow.Image) -> bool:
    """Grey of more than 8 bits."""
    return picture.mode == "F" or picture.mode.startswith("I")


def of_own_rgba(rgba: Raster, guard: Guard) -> Raster:
    """The one function here that overwrites what it is given."""
    make_opaque(rgba, guard)
    return from_colour(rgba, "rgb", guard, reuse=True)
