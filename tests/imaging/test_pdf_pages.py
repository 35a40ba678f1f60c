import io
import sys
import zlib

import numpy as np
import pikepdf
import pytest
from PIL import Image as Pillow

from pipeocr import Options, imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Limits
from support.decoding import decode, failure
from support.drawing import bounds, encoded, page_of
from support.files import add_page, pdf_image, saved, typed_pdf

SCAN = page_of("Total 4.50", mode="L").resize((301, 107))
TEXT = "BT /F 9 Tf 2 2 Td (Stamp) Tj ET"


def scanned(dpi, more="", change=None, **entries):
    document = pikepdf.new()
    width, height = (side * 72 / dpi for side in SCAN.size)
    image = pdf_image(document, SCAN)
    if change:
        change(image)
    add_page(
        document, (width, height), f"q {width} 0 0 {height} 0 0 cm /I Do Q {more}", {"I": image}, **entries
    )
    return saved(document)


@pytest.mark.parametrize("dpi", [72, 96, 150, 300, 1200])
def test_a_scan_comes_back_pixel_for_pixel(dpi):
    page = decode(scanned(dpi))
    assert page.dpi == (dpi, dpi)
    assert np.array_equal(page.pixels, SCAN)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_page_is_turned_as_a_viewer_turns_it(turns):
    assert np.array_equal(decode(scanned(300, Rotate=90 * turns)).pixels, np.rot90(SCAN, -turns))


def test_the_raster_covers_the_crop_box():
    assert np.array_equal(decode(scanned(72, CropBox=[20, 7, 220, 97])).pixels, SCAN.crop((20, 10, 220, 100)))


def test_a_scan_in_strips_inside_a_scaled_form_is_still_followed():
    document = pikepdf.new()
    strips = {f"I{row}": pdf_image(document, Pillow.new("L", (400, 20), row)) for row in range(20)}
    content = " ".join(f"q 400 0 0 20 0 {row * 20} cm /I{row} Do Q" for row in range(20))
    form = document.make_stream(content.encode(), Subtype=pikepdf.Name.Form, BBox=[0, 0, 400, 400])
    form.Matrix, form.Resources = (
        [0.5, 0, 0, 0.5, 0, 0],
        pikepdf.Dictionary(XObject=pikepdf.Dictionary(**strips)),
    )
    add_page(document, (100, 100), "0.5 0 0 0.5 0 0 cm /X Do", {"X": form})
    assert decode(saved(document)).dpi == (288, 288)


@pytest.mark.parametrize(
    ("data", "dpi"),
    [
        (typed_pdf("Drawn"), 200),
        (scanned(72, TEXT), 200),
        (scanned(300, TEXT), 300),
        (scanned(1200, TEXT), 600),
        (scanned(72, f"3 Tr {TEXT}"), 72),
        (scanned(72, "30 0 0 10 0 0 cm /I Do"), 200),
        (scanned(2400, MediaBox=[0, 0, 200, 200]), 200),
    ],
    ids=["drawn", "coarse backdrop", "stamped", "fine backdrop", "invisible text", "pasted image", "logo"],
)
def test_drawn_content_is_never_rendered_coarsely(data, dpi):
    assert decode(data).dpi == (dpi, dpi)


def test_a_scan_of_absurd_resolution_is_still_a_coded_error():
    assert failure(scanned(0.01)).limit == "max_pixels"


def test_dpi_overrides_the_scan_and_means_nothing_for_an_image():
    assert decode(scanned(72), dpi=144).pixels.shape == (214, 602)
    assert decode(encoded(SCAN), dpi=144).pixels.shape == (107, 301)


def test_a_large_page_is_coarsened_to_fit_but_only_so_far():
    data = typed_pdf("Poster", size=(720, 720))
    assert 140 <= decode(data, Limits(max_pixels=1500**2)).dpi[0] <= 150
    assert 140 <= decode(data, Limits(max_side=1500)).dpi[0] <= 150
    assert failure(data, Limits(max_pixels=1500**2), dpi=200).limit == "max_pixels"
    assert failure(data, Limits(max_pixels=900**2)).limit == "max_pixels"


def test_an_embedded_image_answers_to_max_pixels():
    def inflate(image):
        image.Width = image.Height = 60_000

    assert failure(scanned(72, change=inflate), dpi=72).limit == "max_pixels"


