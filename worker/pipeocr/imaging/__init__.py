"""Files, pixel views and PDF pages to one array of pixels."""

from pathlib import Path

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page
from pipeocr_protocol import Image, Inspection

from . import pdf, pictures, views
from .checks import check_declared_size, chosen_page
from .files import identify, opened

__all__ = ["decode", "identify", "inspect", "opened"]


def decode(source: bytes | memoryview | Path, image: Image, guard: Guard) -> Page:
    """The page that `image` asks for, after EXIF orientation, on an opaque background."""
    if image.pixels is not None and not isinstance(source, Path):
        check_declared_size(image.pixels.width, image.pixels.height, image)
        return Page(views.of_buffer(source, image.pixels, guard), chosen_page(image, 1))
    with opened(source, guard) as file:
        format = identify(file, image, guard)
        return (
            pdf.decode(file, image, guard) if format == "pdf" else pictures.decode(file, format, image, guard)
        )


def inspect(source: bytes | memoryview | Path, image: Image, guard: Guard) -> Inspection:
    """The format and the number of pages, from the headers alone."""
    with opened(source, guard) as file:
        format = identify(file, image, guard)
        count = pdf.count_pages(file) if format == "pdf" else pictures.count_pages(file, format, guard)
        return Inspection(format, count)
