"""One page of a PDF as pixels: what a viewer shows, edge to edge, at the resolution of its scan."""

import math
from contextlib import closing
from decimal import Decimal
from typing import BinaryIO, Literal

from pikepdf import Dictionary, Name, Stream

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page, PdfText, Raster
from pipeocr_protocol import Image

from ..checks import POINTS_AN_INCH, check_declared_size, check_size, chosen_page, invalid
from ..samples import from_colour
from .contents import Contents, contents_of, lost_an_image
from .damage import PageCheck, check_images
from .documents import document
from .glyphs import reveal_blanks, text_objects
from .rendering import Canvas
from .scans import bare_scan
from .visibility import visible_text

# Which of its own text a page is to come with: all, only if the pixels lack some of it, or none.
WantedText = Literal["all", "undrawn"] | None

# A page too large for the limits is rendered more coarsely, until 10-point text is 14 pixels high.
_COARSEST_DPI = 100
_TEXT_BYTES_A_PIXEL = 20  # for the renderings with and without text, and their differences


def count_pages(file: BinaryIO, image: Image) -> int:
    with document(file, image.password) as opened:
        return len(opened.shown)


def decode(file: BinaryIO, image: Image, guard: Guard, wanted: WantedText) -> Page:
    with document(file, image.password) as opened:
        count = len(opened.shown)
        index = chosen_page(image, count)
        nodes = opened.page_nodes(index)
        unit = _user_unit(nodes[0]) if nodes else 1
        with closing(opened.shown[index]) as page:
            inches = [side * unit / POINTS_AN_INCH for side in page.get_size()]
            if not all(0 < side < math.inf for side in inches):
                raise invalid("the PDF is damaged: the page has no size")
            contents = contents_of(page, unit, guard)
            dpi = image.dpi or _within_limits(contents.dpi, inches, _COARSEST_DPI / max(unit, 1), guard)
            width, height = (max(1, round(side * dpi)) for side in inches)
            check_size(width, height, guard, f"at {dpi:.0f} dpi the page")
            check_declared_size(width, height, image)
            check = PageCheck(opened, guard)
            images = check.images_of(nodes) if nodes else []
            if check.draws_tiles or not nodes:  # a tile may hold anything, and PDFium sees only what it fills
                contents.figures.append(page.get_bbox())
            canvas = Canvas(page, width, height, _is_grey(contents, images))
            pixels, text = bare_scan(canvas, contents, images, guard), None
            if pixels is None:
                check_images(images, guard)
                pixels = canvas.render(guard)
                if not nodes and (opened.was_repaired or pixels.min() == pixels.max()):
                    raise invalid("the PDF is damaged: the page cannot be found")
                if lost_an_image(page, contents, pixels):
                    raise invalid("the PDF is damaged: an image of the page cannot be decoded")
                text = _text(canvas, pixels, contents, wanted, guard) if wanted and contents.texts else None
                pixels = pixels if canvas.is_grey else from_colour(pixels, "bgr", guard)
    return Page(pixels, index, count, (round(float(dpi), 1),) * 2, text)


def _is_grey(contents: Contents, images: list[Stream]) -> bool:
    is_all_known = not contents.is_drawn and len(images) == len(contents.images)
    return is_all_known and all(image.get(Name.ColorSpace) == Name.DeviceGray for image in images)


def _text(
    canvas: Canvas, pixels: Raster, contents: Contents, wanted: WantedText, guard: Guard
) -> PdfText | None:
    if _TEXT_BYTES_A_PIXEL * canvas.width * canvas.height > (guard.limits.max_temporary_bytes or math.inf):
        return None  # reading the pixels takes less
    reveal_blanks(contents.texts)
    objects = [item for item in text_objects(canvas, guard) if item.is_painted]
    if any(wanted == "all" or glyph.is_undrawn for item in objects for glyph in item.glyphs):
        return visible_text(canvas, pixels, objects, contents, guard)
    return None


def _user_unit(page: Dictionary) -> float:
    """The points in each of the page's own units. PDFium takes it for 1."""
    unit: object = page.get(Name.UserUnit)
    return float(unit) if isinstance(unit, int | Decimal) and unit > 0 else 1


def _within_limits(dpi: float, inches: list[float], coarsest: float, guard: Guard) -> float:
    limits = guard.limits
    by_area = math.sqrt((limits.max_pixels or math.inf) / math.prod(inches))
    finest = min(by_area, (limits.max_side or math.inf) / max(inches))
    # One less leaves room for each side to round up.
    return dpi if dpi <= finest else min(dpi, max(math.floor(finest) - 1, coarsest))
