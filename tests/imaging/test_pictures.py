import io
import os
import sys
import threading
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image as Pillow
from PIL import ImageFile, ImageOps

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Limits, OcrError
from support.decoding import COLOUR, GREY, NOISE, bgr, decode, failure
from support.drawing import encoded
from support.files import chunk, png

FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "JPEG2000"]


def exif(orientation):
    tags = Pillow.Exif()
    tags[274] = orientation
    return tags


@pytest.mark.parametrize(
    ("format", "mode", "settings"),
    [
        *(("PNG", mode, {}) for mode in ("RGB", "RGBA", "P")),
        *(("JPEG", mode, {"progressive": steps}) for mode in ("RGB", "CMYK") for steps in (False, True)),
        *(("TIFF", mode, {}) for mode in ("RGB", "RGBA", "P", "CMYK")),
        *(
            ("TIFF", "RGB", {"compression": name})
            for name in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg")
        ),
        ("TIFF", "YCbCr", {"compression": "jpeg"}),
        ("TIFF", "RGB", {"big_tiff": True}),
        ("WEBP", "RGB", {}),
        ("WEBP", "RGBA", {"lossless": True}),
        *(("BMP", mode, {}) for mode in ("RGB", "RGBA", "P")),
        ("GIF", "P", {}),
        *((format, mode, {}) for format in ("AVIF", "JPEG2000") for mode in ("RGB", "RGBA")),
        ("JPEG2000", "RGB", {"no_jp2": True}),
    ],
)
def test_colour_becomes_bgr(format, mode, settings):
    data = encoded(COLOUR.convert(mode), format, **settings)
    pixels = decode(data).pixels
    assert pixels.flags.c_contiguous
    assert np.array_equal(pixels, bgr(Pillow.open(io.BytesIO(data))))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_grey_stays_one_channel_however_it_is_stored(format, mode):
    expected = GREY.convert("1").convert("L") if mode == "1" else GREY
    assert np.array_equal(decode(encoded(GREY.convert(mode), format)).pixels, expected)


def test_one_coloured_pixel_in_a_large_page_keeps_its_colour():
    picture = Pillow.new("RGB", (900, 700), "white")
    picture.putpixel((450, 699), (255, 0, 0))
    assert np.array_equal(decode(encoded(picture)).pixels, bgr(picture))


@pytest.mark.parametrize(
    ("depth", "row"), [(1, [0b0100_0000]), (2, [0b0011_0000]), (4, [0x0F]), (16, [0, 0, 255, 255])]
)
def test_every_depth_spans_black_to_white(depth, row):
    assert decode(png(2, 1, [row], depth)).pixels.tolist() == [[0, 255]]


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_deep_grey_is_scaled_by_the_bits_in_use(format, white):
    deep = Pillow.fromarray(np.rint(np.asarray(GREY) / 255 * white).astype(np.uint16))
    assert np.array_equal(decode(encoded(deep, format)).pixels, GREY)


def test_deep_colour_and_floating_point_are_scaled():
    assert np.array_equal(
        decode(cv2.imencode(".png", bgr(COLOUR) * np.uint16(257))[1].tobytes()).pixels, bgr(COLOUR)
    )
    floats = Pillow.fromarray(np.asarray(GREY, np.float32) / 255)
    assert np.array_equal(decode(encoded(floats, "TIFF")).pixels, GREY)


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key"),
    [
        (4, 0, [0x05], [0, 5]),
        (8, 0, [0, 80], [0, 80]),
        (16, 0, [0, 0, 200, 7], [200, 7]),
        (16, 2, [0] * 6 + [80, 7] * 3, [80, 7] * 3),
    ],
)
def test_a_transparent_colour_becomes_white(depth, colour_type, row, key):
    data = png(2, 1, [row], depth, colour_type, before=chunk(b"tRNS", bytes(key)))
    assert decode(data).pixels.tolist() == [[0, 255]]


def test_a_bmp_whose_alpha_is_all_zero_is_opaque():
    bgra = np.dstack([bgr(COLOUR), np.zeros(COLOUR.size[::-1], np.uint8)])
    assert np.array_equal(decode(cv2.imencode(".bmp", bgra)[1].tobytes()).pixels, bgr(COLOUR))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_orientation_is_applied_unless_declined(format, orientation):
    stored = Pillow.open(io.BytesIO(encoded(NOISE, format))).convert("RGB")
    data = encoded(NOISE, format, exif=exif(orientation))
    assert np.array_equal(decode(data, apply_exif=False).pixels, bgr(stored))
    stored.info["exif"] = exif(orientation).tobytes()
    stored = Pillow.open(io.BytesIO(encoded(stored, exif=exif(orientation))))
    assert np.array_equal(decode(data).pixels, bgr(ImageOps.exif_transpose(stored)))


