"""The Python objects that `Engine` takes for an image."""

import os
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image as Pillow

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr.runtime.validation import refusal, validated
from pipeocr.values.page import Page
from pipeocr_protocol import Image, Options, Pixels, RawPixels

from . import pictures, views
from .checks import chosen_page
from .samples import Order

File = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
Source = File | Pillow.Image | NDArray[Any] | RawPixels

_BLOCK = 1 << 20


def decode(source: Source, image: Image, order: Order, guard: Guard, options: Options) -> Page:
    if isinstance(source, np.ndarray):
        return Page(views.of_array(source, order, guard), chosen_page(image, 1))
    if isinstance(source, Pillow.Image):
        return pictures.adopt(source, image, guard)
    if isinstance(source, RawPixels):
        pixels = validated(Pixels(source.format, source.width, source.height, source.stride), Pixels)
        return imaging.decode(_flat(source.data), replace(image, pixels=pixels), guard)
    return imaging.decode(path_or_bytes(source, guard), image, guard, options)


def path_or_bytes(file: File, guard: Guard) -> Path | bytes | memoryview:
    if isinstance(file, str | os.PathLike):
        return Path(file)
    if isinstance(file, bytes):
        return file
    if isinstance(file, bytearray | memoryview) or not hasattr(file, "read"):
        return _flat(file)
    data = bytearray()
    while block := file.read(_BLOCK):
        guard.checkpoint("decode")
        data += _flat(block)
        guard.limits.check("max_input_bytes", len(data), "decode", "the stream has at least {} bytes")
    return memoryview(data)


def _flat(buffer: Any) -> bytes | memoryview:
    try:
        view = memoryview(buffer)
    except TypeError:
        kinds = "a path, bytes, a binary stream, a Pillow image, a NumPy array or RawPixels"
        raise refusal(f"an image is {kinds}, not {type(buffer).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()
