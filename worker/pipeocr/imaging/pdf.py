"""One page of a PDF as pixels: what a viewer shows, edge to edge, at the resolution of its scan."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page, Raster
from pipeocr_protocol import Image, OcrError

from .checks import check_declared_size, check_size, chosen_page, invalid
from .samples import allocate, from_colour

POINTS_AN_INCH = 72
# A page too large for the limits is rendered more coarsely, until 10-point text is 14 pixels high.
_COARSEST_DPI = 100
# In pixels. PDFium rounds an image's edges outwards, so without this it would blur a scan to one pixel more.
_INSET = 0.05

_ONE_AT_A_TIME = threading.RLock()  # PDFium is not thread-safe, even across documents


@contextmanager
def document(file: BinaryIO) -> Iterator[Any]:
    """A `pypdfium2.PdfDocument` that reads from `file` only what it needs."""
    try:
        import pypdfium2
    except ImportError:
        raise OcrError.missing_extra("pdf", "decode") from None
    with _ONE_AT_A_TIME:
        try:
            with pypdfium2.PdfDocument(file) as opened:
                yield opened
        except pypdfium2.PdfiumError as error:
            if error.err_code not in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise invalid("the PDF is damaged or truncated") from None
            # Replace PDFium's last error, which pypdfium2 would also blame for a later PDF with no pages.
            pypdfium2.raw.FPDF_LoadMemDocument(b"", 0, None)
            message = "the PDF is encrypted and needs a password; save a copy without one"
            raise OcrError.of("encrypted_document", "decode", message) from None


def count_pages(file: BinaryIO) -> int:
    with document(file) as opened:
        return len(opened)


def decode(file: BinaryIO, image: Image, guard: Guard) -> Page:
    with document(file) as opened:
        from .pdf_contents import survey
        from .pdf_damage import lost_an_image

        opened.init_forms()
        count = len(opened)
        index = chosen_page(image, count)
        page = opened[index]
        inches = [side / POINTS_AN_INCH for side in page.get_size()]
        if not all(0 < side < math.inf for side in inches):
            raise invalid("the PDF is damaged: the page has no size")
        contents = survey(page, guard)
        dpi = image.dpi or _within_limits(contents.dpi, inches, guard)
        width, height = (max(1, round(side * dpi)) for side in inches)
        check_size(width, height, guard, f"at {dpi:.0f} dpi the page")
        check_declared_size(width, height, image)
        pixels = _render(page, width, height, guard)
        if lost_an_image(page, contents, pixels, guard):
            raise invalid("the PDF is damaged: an image on the page is cut short or cannot be decoded")
    return Page(pixels, index, count, (round(float(dpi), 1),) * 2)


def _within_limits(dpi: float, inches: list[float], guard: Guard) -> float:
    limits = guard.limits
    by_area = math.sqrt((limits.max_pixels or math.inf) / math.prod(inches))
    finest = min(by_area, (limits.max_side or math.inf) / max(inches))
    # One less leaves room for each side to round up.
    return dpi if dpi <= finest else min(dpi, max(math.floor(finest) - 1, _COARSEST_DPI))


def _render(page: Any, width: int, height: int, guard: Guard) -> Raster:
    from pypdfium2 import raw

    guard.checkpoint("decode")
    samples = allocate((height, width, 3), guard)
    samples.fill(255)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_BGR, samples.ctypes.data, 3 * width)
    if not bitmap:
        raise MemoryError
    points = page.get_size()
    scale_x, scale_y = (width - 2 * _INSET) / points[0], (height - 2 * _INSET) / points[1]
    placement = raw.FS_MATRIX(scale_x, 0, 0, scale_y, _INSET, _INSET)
    try:
        raw.FPDF_RenderPageBitmapWithMatrix(
            bitmap, page, placement, raw.FS_RECTF(0, 0, width, height), raw.FPDF_ANNOT
        )
        if page.formenv:  # what is typed into a form is not among the annotations
            raw.FPDF_FFLDraw(page.formenv, bitmap, page, 0, 0, width, height, 0, raw.FPDF_ANNOT)
    finally:
        raw.FPDFBitmap_Destroy(bitmap)
    return from_colour(samples, "bgr", guard)
