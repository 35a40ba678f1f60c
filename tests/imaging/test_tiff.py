import io
import struct
import zlib
from random import Random

import numpy as np
import pytest
from PIL import Image as Pillow

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image
from support.decoding import COLOUR, GREY, NOISE, bgr, decode, failure
from support.drawing import encoded, page_of

FAX = page_of(*(f"Ship {7919 * n} brought timber and salt" for n in range(12))).convert("1", dither=0)


def tiff_of(*pages, **settings):
    return encoded(
        pages[0], "TIFF", save_all=True, append_images=[page.copy() for page in pages[1:]], **settings
    )


@pytest.mark.parametrize("settings", [{}, {"compression": "tiff_lzw"}])
def test_each_page_of_a_tiff_is_its_own(tmp_path, settings):
    (path := tmp_path / "pages.tif").write_bytes(data := tiff_of(COLOUR, GREY, NOISE, **settings))
    for source in (data, path):
        assert imaging.inspect(source, Image(), Guard()).page_count == 3
        for index, expected in enumerate([bgr(COLOUR), GREY, bgr(NOISE)]):
            page = decode(source, page=index)
            assert (page.index, page.count) == (index, 3)
            assert np.array_equal(page.pixels, expected)


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
def test_each_page_of_a_tiff_has_its_own_jpeg_tables(mode):
    data = tiff_of(NOISE.convert(mode), COLOUR.convert(mode), compression="jpeg")
    (expected := Pillow.open(io.BytesIO(data))).seek(1)
    assert np.array_equal(decode(data, page=1).pixels, expected if mode == "L" else bgr(expected))


def test_a_file_of_several_pages_needs_a_page_that_exists():
    assert "2 pages" in failure(tiff_of(GREY, GREY)).message
    assert failure(tiff_of(GREY, GREY), page=2).code == "invalid_request"
    assert failure(encoded(GREY), page=1).code == "invalid_request"
    assert decode(encoded(GREY), page=0).count == 1


def test_a_thumbnail_in_a_tiff_is_not_a_page():
    data = tiff_of(NOISE, GREY, tiffinfo={254: 0})
    full_size = struct.pack("<HHII", 254, 4, 1, 0)
    assert np.array_equal(decode(data.replace(full_size, struct.pack("<HHII", 254, 4, 1, 1), 1)).pixels, GREY)


def test_a_tiff_that_has_lost_its_last_pages_is_refused_whole():
    data = tiff_of(GREY, GREY, GREY, compression="tiff_lzw")
    assert failure(data[: len(data) * 3 // 4], page=0).code == "invalid_image"


def test_a_tiff_with_too_few_strips_is_refused():
    declared, taller = (struct.pack("<HHII", 257, 4, 1, GREY.height * times) for times in (1, 2))
    assert failure(encoded(GREY, "TIFF").replace(declared, taller)).code == "invalid_image"


def deep_tiff(samples, deflate=False, photometric=1):
    """In the array's own type and byte order, which Pillow will not save."""
    order = ">" if samples.dtype.byteorder == ">" else "<"
    data = zlib.compress(samples.tobytes()) if deflate else samples.tobytes()
    height, width = samples.shape
    tags = {256: width, 257: height, 258: 8 * samples.itemsize, 259: 8 if deflate else 1, 262: photometric}
    tags |= {273: 8, 278: height, 279: len(data), 339: " uif".index(samples.dtype.kind)}
    header = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HI", 42, 8 + len(data))
    entries = b"".join(struct.pack(f"{order}HHII", tag, 4, 1, value) for tag, value in tags.items())
    return header + data + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["u2", "i2", "i4", "f4"])
def test_deep_samples_are_read_in_either_byte_order(kind, order, deflate):
    samples = (np.asarray(GREY, int) * (257 if kind == "u2" else 100)).astype(order + kind)
    assert np.array_equal(decode(deep_tiff(samples, deflate)).pixels, GREY)


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("kind", ["<u2", "<f4", ">f4"])
def test_deep_grey_whose_zero_is_white_is_not_inverted(kind, deflate):
    samples = ((255 - np.asarray(GREY, int)) * 257).astype(kind)
    assert np.array_equal(decode(deep_tiff(samples, deflate, photometric=0)).pixels, GREY)


def fax_with(damage, **settings):
    data = encoded(FAX, "TIFF", **settings)
    return data[: len(data) // 2] + damage + data[len(data) // 2 + len(damage) :]


@pytest.mark.parametrize("damage", [bytes(64), Random(0).randbytes(256)], ids=["zeros", "noise"])
@pytest.mark.parametrize("settings", [{}, {"tiffinfo": {266: 2}}, {"strip_size": 8000}])
def test_damage_in_group_4_data_is_refused_and_then_forgotten(settings, damage):
    assert failure(fax_with(damage, compression="group4", **settings)).code == "invalid_image"
    assert np.array_equal(decode(fax_with(b"", compression="group4", **settings)).pixels, FAX.convert("L"))


def test_a_group_4_strip_may_run_on_past_its_end():
    data = encoded(FAX, "TIFF", compression="group4")
    (length,) = Pillow.open(io.BytesIO(data)).tag_v2[279]
    exact, generous = (struct.pack("<HHII", 279, 4, 1, count) for count in (length, len(data) - 8))
    assert exact in data
    assert np.array_equal(decode(data.replace(exact, generous)).pixels, FAX.convert("L"))


def test_a_group_3_fax_with_a_bad_row_is_read():
    pixels = decode(fax_with(b"\x55\xaa", compression="group3")).pixels
    assert (pixels != FAX.convert("L")).any(axis=1).sum() <= 2