@pytest.mark.parametrize("mode", ["1", "P", "CMYK"])
def test_a_compressed_tiff_of_any_mode_is_turned_once(mode):
    picture = COLOUR.convert(mode)
    turned = decode(encoded(picture, "TIFF", compression="tiff_lzw", exif=exif(6))).pixels
    assert np.array_equal(turned, np.rot90(decode(encoded(picture, "TIFF")).pixels, -1))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tags", [b"Exif\0\0junk", b"Exif\0\0II*\0\xff\xff\xff\x7f", exif(9)])
def test_broken_exif_is_ignored(tags):
    assert decode(encoded(COLOUR, "JPEG", exif=tags)).pixels.shape[:2] == COLOUR.size[::-1]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP"])
def test_dpi_is_the_files_own(format):
    assert decode(encoded(GREY, format, dpi=(300, 150))).dpi == (300, 150)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF"])
def test_dpi_turns_with_the_pixels_and_is_never_made_up(format):
    assert decode(encoded(GREY, format, dpi=(300, 150), exif=exif(6))).dpi == (150, 300)
    assert decode(encoded(GREY, format, exif=exif(1))).dpi is None


def test_a_phone_jpeg_with_a_second_picture_is_one_page():
    data = encoded(COLOUR, "MPO", save_all=True, append_images=[NOISE])
    assert np.array_equal(decode(data).pixels, decode(encoded(COLOUR, "JPEG")).pixels)
    assert imaging.inspect(data, Image(), Guard()).page_count == 1


@pytest.mark.parametrize("format", FORMATS)
def test_bytes_after_the_end_are_ignored(format):
    data = encoded(COLOUR, format)
    assert np.array_equal(decode(data + b"trailer" * 50).pixels, decode(data).pixels)


def test_png_text_and_profiles_are_never_read():
    bomb = zlib.compress(bytes(20 << 20))
    chunks = chunk(b"zTXt", b"XMP\0\0" + bomb) + chunk(b"iCCP", b"p\0\0" + bomb) + chunk(b"gAMA", b"x")
    damaged = chunk(b"tEXt", b"a\0b")[:-1] + b"!" + chunk(b"pHYs", bytes(9))[:-1] + b"!"
    assert decode(png(2, 1, [[0, 200]], before=chunks + damaged, after=chunks)).pixels.tolist() == [[0, 200]]


def test_no_colour_profile_is_applied():
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    plain, profiled = encoded(COLOUR, "JPEG"), encoded(COLOUR, "JPEG", icc_profile=profile)
    assert np.array_equal(decode(plain).pixels, decode(profiled).pixels)


@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF", "AVIF"])
def test_animation_is_refused(format):
    refused = failure(encoded(COLOUR, format, save_all=True, append_images=[ImageOps.invert(COLOUR)]))
    assert (refused.code, refused.message) == ("invalid_image", f"the {format} is animated")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("format", "lenient"),
    [*((it, False) for it in FORMATS), *((it, True) for it in FORMATS if it != "JPEG2000")],
)
def test_a_truncated_file_is_refused(format, lenient, monkeypatch):
    # A program that hosts an `Engine` may have set this for its own images.
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient)
    data = encoded(NOISE, format)
    for length in (0, 3, 20, 40, len(data) // 2, len(data) - 40):
        assert failure(data[:length]).code == "invalid_image"


def test_a_png_with_a_wrong_checksum_or_too_few_rows_is_refused():
    whole = png(16, 8, [[7] * 16] * 8)
    assert decode(whole).pixels.shape == (8, 16)
    assert failure(whole[:-13] + bytes([whole[-13] ^ 1]) + whole[-12:]).code == "invalid_image"
    assert failure(png(16, 8, [[7] * 16] * 7)).code == "invalid_image"
    assert failure(png(16, 8, [[7] * 32] * 7, colour_type=4)).code == "invalid_image"
    assert failure(png(16, 8, [[0] * 16] * 7, 8, 3, before=chunk(b"PLTE", bytes(3)))).code == "invalid_image"


@pytest.mark.parametrize("header", [(0, 1, 8, 0), (1, 0, 8, 0), (1, 1, 3, 0), (1, 1, 8, 9)])
def test_a_png_of_no_size_or_an_unknown_colour_type_is_refused(header):
    assert failure(png(*header[:2], [[0]], *header[2:])).code == "invalid_image"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("video", b"\0\0\0\x18ftypisom"),
        ("SVG", b'<?xml version="1.0"?>\n<!-- drawn -->\n<svg xmlns="">'),
        ("SVG", b"\xef\xbb\xbf<svg>"),
        ("HTML", b"<!DOCTYPE html><svg>"),
        ("JPEG XL", b"\xff\x0a\0"),
        ("ZIP", b"PK\x03\x04 a.pdf%PDF-1.4"),
        ("Netpbm", encoded(GREY, "PPM")[:20]),
    ],
)
def test_other_formats_are_refused_by_name(name, start):
    refused = failure(start + bytes(100))
    assert refused.code == "unsupported_format"
    assert refused.message.startswith(name)


