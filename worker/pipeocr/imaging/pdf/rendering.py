"""A page as pixels, edge to edge."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from ..samples import allocate

# In pixels. PDFium rounds an image's edges outwards, so without this it would blur a scan to one pixel more.
_INSET = 0.05
# For each /Rotate, from the unit square of the page to the unit square as it is shown, with y down.
_SHOWN = {
    0: [[1, 0, 0], [0, -1, 0], [0, 1, 1]],
    90: [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
    180: [[-1, 0, 0], [0, 1, 0], [1, 0, 1]],
    270: [[0, -1, 0], [-1, 0, 0], [1, 1, 1]],
}


class Canvas(NamedTuple):
    page: Any
    width: int
    height: int
    is_grey: bool = False

    def render(self, guard: Guard) -> Raster:
        """In grey, or else in BGR."""
        page, width, height, is_grey = self
        guard.checkpoint("decode")
        samples = allocate((height, width) if is_grey else (height, width, 3), guard)
        samples.fill(255)
        kind = raw.FPDFBitmap_Gray if is_grey else raw.FPDFBitmap_BGR
        bitmap = raw.FPDFBitmap_CreateEx(width, height, kind, samples.ctypes.data, samples.strides[0])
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
        return samples

    def to_pixels(self) -> NDArray[np.float64]:
        """A point of the page is at the pixel `[x, y, 1] @` this."""
        left, bottom, right, top = self.page.get_bbox()
        from_unit = np.array([[right - left, 0, 0], [0, top - bottom, 0], [left, bottom, 1]])
        to_unit: NDArray[np.float64] = np.linalg.inv(from_unit) @ _SHOWN[self.page.get_rotation()]
        return to_unit * (self.width, self.height, 1)
