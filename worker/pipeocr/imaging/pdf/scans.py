"""A page that is one JPEG and nothing else, as most scans are. Decoding it directly takes half the time."""

import numpy as np
import simplejpeg
from pikepdf import Name, Stream
from pypdfium2 import raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from .. import jpeg
from .contents import Contents, matrix_of
from .rendering import Canvas

# Any other entry, such as a mask or a /Decode array, changes how an image is shown.
_PLAIN = {
    "/Type",
    "/Subtype",
    "/Name",
    "/Length",
    "/Width",
    "/Height",
    "/BitsPerComponent",
    "/Filter",
    "/ColorSpace",
}
_SPACES = {"Gray": Name.DeviceGray, "YCbCr": Name.DeviceRGB}


def bare_scan(canvas: Canvas, contents: Contents, images: list[Stream], guard: Guard) -> Raster | None:
    """`images` are those that the page draws."""
    if contents.is_drawn or len(images) != 1 or len(contents.images) != 1 or not _fills(canvas):
        return None
    (image,), size = images, (canvas.width, canvas.height)
    if not image.keys() <= _PLAIN or image.get(Name.Filter) not in (Name.DCTDecode, [Name.DCTDecode]):
        return None
    data = image.read_raw_bytes()
    try:
        height, width, space, _ = simplejpeg.decode_jpeg_header(data)
    except ValueError:
        return None
    if space not in _SPACES or image.get(Name.ColorSpace) != _SPACES[space]:
        return None
    return jpeg.decode(data, size, guard) if size == (width, height) == (image.Width, image.Height) else None


def _fills(canvas: Canvas) -> bool:
    """Whether the first thing drawn is an image that lies upright on the whole canvas, with nothing to hide it."""
    item = raw.FPDFPage_GetObject(canvas.page, 0)
    if raw.FPDFPageObj_GetType(item) != raw.FPDF_PAGEOBJ_IMAGE or raw.FPDFPageObj_HasTransparency(item):
        return False
    if raw.FPDFPageObj_CountMarks(item) or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(item)) > 0:
        return False
    a, b, c, d, e, f = matrix_of(item).get()
    corners = np.array([[e, f, 1], [a + e, b + f, 1], [c + e, d + f, 1]]) @ canvas.to_pixels()[:, :2]
    return bool(np.abs(corners - [[0, canvas.height], [canvas.width, canvas.height], [0, 0]]).max() < 0.5)
