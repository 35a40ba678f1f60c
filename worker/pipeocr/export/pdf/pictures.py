"""A page's image as a PDF holds it: in the file's own compression where PDF has that, and never with loss."""

import io
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from msgspec.structs import replace
from pikepdf import Array, Dictionary, Name, String
from PIL import Image as Pillow
from PIL import TiffImagePlugin as Tiff

from pipeocr import imaging
from pipeocr.imaging.metadata import orientation_and_dpi
from pipeocr.imaging.pictures import open_page
from pipeocr.imaging.png import chunks, open_png
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr_protocol import Image, Result

from ..source import check_fit, pixels_of

COLOUR_SPACES = {"L": Name.DeviceGray, "RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}
GROUP_4 = 4
BLACK_IS_ZERO = 1


class Picture(NamedTuple):
    data: bytes
    entries: dict[str, Any]
    orientation: int = 1


def picture_of(result: Result, source: imaging.Input, image: Image, guard: Guard) -> Picture:
    picture = None if image.pixels else _as_stored(source, replace(image, page=result.page), guard)
    picture = picture or _compressed(pixels_of(result, source, image, guard), guard)
    width, height = picture.entries["Width"], picture.entries["Height"]
    check_fit(result, *((height, width) if picture.orientation >= 5 else (width, height)))
    return picture


def _as_stored(source: imaging.Input, image: Image, guard: Guard) -> Picture | None:
    with imaging.opened(source, guard) as file:
        format = imaging.identify(file, image, guard)
        opened, _, _ = open_page(file, format, image, guard)
        picture = None
        if format == "jpeg":
            file.seek(0)
            picture = _jpeg(opened, file.read())
        elif format == "png" and "transparency" not in opened.info:
            picture = _png(opened, file, guard)
        elif format == "tiff" and opened.mode == "1":
            picture = _group_4(opened)
        if picture and image.apply_exif:
            return picture._replace(orientation=orientation_and_dpi(opened)[0])
        return picture


def _compressed(pixels: Raster, guard: Guard) -> Picture:
    import cv2

    guard.afford(3 * pixels.nbytes, "export")
    if pixels.ndim == 2 and not cv2.countNonZero(cv2.inRange(pixels, np.array(1), np.array(254))):
        file = io.BytesIO()
        height, width = pixels.shape
        bits = Pillow.frombytes("1", (width, height), np.packbits(pixels == 0, axis=1).data)
        bits.save(file, "TIFF", compression="group4", strip_size=pixels.size)
        file.seek(0)
        picture = _group_4(Tiff.TiffImageFile(file), inverted=True)
    else:
        file = io.BytesIO(cv2.imencode(".png", pixels)[1].tobytes())
        picture = _png(open_png(file, guard), file, guard)
    assert picture
    return picture


def _jpeg(opened: Any, data: bytes) -> Picture:
    entries = _entries(opened.width, opened.height, COLOUR_SPACES[opened.mode], 8, Name.DCTDecode)
    if opened.mode == "CMYK":
        entries["Decode"] = [1, 0] * 4  # Photoshop stores inks inverted, and decoders take every file for its
    return Picture(data, entries)


def _png(opened: Any, file: BinaryIO, guard: Guard) -> Picture | None:
    """A PNG's compressed rows are a PDF image as they stand, unless interlaced, deep or with alpha."""
    depth, colours = opened.info["depth"], len(opened.getbands())
    if opened.info.get("interlace") or depth > 8 or opened.mode not in ("1", "L", "P", "RGB"):
        return None
    space: Any = COLOUR_SPACES.get(opened.mode, Name.DeviceGray)
    if opened.mode == "P":
        palette = (opened.palette.palette if opened.palette else b"").ljust(3 << depth, b"\0")[: 3 << depth]
        space = Array([Name.Indexed, Name.DeviceRGB, (1 << depth) - 1, String(palette)])
    entries = _entries(opened.width, opened.height, space, depth, Name.FlateDecode)
    entries["DecodeParms"] = Dictionary(
        Predictor=15, Colors=colours, BitsPerComponent=depth, Columns=opened.width
    )
    rows = b"".join(file.read(length) for kind, length in chunks(file, guard) if kind == b"IDAT")
    return Picture(rows, entries) if rows else None


def _group_4(opened: Any, inverted: bool = False) -> Picture | None:
    """A fax-coded TIFF is a PDF image as it stands, if it has one strip and the usual order of bits."""
    tags = opened.tag_v2
    offsets, lengths = tags.get(Tiff.STRIPOFFSETS, ()), tags.get(Tiff.STRIPBYTECOUNTS, ())
    if (tags.get(Tiff.COMPRESSION), tags.get(Tiff.FILLORDER, 1), len(offsets), len(lengths)) != (
        GROUP_4,
        1,
        1,
        1,
    ):
        return None
    if not 0 < lengths[0] <= opened.fp.seek(0, io.SEEK_END) - offsets[0]:
        return None
    width, height = tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]
    entries = _entries(width, height, Name.DeviceGray, 1, Name.CCITTFaxDecode)
    swapped = (tags.get(Tiff.PHOTOMETRIC_INTERPRETATION) == BLACK_IS_ZERO) != inverted
    entries["DecodeParms"] = Dictionary(K=-1, Columns=width, Rows=height, BlackIs1=swapped)
    opened.fp.seek(offsets[0])
    return Picture(opened.fp.read(lengths[0]), entries)


def _entries(width: int, height: int, space: Any, depth: int, filter: Name) -> dict[str, Any]:
    return {
        "Subtype": Name.Image,
        "Width": width,
        "Height": height,
        "ColorSpace": space,
        "BitsPerComponent": depth,
        "Filter": filter,
    }