def test_pages_are_read_by_number(engine):
    data = typed_pdf("First page", "Second page", "Third page")
    assert engine.inspect(data).page_count == 3
    result = engine.read(data, page=1)
    assert (result.page, result.page_count, result.text) == (1, 3, "Second page")
    assert failure(data).code == failure(data, page=3).code == "invalid_request"


def test_the_value_in_a_filled_form_is_read(engine):
    document = pikepdf.new()
    page = add_page(document, (200, 50), "")
    field = document.make_indirect(
        pikepdf.Object.parse(
            b"<</Subtype/Widget/FT/Tx/T(a)/V(Filled in)/DA(/F 14 Tf 0 g)/Rect[10 10 190 40]/F 4>>"
        )
    )
    page.Annots = [field]
    document.Root.AcroForm = pikepdf.Dictionary(Fields=[field], NeedAppearances=True, DR=page.Resources)
    assert engine.read(saved(document)).text == "Filled in"


def test_an_encrypted_pdf_opens_with_either_password_or_with_none_if_it_needs_none():
    document = pikepdf.open(io.BytesIO(scanned(72)))
    locked, restricted = io.BytesIO(), io.BytesIO()
    document.save(locked, encryption=pikepdf.Encryption(user="a", owner="b"))
    document.save(restricted, encryption=pikepdf.Encryption(owner="b"))
    assert failure(locked.getvalue()).code == "encrypted_document"
    assert failure(saved(pikepdf.new())).code == "invalid_image"
    assert np.array_equal(decode(restricted.getvalue()).pixels, SCAN)
    for file, password in (locked, "a"), (locked, "b"), (restricted, "meant for another file"):
        assert np.array_equal(decode(file.getvalue(), password=password).pixels, SCAN)
    assert imaging.inspect(locked.getvalue(), Image(password="a"), Guard()).page_count == 1
    refused = failure(locked.getvalue(), password="sesame")
    assert refused.code == "encrypted_document"
    assert "sesame" not in refused.message


def test_user_unit_counts_in_the_resolution():
    page = decode(scanned(300, UserUnit=2))
    assert page.dpi == (150, 150)
    assert np.array_equal(page.pixels, SCAN)
    assert decode(scanned(300, UserUnit=2), dpi=300).size == (602, 214)
    drawn = pikepdf.new()
    add_page(drawn, (72, 36), TEXT, UserUnit=2.5)
    assert (decode(saved(drawn)).size, decode(saved(drawn)).dpi) == ((500, 250), (200, 200))


