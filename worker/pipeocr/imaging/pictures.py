"""Every format but PDF. Pillow opens them all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import BinaryIO

from PIL import Image as Pillow
from PIL.ImageFile import ImageFile

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page, Raster
from pipeocr_protocol import Format, Image, OcrError

from . import jpeg, views
from .checks import check_declared_size, check_size, chosen_page, invalid
from .loading import load, stored_size
from .metadata import orientation_and_dpi, upright

# Each format's own class: `Image.open` would import five, and apply its own limit on pixels.
_PLUGINS = {
    "jpeg": ("PIL.JpegImagePlugin", "JpegImageFile"),  # which takes only the first of a phone's two pictures
    "bmp": ("PIL.BmpImagePlugin", "BmpImageFile"),
    "gif": ("PIL.GifImagePlugin", "GifImageFile"),
    "webp": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "avif": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "jpeg2000": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    "heic": ("pi_heif", "HeifImageFile"),
}


def decode(file: BinaryIO, format: Format, image: Image, guard: Guard) -> Page:
    with _failing_as_damage(format, guard):
        picture, index, count = open_page(file, format, image, guard)
        pixels = None
        if format == "jpeg":
            file.seek(0)
            pixels = jpeg.decode(file.read(), picture.size, guard)
        if pixels is None:
            pixels = load(picture, guard)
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
        size = stored_size(picture)
    check_size(*size, guard)
    check_declared_size(*size, image)
    return picture, chosen_page(image, count), count


def _open_still(file: BinaryIO, format: Format, guard: Guard) -> ImageFile:
    picture: ImageFile
    if format == "png":
        from .png import open_png

        picture = open_png(file, guard)
    elif format == "heic" and find_spec("pi_heif") is None:
        message = 'HEIC files need the heic extra: pip install "pipeocr[heic]"'
        raise OcrError.of("unsupported_format", "decode", message)
    else:
        module, name = _PLUGINS[format]
        picture = getattr(import_module(module), name)(file)
    check_size(picture.width, picture.height, guard)
    # The other pictures in a HEIC are a burst or a gain map, and it names the one to show.
    if format != "heic" and getattr(picture, "is_animated", False):
        raise invalid(f"the {format.upper()} is animated")
    return picture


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
