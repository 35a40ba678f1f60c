"""Damage that loses part of a PDF's page is refused, and a careless writer's file is not."""

import base64
import io
import zlib
from random import Random

import numpy as np
import pikepdf
import pytest
from pikepdf import Name
from PIL import Image as Pillow

from support.decoding import decode, failure
from support.drawing import encoded, page_of
from support.files import add_page, embedded_font, pdf_image, saved

SCAN = page_of(*(f"Ship {7919 * n} brought timber and salt" for n in range(12)), mode="L")
ROWS = "\n".join(f"BT /F 5 Tf 9 {5 * n} Td (Row {Random(n).random()}) Tj ET" for n in range(120))
AS_IT_IS = {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.none}


def fax():
    data = encoded(SCAN.convert("1", dither=0), "TIFF", compression="group4")
    tags = Pillow.open(io.BytesIO(data)).tag_v2
    return data[tags[273][0] :][: tags[279][0]]


CONTENTS = {
    "plain": (ROWS.encode(), []),
    "deflated": (zlib.compress(ROWS.encode()), [Name.FlateDecode]),
    "stored": (zlib.compress(ROWS.encode(), 0), [Name.FlateDecode]),
    "base 85": (
        base64.a85encode(zlib.compress(ROWS.encode())) + b"~>",
        [Name.ASCII85Decode, Name.FlateDecode],
    ),
}
IMAGES = {
    "deflated": (zlib.compress(SCAN.tobytes()), [Name.FlateDecode]),
    "JPEG": (encoded(SCAN, "JPEG"), [Name.DCTDecode]),
    "fax": (fax(), [Name.CCITTFaxDecode]),
}


def two_pages(place, data, filters):
    """The first page draws `data` in the given place. The second shares its resources, and does not."""
    document = pikepdf.new()
    if place == "image":
        stream = pdf_image(document, SCAN)
    else:
        stream = document.make_stream(b"", Subtype=Name.Form, BBox=[0, 0, 600, 600])
    stream.write(data, filter=pikepdf.Array(filters) if filters else None)
    if filters == [Name.CCITTFaxDecode]:
        stream.BitsPerComponent, stream.DecodeParms = 1, [{"/K": -1, "/Columns": SCAN.width}]
    scale = "200 0 0 200 300 300 cm" if place == "image" else ""
    first = add_page(document, (600, 600), f"BT /F 9 Tf 400 9 Td (Stamp) Tj ET {scale} /X Do", {"X": stream})
    if place == "page":
        first.Contents = stream
    add_page(document, (600, 600), "BT /F 9 Tf 9 9 Td (Second) Tj ET").Resources = first.Resources
    return saved(document, **AS_IT_IS)


def overwritten(pdf, at, damage):
    return pdf[:at] + damage + pdf[at + len(damage) :]


@pytest.mark.parametrize(
    ("place", "kind"),
    [
        *((place, kind) for place in ("page", "form") for kind in CONTENTS),
        *(("image", kind) for kind in IMAGES),
    ],
)
def test_a_sector_of_zeros_anywhere_in_an_object_spoils_only_its_own_page(place, kind):
    data, filters = (IMAGES if place == "image" else CONTENTS)[kind]
    pdf = two_pages(place, data, filters)
    assert decode(pdf, page=0, dpi=36).index == 0
    start = pdf.index(data)
    for at in (pdf.rindex(b"endobj", 0, start) + 7, start - 20, start, start + len(data) // 3):
        damaged = overwritten(pdf, at, bytes(512))
        assert failure(damaged, page=0, dpi=36).code == "invalid_image"
    assert decode(damaged, page=1, dpi=36).pixels.min() < 255


@pytest.mark.parametrize("place", ["page", "image"])
def test_deflated_data_with_noise_in_it_or_cut_short_is_refused(place):
    data, filters = (IMAGES if place == "image" else CONTENTS)["deflated"]
    noisy = [overwritten(data, len(data) // 2, Random(seed).randbytes(40)) for seed in range(5)]
    for damaged in (*noisy, data[: len(data) // 2]):
        assert failure(two_pages(place, damaged, filters), page=0, dpi=36).code == "invalid_image"


def test_a_damaged_font_is_refused():
    document = pikepdf.new()
    font, [codes] = embedded_font(document, "Total")
    add_page(document, (200, 50), f"BT /E 14 Tf 12 20 Td {codes} Tj ET").Resources.Font.E = font
    pdf, file = saved(document), font.DescendantFonts[0].FontDescriptor.FontFile2.read_raw_bytes()
    assert failure(overwritten(pdf, pdf.index(file) + len(file) // 2, bytes(512))).code == "invalid_image"


@pytest.mark.parametrize("place", ["page", "image"])
def test_what_careless_writers_leave_is_read(place):
    data, filters = (IMAGES if place == "image" else CONTENTS)["deflated"]
    pdf, packer = two_pages(place, data, filters), zlib.compressobj()
    flushed = packer.compress(zlib.decompress(data)) + packer.flush(zlib.Z_SYNC_FLUSH)
    length = f"/Length {len(data)}".encode()
    files = [
        two_pages(place, it, filters) for it in (data[:-4], data[:-4] + b"oops", data + bytes(99), flushed)
    ]
    files += [
        pdf.replace(length, b"/Length 7".ljust(len(length))),
        pdf.replace(b"startxref\n", b"startxref\n9"),
    ]
    for irregular in files:
        assert np.array_equal(decode(irregular, page=0, dpi=36).pixels, decode(pdf, page=0, dpi=36).pixels)


def test_a_page_may_be_empty_or_name_an_image_that_it_never_had_or_hold_zeros_in_one():
    document = pikepdf.new()
    del add_page(document, (99, 99), "").Contents
    add_page(document, (99, 99), "/Gone Do BT /F 9 Tf 9 9 Td (Here) Tj ET")
    add_page(document, (99, 99), f"99 0 0 99 0 0 cm BI /W 16 /H 16 /BPC 8 /CS /G ID {chr(0) * 256} EI")
    assert [decode(saved(document), page=n).pixels.min() < 128 for n in range(3)] == [False, True, True]
