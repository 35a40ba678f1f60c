"""Has Pillow decode straight into an array of ours, which for the common modes then becomes the raster."""

import numpy as np
from PIL import Image as Pillow
from PIL.ImageFile import ImageFile

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from . import views
from .checks import invalid
from .samples import allocate, from_colour

_TIFF_WIDTH, _TIFF_HEIGHT, _TIFF_PHOTOMETRIC = 256, 257, 262
_WHITE_IS_ZERO = 0
_CANARY = b"\xc3\x1d\x7a\xe9\x05\x96\x4f\xb2"
# For the modes that `frombuffer` can share, the one that has the same layout, and its bytes for each pixel.
_SHARED = {"1": ("L", 1), "L": ("L", 1), "RGB": ("RGBX", 4), "RGBA": ("RGBA", 4)}
# Other decoders bring memory of their own, or take an image that has any for one that is loaded already.
_FILLS_OURS = ("BMP", "JPEG", "PNG", "TIFF", "WEBP")


def stored_size(picture: ImageFile) -> tuple[int, int]:
    tags = getattr(picture, "tag_v2", None)  # a TIFF's `size` is after its orientation
    return picture.size if tags is None else (tags[_TIFF_WIDTH], tags[_TIFF_HEIGHT])


def load(picture: ImageFile, guard: Guard) -> Raster:
    width, height = stored_size(picture)
    # A transparent colour takes a conversion in any case.
    if picture.mode not in _SHARED or picture.format not in _FILLS_OURS or "transparency" in picture.info:
        return _converted(picture, guard)
    mode, depth = _SHARED[picture.mode]
    samples = allocate((height, width, depth), guard)
    picture.im = Pillow.frombuffer(mode, (width, height), samples, "raw", mode, 0, 1).im
    # Pillow accepts a PNG or TIFF whose rows stop early. With interlacing, either of the last two comes last.
    last_rows = samples.reshape(height, -1)[-2:, : len(_CANARY)]
    if picture.format in ("PNG", "TIFF") and width * depth >= len(_CANARY):
        last_rows[:] = np.frombuffer(_CANARY, np.uint8)
    _load_strictly(picture, guard)
    if any(row.tobytes() == _CANARY for row in last_rows):
        raise _too_few_rows(picture)
    if depth == 1:
        return samples[..., 0]
    # Many programs write a 32-bit BMP that declares an alpha channel and leaves it zero.
    if picture.mode == "RGB" or (picture.format == "BMP" and not samples[..., 3].any()):
        return from_colour(samples, "rgb", guard, reuse=True)
    return views.of_own_rgba(samples, guard)


def _converted(picture: ImageFile, guard: Guard) -> Raster:
    width, height = stored_size(picture)
    guard.afford(2 * width * height * (1 if picture.mode in ("1", "L", "P") else 4), "decode")
    if picture.format in ("PNG", "TIFF"):
        plain = Pillow.new(picture.mode, (width, height))
        canary = Pillow.frombytes(picture.mode, (min(width, 64), 1), _CANARY * 32)
        last_rows = [(0, y, canary.width, y + 1) for y in range(height)[-2:]]
        for box in last_rows:
            plain.paste(canary, box)
        picture.im = plain.im
        _load_strictly(picture, guard)
        if width >= len(_CANARY) and any(plain.crop(box).tobytes() == canary.tobytes() for box in last_rows):
            raise _too_few_rows(picture)
        plain.palette, plain.info = picture.palette, picture.info
    else:
        _load_strictly(plain := picture, guard)
    pixels = views.of_pillow(plain, guard)
    # Pillow inverts such a TIFF only up to 8 bits.
    if views.is_deep(picture) and getattr(picture, "tag_v2", {}).get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO:
        np.invert(pixels, out=pixels)
    return pixels


def _load_strictly(picture: ImageFile, guard: Guard) -> None:
    """Check in between blocks, and fail at an early end whatever `LOAD_TRUNCATED_IMAGES` is set to."""
    read_png = getattr(picture, "load_read", None) if picture.format == "PNG" else None
    # Viewers do without a JPEG's end marker, and its data has been checked by now.
    ending = [b"\xff\xd9"] if picture.format == "JPEG" else []

    def load_read(size: int) -> bytes:
        guard.checkpoint("decode")
        assert picture.fp
        if block := (read_png or picture.fp.read)(size):
            return block
        if not ending:
            raise EOFError
        return ending.pop()

    vars(picture)["load_read"] = load_read  # Pillow's hook for a plugin's own reading
    try:
        picture.load()
    finally:
        del vars(picture)["load_read"]  # a cycle would keep the pixels until the next collection


def _too_few_rows(picture: ImageFile) -> Exception:
    return invalid(f"the {picture.format} is truncated: it holds fewer rows than it declares")
