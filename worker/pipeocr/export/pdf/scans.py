"""A new PDF from an image file, with a page for each result."""

from collections.abc import Iterable

from pikepdf import Dictionary, Pdf

from pipeocr.imaging import Input
from pipeocr.imaging.checks import POINTS_AN_INCH
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Result

from ..checks import Output, refusal
from .font import Font
from .layer import Layer
from .pictures import picture_of
from .streams import deflated, save

# In points: the sides that Acrobat allows a page.
MIN_SIDE, MAX_SIDE = 3, 14_400
# An image that gives no resolution is taken for a screenshot or, if large, for a scan as wide as A4.
SCREEN_DPI = 96
A4_INCHES = 8.27

# For each EXIF orientation, the transform that lays a stored image upright on the unit square.
UPRIGHT = {
    1: "1 0 0 1 0 0",
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


def bind(output: Output, results: Iterable[Result], source: Input, image: Image, guard: Guard) -> None:
    with Pdf.new() as pdf:
        font = Font(pdf)
        size = 0
        for result in results:
            picture = picture_of(result, source, image, guard)
            width, height = _page_size(result)
            page = pdf.add_blank_page(page_size=(width, height))
            page.Rotate = result.rotation
            page.Resources = Dictionary(
                XObject=Dictionary(Scan=pdf.make_stream(picture.data, **picture.entries))
            )
            operators = (
                f"q {width} 0 0 {height} 0 0 cm {UPRIGHT[picture.orientation]} cm /Scan Do Q\n"
                f"{width / result.width:.9f} 0 0 {-height / result.height:.9f} 0 {height} cm\n"
                + Layer(pdf, font, page, result).operators(result.blocks, result.rotation)
            )
            page.Contents = deflated(pdf, operators.encode())
            size += len(picture.data)
            output.make_room(size)
        if not pdf.pages:
            raise refusal("a PDF needs at least one result")
        font.finish()
        save(pdf, output)


def _page_size(result: Result) -> tuple[float, float]:
    dpi = result.dpi or (max(SCREEN_DPI, min(result.width, result.height) / A4_INCHES),) * 2
    width, height = result.width * POINTS_AN_INCH / dpi[0], result.height * POINTS_AN_INCH / dpi[1]
    scale = min(MAX_SIDE / max(width, height), max(1, MIN_SIDE / min(width, height)))
    return max(MIN_SIDE, round(width * scale, 3)), max(MIN_SIDE, round(height * scale, 3))
