"""Files, pixel views and PDF pages to one array of pixels."""

from importlib.util import find_spec

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page
from pipeocr_protocol import Image, Inspection, OcrError, Options, Stage

from . import pictures, views
from .checks import check_declared_size, chosen_page
from .files import Input, identify, opened

__all__ = ["Input", "decode", "identify", "inspect", "opened", "require_pdf"]


def decode(source: Input, image: Image, guard: Guard, options: Options | None = None) -> Page:
    """The page that `image` asks for, after EXIF orientation, on an opaque background.

    Given the `options` with which it will be read, a PDF's page comes with its own text.
    """
    if image.pixels is not None and isinstance(source, bytes | memoryview):
        check_declared_size(image.pixels.width, image.pixels.height, image)
        return Page(views.of_buffer(source, image.pixels, guard), chosen_page(image, 1))
    with opened(source, guard) as file:
        format = identify(file, image, guard)
        if format != "pdf":
            return pictures.decode(file, format, image, guard)
        require_pdf("decode")
        from . import pdf

        if options is None:
            return pdf.decode(file, image, guard, None)
        return pdf.decode(file, image, guard, "undrawn" if options.pdf_text == "ignore" else "all")


def inspect(source: Input, image: Image, guard: Guard) -> Inspection:
    """The format and the number of pages, from the headers alone."""
    with opened(source, guard) as file:
        format = identify(file, image, guard)
        if format != "pdf":
            return Inspection(format, pictures.count_pages(file, format, guard))
        require_pdf("decode")
        from . import pdf

        return Inspection(format, pdf.count_pages(file, image))


def require_pdf(stage: Stage) -> None:
    if not all(map(find_spec, ("pypdfium2", "pikepdf"))):
        raise OcrError.missing_extra("pdf", stage)
