"""PDFium skips an image that it cannot decode, fills in one that ends early, and says nothing of either."""

import io
from typing import Any

from pypdfium2 import PdfImage, raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr_protocol import Image, OcrError

from . import pictures
from .pdf_contents import Contents

_FILLS = (0, 128)  # for missing samples, and for the missing part of a JPEG


def lost_an_image(page: Any, contents: Contents, pixels: Raster, guard: Guard) -> bool:
    """Headers are always checked. An image is decoded again only if the rendering gives cause."""
    if pixels.min() == pixels.max() and not all(map(_decodes, contents.images)):
        return True
    edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
    looks_filled = any((edge == fill).all() for edge in edges for fill in _FILLS)
    for handle in contents.large_images:
        guard.checkpoint("decode")
        image = PdfImage(handle, page=page, pdf=page.pdf)
        codecs = image.get_filters(skip_simple=True)
        if codecs == ["JPXDecode"]:  # PDFium would decode all of it to give the header
            continue
        header = image.get_metadata()
        if not header.bits_per_pixel or (looks_filled and _ends_early(image, codecs, header, guard)):
            return True
    return False


def _decodes(handle: Any) -> bool:
    if bitmap := raw.FPDFImageObj_GetBitmap(handle):
        raw.FPDFBitmap_Destroy(bitmap)
    return bool(bitmap)


def _ends_early(image: Any, codecs: list[str], header: Any, guard: Guard) -> bool:
    if not codecs:
        length = raw.FPDFImageObj_GetImageDataDecoded(image, None, 0)
        # The header gives 8 bits for samples of 2 or 4, whose data is shorter but still in whole rows.
        is_short = 8 * length < header.width * header.height * header.bits_per_pixel
        return bool(is_short and length % header.height)
    if codecs == ["DCTDecode"]:
        # Viewers do without the end marker.
        data = bytes(image.get_data(decode_simple=True)) + b"\xff\xd9"
        try:
            pictures.decode(io.BytesIO(data[data.find(b"\xff\xd8") :]), "jpeg", Image(), guard)
        except OcrError as error:
            if error.code != "invalid_image":
                raise
            return True
    return False
