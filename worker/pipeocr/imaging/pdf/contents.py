"""What a PDF page is made of, and so the resolution at which to render it."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pypdfium2 import PdfImage, PdfMatrix, raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from ..checks import POINTS_AN_INCH, check_size

# Drawn text gets at least the first, at which 6-point type is 17 pixels high, and at most the second.
_DRAWN_DPI = (200, 600)
_LEAST_SCAN_DPI = 1  # a coarser image is a flat backdrop
_SCAN_SHARE = 0.1  # of the page; a smaller image is a logo or a signature
_RECTANGLE_SEGMENTS = 5
_BOX_POINTS = (3, 24)  # a squarish rectangle of this size may be a bullet or a box to tick
_LAYERED = 1.5  # images that cover the page more than once are layers, whose sharp masks PDFium hides


@dataclass(frozen=True)
class Contents:
    dpi: float
    images: list[Any]
    large_images: list[Any]  # those that are more than a logo
    is_drawn: bool  # whether it shows anything but images
    texts: list[Any]  # those that are painted
    figures: list[tuple[float, float, float, float]]  # the bounds of all else that may show text


def contents_of(page: Any, unit: float, guard: Guard) -> Contents:
    """`unit` is the page's /UserUnit: the points in each of its own units."""
    page_area = math.prod(page.get_size())
    images: list[tuple[Any, int]] = []
    texts: list[Any] = []
    figures = list(_annotations(page))
    # A scan may come in strips, so images are gathered by their resolution.
    shares: Counter[int] = Counter()
    finest: dict[int, float] = {}
    is_drawn = raw.FPDFPage_GetAnnotCount(page) > 0
    top = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for item, outer in _leaves(top, PdfMatrix(), guard):
        kind = raw.FPDFPageObj_GetType(item)
        mode = raw.FPDFTextObj_GetTextRenderMode(item)
        if kind != raw.FPDF_PAGEOBJ_TEXT or mode == raw.FPDF_TEXTRENDERMODE_CLIP:
            figures += _as_figure(item, kind, outer)
        if kind != raw.FPDF_PAGEOBJ_IMAGE:
            if mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                is_drawn = True
                texts += [item] * (kind == raw.FPDF_PAGEOBJ_TEXT)
            continue
        header = raw.FPDF_IMAGEOBJ_METADATA()
        raw.FPDFImageObj_GetImageMetadata(item, None, header)
        a, b, c, d, _, _ = matrix_of(item).multiply(outer).get()
        area = abs(a * d - b * c)
        if not (header.width and header.height and 0 < area < math.inf):
            continue
        check_size(header.width, header.height, guard, "an image in the PDF")
        dpi = POINTS_AN_INCH / unit * max(header.width / math.hypot(a, b), header.height / math.hypot(c, d))
        images.append((item, round(dpi)))
        shares[round(dpi)] += min(area / page_area, 1)
        finest[round(dpi)] = dpi

    scans = [finest[dpi] for dpi, share in shares.items() if share >= _SCAN_SHARE]
    # A small image that is finer than the scan behind it may hold text of its own.
    is_plain = scans and not is_drawn and shares.total() < _LAYERED and max(finest.values()) <= max(scans) + 1
    low, high = _DRAWN_DPI
    return Contents(
        max(scans) if is_plain and max(scans) >= _LEAST_SCAN_DPI else min(max([low, *scans]), high),
        [image for image, _ in images],
        [image for image, dpi in images if shares[dpi] >= _SCAN_SHARE],
        is_drawn,
        texts,
        figures,
    )


def lost_an_image(page: Any, contents: Contents, pixels: Raster) -> bool:
    """Whether PDFium failed to decode an image. One is decoded again only if the page came out blank."""
    if pixels.min() == pixels.max() and not all(map(_decodes, contents.images)):
        return True
    images = (PdfImage(handle, page=page, pdf=page.pdf) for handle in contents.large_images)
    # PDFium would decode all of a JPEG 2000 image to give its header.
    return any("JPXDecode" not in it.get_filters() and not it.get_metadata().bits_per_pixel for it in images)


def _decodes(image: Any) -> bool:
    if bitmap := raw.FPDFImageObj_GetBitmap(image):
        raw.FPDFBitmap_Destroy(bitmap)
    return bool(bitmap)


def _as_figure(item: Any, kind: int, outer: Any) -> list[tuple[float, float, float, float]]:
    """Its bounds, unless it is a rule or a filled cell. Letters in outline have more sides than those."""
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *sides)
    left, bottom, right, top = bounds = outer.on_rect(*(side.value for side in sides))
    # A rectangle that is painted through a mask can show anything.
    is_solid = kind == raw.FPDF_PAGEOBJ_PATH and not raw.FPDFPageObj_HasTransparency(item)
    if is_solid and raw.FPDFPath_CountSegments(item) <= _RECTANGLE_SEGMENTS and not _is_shaped_by_clip(item):
        narrow, wide = sorted((right - left, top - bottom))
        return [bounds] if _BOX_POINTS[0] < wide < min(_BOX_POINTS[1], 2 * narrow) else []
    return [bounds]


def _is_shaped_by_clip(item: Any) -> bool:
    """Letters are sometimes a rectangle of colour, clipped to their outlines."""
    clip = raw.FPDFPageObj_GetClipPath(item)
    counts = (raw.FPDFClipPath_CountPathSegments(clip, at) for at in range(raw.FPDFClipPath_CountPaths(clip)))
    return any(count > _RECTANGLE_SEGMENTS for count in counts)


def _annotations(page: Any) -> Iterator[tuple[float, float, float, float]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetSubtype(annotation) != raw.FPDF_ANNOT_LINK and raw.FPDFAnnot_GetRect(
            annotation, box
        ):
            yield box.left, box.bottom, box.right, box.top
        raw.FPDFPage_CloseAnnot(annotation)


def _leaves(items: Iterator[Any], outer: Any, guard: Guard) -> Iterator[tuple[Any, Any]]:
    """Each object that is not a form, with the transform of the forms around it."""
    for item in items:
        guard.checkpoint("decode")
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_FORM:
            inner = (raw.FPDFFormObj_GetObject(item, i) for i in range(raw.FPDFFormObj_CountObjects(item)))
            yield from _leaves(inner, matrix_of(item).multiply(outer), guard)
        else:
            yield item, outer


def matrix_of(item: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)
