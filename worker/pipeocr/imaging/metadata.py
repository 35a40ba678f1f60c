"""The only metadata that matters: which way up the pixels are, and how large."""

from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from PIL import Image as Pillow

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

Dpi = tuple[float, float]

_ORIENTATION, _X_RESOLUTION, _Y_RESOLUTION, _RESOLUTION_UNIT = 274, 282, 283, 296
_UNITS_AN_INCH = {2: 1.0, 3: 2.54}
_PLAUSIBLE_DPI = (10, 100_000)  # writers put 0 or 1 for "unknown"


def orientation_and_dpi(picture: Pillow.Image) -> tuple[int, Dpi | None]:
    """The EXIF orientation, 1 to 8, and the resolution of the stored pixels. Broken metadata is ignored."""
    orientation, dpi = 1, None
    with suppress(Exception):
        if picture.format not in ("JPEG", "MPO") or picture.info.get("jfif_unit"):
            dpi = _plausible(*picture.info["dpi"])  # for other JPEGs, Pillow makes up 72
    with suppress(Exception):
        tags: Any = getattr(picture, "tag_v2", None)
        if tags is None:
            (tags := Pillow.Exif()).load(picture.info["exif"])
        if tags.get(_ORIENTATION) in range(1, 9):
            orientation = int(tags[_ORIENTATION])
        scale = _UNITS_AN_INCH[tags.get(_RESOLUTION_UNIT, 2)]
        dpi = dpi or _plausible(tags[_X_RESOLUTION] * scale, tags[_Y_RESOLUTION] * scale)
    return orientation, dpi


def upright(pixels: Raster, dpi: Dpi | None, orientation: int, guard: Guard) -> tuple[Raster, Dpi | None]:
    if orientation == 1:
        return pixels, dpi
    guard.afford(2 * pixels.nbytes, "decode")
    turned: Any = cv2.transpose(pixels) if orientation >= 5 else pixels.copy()
    # OpenCV's codes: 1 mirrors left and right, 0 top and bottom, and -1 both.
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    if flip is not None:
        cv2.flip(turned, flip, turned)
    return np.asarray(turned), (dpi[1], dpi[0]) if dpi and orientation >= 5 else dpi


def _plausible(x: float, y: float) -> Dpi | None:
    low, high = _PLAUSIBLE_DPI
    # One decimal undoes the rounding of formats that count pixels a metre.
    return (round(float(x), 1), round(float(y), 1)) if low <= x <= high and low <= y <= high else None
