"""PNG, JPEG, TIFF, WebP, BMP and GIF, through Pillow."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from PIL import Image as Pillow
from PIL import _imaging
from PIL.ImageFile import ImageFile

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page, Raster
from pipeocr_protocol import Format, Image, OcrError

from . import jpeg, views
from .checks import check_declared_size, check_size, chosen_page, invalid
from .metadata import orientation_and_dpi, upright
from .samples import allocate, from_colour

_TIFF_WIDTH, _TIFF_HEIGHT, _TIFF_PHOTOMETRIC = 256, 257, 262
_WHITE_IS_ZERO = 0
_CANARY = np.frombuffer(b"\xc3\x1d\x7a\xe9\x05\x96\x4f\xb2", np.uint8)


def decode(file: BinaryIO, format: Format, image: Image, guard: Guard) -> Page:
    with _failing_as_damage(format, guard):
        picture, index, count = open_page(file, format, image, guard)
        data_offset = file.tell()
        pixels = _load(picture, guard)
        if format == "jpeg" and jpeg.may_end_early(picture, pixels):
            again = _open_still(io.BytesIO(jpeg.without_end_marker(file, data_offset)), format, guard)
            again.draft("L", (1, 1))
            _load(again, guard)
    return _page(picture, pixels, image, guard, index, count)


def adopt(picture: Pillow.Image, image: Image, guard: Guard) -> Page:
    """The current frame of an image that the caller has opened."""
    check_size(*picture.size, guard)
    with _failing_as_damage(picture.format or "Pillow image", guard):
        picture.load()  # which turns a TIFF upright
        pixels = views.of_pillow(picture, guard)
    return _page(picture, pixels, image, guard, chosen_page(image, 1), 1)


def count_pages(file: BinaryIO, format: Format, guard: Guard) -> int:
    with _failing_as_damage(format, guard):
        if format == "tiff":
            from .tiff import Tiff

            return len(Tiff(file, guard).pages)
        _open_still(file, format, guard)
        return 1


def open_page(file: BinaryIO, format: Format, image: Image, guard: Guard) -> tuple[ImageFile, int, int]:
    """A page whose header has passed every check, still undecoded, with its index and the page count."""
    with _failing_as_damage(format, guard):
        picture: ImageFile
        if format == "tiff":
            from .tiff import Tiff

            tiff = Tiff(file, guard)
            count = len(tiff.pages)
            picture = tiff.open(chosen_page(image, count))
        else:
            picture, count = _open_still(file, format, guard), 1
        size = _stored_size(picture)
    check_size(*size, guard)
    check_declared_size(*size, image)
    return picture, chosen_page(image, count), count


def _open_still(file: BinaryIO, format: Format, guard: Guard) -> ImageFile:
    """Each format's own class: `Image.open` would import five, and apply its own limit on pixels."""
    picture: ImageFile
    if format == "png":
        from .png import open_png

        picture = open_png(file, guard)
    elif format == "jpeg":
        # The first picture only: a phone's second one is a depth map, a gain map or a preview.
        from PIL.JpegImagePlugin import JpegImageFile

        picture = JpegImageFile(file)
    elif format == "bmp":
        from PIL.BmpImagePlugin import BmpImageFile

        picture = BmpImageFile(file)
    elif format == "gif":
        from PIL.GifImagePlugin import GifImageFile

        picture = GifImageFile(file)
    else:
        from PIL.WebPImagePlugin import WebPImageFile

        picture = WebPImageFile(file)
    check_size(*picture.size, guard)
    if getattr(picture, "is_animated", False):
        raise invalid(f"the {format.upper()} is animated")
    return picture


def _stored_size(picture: ImageFile) -> tuple[int, int]:
    tags = getattr(picture, "tag_v2", None)  # a TIFF's `size` is after its orientation
    return picture.size if tags is None else (tags[_TIFF_WIDTH], tags[_TIFF_HEIGHT])