def test_a_damaged_pdf_says_so():
    def garble(image):
        image.write(b"not a JPEG", filter=pikepdf.Name.DCTDecode)

    data = scanned(72)
    for damaged in (data[: len(data) // 2], b"%PDF-1.7\n", scanned(72, change=garble)):
        refused = failure(damaged)
        assert refused.code == "invalid_image"
        assert "damaged" in refused.message


def holding(data, codec, **entries):
    def change(image):
        image.write(data, filter=pikepdf.Name(f"/{codec}Decode"))
        for key, value in entries.items():
            image[f"/{key}"] = value

    return change


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize(
    ("data", "codec"),
    [
        (b"not a JPEG", "DCT"),
        (encoded(SCAN, "JPEG")[:1500], "DCT"),
        (zlib.compress(SCAN.tobytes())[:900], "Flate"),
    ],
    ids=["undecodable", "half a JPEG", "half the samples"],
)
def test_a_broken_scan_is_refused_though_the_page_is_not_blank(data, codec, rotate):
    stamp = "BT /F 9 Tf 20 20 Td (Stamp) Tj ET"
    assert failure(scanned(72, stamp, holding(data, codec), Rotate=rotate)).code == "invalid_image"


@pytest.mark.parametrize("paper", [0, 128])
def test_a_whole_scan_on_black_or_grey_is_read(paper):
    scan = page_of("Total", mode="L", ink=255, paper=paper).resize(SCAN.size)
    jpeg, nibbles = encoded(scan, "JPEG"), bytes((SCAN.width + 1) // 2 * SCAN.height)
    for change in (
        holding(jpeg, "DCT"),
        holding(jpeg[:-2], "DCT"),
        holding(zlib.compress(scan.tobytes()), "Flate"),
    ):
        assert decode(scanned(72, change=change)).pixels[-1, 0] == paper
    assert decode(scanned(72, change=holding(zlib.compress(nibbles), "Flate", BitsPerComponent=4)))


@pytest.mark.parametrize(
    ("more", "entries", "page"),
    [("", {}, {}), ("", {"Decode": [1, 0]}, {}), ("", {}, {"Rotate": 180}), ("0 0 9 9 re f", {}, {})],
)
def test_a_jpeg_scan_is_what_pdfium_would_show(more, entries, page, monkeypatch):
    data = scanned(300, more, holding(encoded(SCAN, "JPEG"), "DCT", **entries), **page)
    direct = decode(data).pixels
    monkeypatch.setattr("pipeocr.imaging.pdf.bare_scan", lambda *arguments: None)
    assert np.abs(direct.astype(int) - decode(data).pixels).max() <= 1


def test_a_scan_that_is_a_stencil_is_read():
    def stencil(image):
        del image.ColorSpace
        holding(zlib.compress(bilevel.tobytes()), "Flate", BitsPerComponent=1, ImageMask=True)(image)

    bilevel = SCAN.convert("1", dither=0)
    assert np.array_equal(decode(scanned(72, change=stencil)).pixels, bilevel.convert("L"))


def test_a_pdf_that_viewers_repair_is_read():
    data = scanned(72)
    for mangled in (b"HTTP/1.1 200 OK\r\n\r\n" + data, data.replace(b"startxref\n", b"startxref\n9")):
        assert np.array_equal(decode(mangled).pixels, SCAN)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    refused = failure(typed_pdf("Total"))
    assert refused.code == "unavailable"
    assert 'pip install "pipeocr[pdf]"' in refused.message


class Counted(io.BytesIO):
    total = 0

    def readinto(self, buffer):
        self.total += len(buffer)
        return super().readinto(buffer)

    def read(self, size=-1):
        self.total += len(data := super().read(size))
        return data


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_a_late_page_reads_little_of_a_long_file(format):
    if format == "PDF":
        pytest.importorskip("pikepdf", minversion="9")  # earlier ones read every object as they open a file
    noise = Pillow.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8))
    file = Counted(data := encoded(noise, format, save_all=True, append_images=[noise] * 59))
    page = imaging.decode(file, Image(page=59), Guard())
    assert page.index == 59
    assert 0 < file.total < len(data) / 5


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_a_long_file_is_indexed_once_but_again_when_it_changes(format, tmp_path, monkeypatch):
    def write(shade, count):
        pages = [Pillow.new("L", (40, 40), shade + n % 2 * 100) for n in range(count)]
        path.write_bytes(encoded(pages[0], format, save_all=True, append_images=pages[1:]))

    def reads_for(page):
        reads.clear()
        return decode(path, page=page), len(reads)

    class Watched(io.BufferedReader):
        def seek(self, *place):
            reads.append(place)
            return super().seek(*place)

    path, reads = tmp_path / "long", []
    monkeypatch.setattr(imaging.files, "_CLOCK_STEP_NS", 0)
    monkeypatch.setattr(imaging.files, "_open", lambda path, guard: Watched(io.FileIO(path)))
    write(0, 300)
    (_, at_first), (page, later) = reads_for(298), reads_for(299)
    assert page.pixels.max() == 100
    assert later < at_first / 5
    write(50, 301)
    page, _ = reads_for(299)
    assert (page.count, page.pixels.max()) == (301, 150)


def test_a_fax_is_read_with_square_pixels_and_reported_in_its_own(engine):
    square = page_of("Invoice 2041 is overdue", "Please pay 75.20 today", size=30, mode="L")
    fax = square.resize((square.width, round(square.height * 98 / 204))).convert(
        "1", dither=Pillow.Dither.NONE
    )
    result = engine.read(encoded(fax, "TIFF", compression="group3", dpi=(204, 98)), Options(characters=True))
    assert result.text == "Invoice 2041 is overdue\nPlease pay 75.20 today"
    assert (result.width, result.height, result.dpi) == (*fax.size, (204, 98))
    line = result.lines[-1]
    for part in (line, line.words[0], line.words[0].characters[0]):
        _, top, _, bottom = bounds(part.quad)
        assert (top + bottom) / 2 == pytest.approx(93 * 98 / 204, abs=4)
