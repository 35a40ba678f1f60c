"""The pixels behind a result, for the formats that show them."""

from msgspec.structs import replace

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr_protocol import Image, OcrError, Result

from .checks import refusal


def pixels_of(result: Result, source: imaging.Input, image: Image, guard: Guard) -> Raster:
    # A result knows the resolution at which its PDF page was rendered. Other formats ignore it.
    dpi = image.dpi or (result.dpi[0] if result.dpi else None)
    return imaging.decode(source, replace(image, page=result.page, dpi=dpi), guard).pixels


def check_fit(result: Result, width: float, height: float) -> None:
    """A result must have the shape of its page, give or take two pixels of rounding."""
    if abs(result.width * height - result.height * width) > 2 * (width + height) * max(
        1, result.width / width
    ):
        raise mismatch()


def mismatch() -> OcrError:
    return refusal("a result does not fit its page: pass the file and the apply_exif with which it was read")