def test_the_format_comes_from_the_bytes_and_not_the_name(tmp_path):
    (path := tmp_path / "page.jpg").write_bytes(encoded(GREY))
    assert imaging.inspect(path, Image(), Guard()).format == "png"
    refused = failure(path, Limits(formats=("jpeg",)))
    assert (refused.code, refused.limit) == ("unsupported_format", "formats")


def test_what_the_request_declares_must_match_the_header():
    data = encoded(GREY, "JPEG", exif=exif(6))
    assert decode(data, format="jpeg", width=GREY.width, height=GREY.height).pixels.shape == GREY.size
    for wrong in ({"format": "png"}, {"width": GREY.height}, {"height": GREY.width}):
        assert failure(data, **wrong).code == "invalid_image"


@pytest.mark.parametrize("format", FORMATS)
def test_each_limit_admits_its_value_and_refuses_one_more(format):
    data = encoded(GREY, format)
    sizes = {"max_input_bytes": len(data), "max_side": GREY.width, "max_pixels": GREY.width * GREY.height}
    decode(data, Limits(**sizes))
    for limit, size in sizes.items():
        refused = failure(data, Limits(**{limit: size - 1}))
        assert (refused.limit, refused.allowed, refused.actual) == (limit, size - 1, size)
    assert failure(data, Limits(max_temporary_bytes=sizes["max_pixels"] - 1)).limit == "max_temporary_bytes"


def test_an_avif_is_turned_upright():
    assert decode(encoded(COLOUR, "AVIF", exif=exif(6))).pixels.shape[:2] == COLOUR.size


def test_a_heic_is_read_upright_through_its_extra(monkeypatch):
    path = Path(__file__).with_name("sideways.heic")  # COLOUR, stored on its side by pillow-heif
    assert imaging.inspect(path, Image(), Guard()).format == "heic"
    assert np.abs(decode(path).pixels - bgr(COLOUR).astype(int)).mean() < 5
    assert failure(path.read_bytes()[:-200]).code == "invalid_image"
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    refused = failure(path)
    assert refused.code == "unsupported_format"
    assert 'pip install "pipeocr[heic]"' in refused.message


class Meddling(Guard):
    """Does something to the file once it is open."""

    def __init__(self, meddle):
        super().__init__()
        self.meddle = [meddle]

    def checkpoint(self, stage):
        while self.meddle:
            self.meddle.pop()()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PDF"])
def test_a_file_that_changes_meanwhile_gives_one_version_or_fails(format, tmp_path):
    path, other = tmp_path / "page", tmp_path / "other"
    path.write_bytes(encoded(GREY, format))
    other.write_bytes(encoded(NOISE, format))
    if os.name == "posix":  # Windows does not let an open file be replaced
        assert imaging.decode(path, Image(), Meddling(lambda: other.replace(path))).size == GREY.size
    with pytest.raises(OcrError, match="input_changed"):
        imaging.decode(path, Image(), Meddling(lambda: path.write_bytes(encoded(COLOUR, format))))


def test_a_cancelled_decode_stops():
    (cancel := threading.Event()).set()
    with pytest.raises(OcrError, match="cancelled"):
        imaging.decode(encoded(GREY), Image(), Guard(cancel=cancel))