def _load(picture: ImageFile, guard: Guard) -> Raster:
    """Decode straight into an array of ours, which for the common modes then becomes the raster."""
    width, height = _stored_size(picture)
    depth = 1 if picture.mode in ("1", "L", "P") else 2 if picture.mode.startswith("I;16") else 4
    samples = allocate((height, width, depth), guard)
    mode = "L" if picture.mode == "1" else picture.mode  # which Pillow holds as bytes of 0 and 255
    # `Image.frombuffer` makes this same call, but not for RGB.
    target = _imaging.map_buffer(samples, (width, height), "raw", 0, (mode, width * depth, 1))
    if picture.format != "GIF":  # which brings its own memory
        picture.im = target
    # Pillow accepts a PNG or TIFF whose rows stop early. With interlacing, either of the last two comes last.
    last_rows = samples.reshape(height, -1)[-2:, : len(_CANARY)]
    has_canary = picture.format in ("PNG", "TIFF") and width * depth >= len(_CANARY)
    if has_canary:
        last_rows[:] = _CANARY
    _load_strictly(picture, guard)
    if has_canary and (last_rows == _CANARY).all(axis=1).any():
        raise invalid(f"the {picture.format} is truncated: it holds fewer rows than it declares")

    if picture.im is not target or "transparency" in picture.info:
        return _converted(picture, guard)
    if mode == "L":
        return samples[..., 0]
    # Many programs write a 32-bit BMP that declares an alpha channel and leaves it zero.
    if picture.mode == "RGB" or (
        picture.format == "BMP" and picture.mode == "RGBA" and not samples[..., 3].any()
    ):
        return from_colour(samples, "rgb", guard, reuse=True)
    return views.of_own_rgba(samples, guard) if picture.mode == "RGBA" else _converted(picture, guard)


def _load_strictly(picture: ImageFile, guard: Guard) -> None:
    """Check in between blocks, and fail at an early end whatever `LOAD_TRUNCATED_IMAGES` is set to."""
    read_png = getattr(picture, "load_read", None) if picture.format == "PNG" else None

    def load_read(size: int) -> bytes:
        guard.checkpoint("decode")
        assert picture.fp
        if not (block := (read_png or picture.fp.read)(size)):
            raise EOFError
        return block

    vars(picture)["load_read"] = load_read  # Pillow's hook for a plugin's own reading
    try:
        picture.load()
    finally:
        del vars(picture)["load_read"]  # a cycle would keep the pixels until the next collection


def _converted(picture: ImageFile, guard: Guard) -> Raster:
    pixels = views.of_pillow(picture._new(picture.im), guard)  # a plain image of the stored size
    # Pillow inverts such a TIFF only up to 8 bits.
    if views.is_deep(picture) and getattr(picture, "tag_v2", {}).get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO:
        np.invert(pixels, out=pixels)
    return pixels


def _page(picture: Pillow.Image, pixels: Raster, image: Image, guard: Guard, index: int, count: int) -> Page:
    orientation, dpi = orientation_and_dpi(picture)
    pixels, dpi = upright(pixels, dpi, orientation if image.apply_exif else 1, guard)
    return Page(pixels, index, count, dpi)


@contextmanager
def _failing_as_damage(format: str, guard: Guard) -> Iterator[None]:
    """A decoder may raise anything at all, and its messages may quote the file."""
    try:
        yield
    except (OcrError, MemoryError):
        raise
    except Pillow.DecompressionBombError as error:  # GIF and WebP check as they open
        pixels = int(re.findall(r"\d+", str(error))[0])
        guard.limits.check("max_pixels", pixels, "decode", "the image has {} pixels")
        message = f"the image has {pixels:,} pixels, more than PIL.Image.MAX_IMAGE_PIXELS allows"
        raise OcrError.of("resource_limit_exceeded", "decode", message) from None
    except Exception:
        raise invalid(
            f"the {format.upper()} is truncated, damaged or of a kind that cannot be decoded"
        ) from None
