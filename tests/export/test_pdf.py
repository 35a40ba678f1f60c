import io
import re
import sys

import numpy as np
import pikepdf
import pytest
from msgspec.structs import replace
from PIL import Image as Pillow

from pipeocr.export import export
from pipeocr_protocol import Image, OcrError, Pixels
from support.drawing import Sheet, bounds, encoded
from support.pdfs import assert_sound, difference, made_visible, pdftotext, rendered, selectable_words
from support.transcripts import PROSE, Transcript, saying, words_in

# What a camera stores for each EXIF orientation: the upright picture, after this.
T = Pillow.Transpose
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def letter():
    return Transcript(760, 300).paragraph(30, 20, *PROSE).paragraph(30, 190, "Yours faithfully,", "Ada Quill")


def searchable(image, result):
    return export("pdf", [result], encoded(image))


def stored_image(pdf, page=0):
    with pikepdf.open(io.BytesIO(pdf)) as document:
        stream = document.pages[page].Resources.XObject.Scan
        return stream.Filter, stream.read_raw_bytes()


def assert_words_in_place(pdf, result, pixels=3):
    found = selectable_words(pdf, (result.width, result.height), result.rotation)
    assert [text for text, _ in found] == [word.text for word in words_in(result)]
    for (_, box), word in zip(found, words_in(result), strict=True):
        assert box == pytest.approx(bounds(word.quad), abs=pixels)


@pytest.mark.parametrize("degrees", [0, 0.6, -2, 5, -12, 30, 90, 180, 270, 94, 177])
def test_words_lie_over_the_image_and_come_out_in_order(degrees, tmp_path):
    image, result = letter().turned(degrees)
    pdf = searchable(image, result)
    assert_sound(pdf, tmp_path)
    assert pdftotext(pdf).split() == result.text.split()
    assert_words_in_place(pdf, result)
    upright = image.rotate(-result.rotation, expand=True)
    assert difference(rendered(pdf, upright.size), upright) == 0


def test_poppler_finds_the_same_lines_and_boxes():
    result = letter().result(dpi=(72.0, 72.0))
    pdf = searchable(letter().image, result)
    assert list(filter(None, pdftotext(pdf).strip().splitlines())) == [line.text for line in result.lines]
    found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">', pdftotext(pdf, "-bbox"))
    assert np.allclose(np.array(found, float), [bounds(word.quad) for word in words_in(result)], atol=1)


@pytest.mark.parametrize("degrees", [0, 3])
def test_two_columns_come_out_one_after_the_other(degrees):
    transcript = (
        Transcript(1100, 300).paragraph(30, 30, *PROSE, size=16).paragraph(570, 30, *PROSE[::-1], size=16)
    )
    image, result = transcript.turned(degrees)
    assert pdftotext(searchable(image, result)).split() == result.text.split()


def test_loosely_set_columns_are_not_taken_for_a_table():
    transcript = Transcript(1100, 300)
    for x, texts in (30, PROSE), (570, PROSE[::-1]):
        transcript.add(*(transcript.line(x, 30 + 32 * n, text, size=16) for n, text in enumerate(texts)))
    assert (
        pdftotext(searchable(transcript.image, transcript.result())).split()
        == transcript.result().text.split()
    )


@pytest.mark.parametrize("degrees", [0, 2, 90])
def test_a_receipt_is_read_across_its_rows(degrees):
    rows = [["Sourdough loaf", "2", "9.00"], ["Tea", "", "2.40"], ["Almond tart", "1", "4.25"]]
    image, result = Transcript().table(30, 30, rows, width=280).turned(degrees)
    pdf = searchable(image, result)
    for flags in ("-layout",), ():
        found = pdftotext(pdf, *flags).strip().splitlines()
        assert [row.split() for row in found if row] == [" ".join(row).split() for row in rows]
    assert len({len(row) for row in found if row}) == 1 or degrees == 2
    assert_words_in_place(pdf, result)


def test_the_text_made_visible_covers_the_ink():
    image, result = letter().turned(8)
    shown = np.asarray(rendered(made_visible(searchable(image, result)), image.size), int)
    red, ink = np.argwhere(shown[..., 0] - shown[..., 1] > 100), np.argwhere(np.asarray(image)[..., 0] < 128)
    assert np.allclose([red.min(0), red.max(0)], [ink.min(0), ink.max(0)], atol=8)


@pytest.mark.parametrize("degrees", [0, 6, 90])
def test_chinese_japanese_and_characters_beyond_the_basic_plane(degrees):
    transcript = Transcript(600, 160).paragraph(
        30, 30, "港务长记下了每一艘进港的船，2024年 共计", "𠮷野家で café を飲む", face="cjk"
    )
    image, result = transcript.turned(degrees)
    pdf = searchable(image, result)
    assert pdftotext(pdf).split() == result.text.split()
    assert_words_in_place(pdf, result)


def test_vertical_columns_are_read_downwards_from_the_right():
    transcript = Transcript(260, 260)
    transcript.add(
        *(
            transcript.column(200 - 32 * n, 30, text)
            for n, text in enumerate(["春眠不觉晓", "处处闻啼鸟", "夜来风雨声"])
        )
    )
    pdf = searchable(transcript.image, transcript.result())
    assert pdftotext(pdf).split() == transcript.result().text.split()
    assert_words_in_place(pdf, transcript.result())


@pytest.mark.parametrize("degrees", [0, 2])
def test_right_to_left_text_comes_out_in_its_logical_order(degrees):
    transcript = Transcript(500, 120)
    for y, text in (20, "שלום עולם 2024 טוב"), (60, "مرحبا بالعالم"):
        line = transcript.line(30, y, " ".join(text.split()[::-1]))
        transcript.add(replace(line, text=text, words=line.words[::-1]))
    image, result = transcript.turned(degrees)
    pdf = searchable(image, result)
    assert re.findall(r"\w+", pdftotext(pdf)) == result.text.split()
    assert {text for text, _ in selectable_words(pdf, image.size)} == set(result.text.split())


def test_words_that_touch_stay_apart_and_a_line_without_words_keeps_its_spaces():
    transcript = Transcript(500, 120)
    one, two = (line := transcript.line(30, 20, "touching words")).words
    wider = replace(one, quad=(one.quad[0], two.quad[0], two.quad[3], one.quad[3]))
    transcript.add(
        replace(line, words=(wider, two)),
        replace(transcript.line(30, 52, "a line that has no words"), words=()),
    )
    assert pdftotext(searchable(transcript.image, transcript.result())).strip() == transcript.result().text


def test_pdf_syntax_in_the_text_stays_text(tmp_path):
    result = saying(r") Tj ET (\ %> <<", "a\x00b")
    pdf = searchable(Sheet(result.width, result.height).image, result)
    assert_sound(pdf, tmp_path)
    assert pdftotext(pdf).split() == [")", "Tj", "ET", "(\\", "%>", "<<", "a�b"]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_every_exif_orientation_is_shown_upright(format, orientation):
    transcript = letter()
    exif = Pillow.Exif()
    exif[274] = orientation
    stored = transcript.image.transpose(STORED[orientation]) if orientation in STORED else transcript.image
    source = encoded(stored, format, exif=exif, **({"quality": 95} if format == "JPEG" else {}))
    assert (
        difference(
            rendered(export("pdf", [transcript.result()], source), transcript.image.size), transcript.image
        )
        == 0
    )
    as_stored = replace(transcript.result(), width=stored.width, height=stored.height, blocks=())
    assert (
        difference(rendered(export("pdf", [as_stored], source, Image(apply_exif=False)), stored.size), stored)
        == 0
    )


@pytest.mark.parametrize(
    ("mode", "progressive"), [("L", False), ("RGB", False), ("RGB", True), ("CMYK", False)]
)
def test_a_jpeg_is_embedded_byte_for_byte(mode, progressive, tmp_path):
    transcript = letter()
    source = encoded(transcript.image.convert(mode), "JPEG", quality=95, progressive=progressive)
    pdf = export("pdf", [transcript.result()], source)
    assert stored_image(pdf) == ("/DCTDecode", source)
    assert (
        difference(rendered(pdf, transcript.image.size), transcript.image) < 0.05
    )  # inks are greyer than black
    assert_sound(pdf, tmp_path)


@pytest.mark.parametrize(
    ("format", "mode"),
    [("PNG", mode) for mode in ("1", "L", "P", "RGB", "RGBA", "LA")]
    + [("BMP", "RGB"), ("GIF", "P"), ("TIFF", "L")],
)
def test_other_images_lose_nothing(format, mode, tmp_path):
    transcript = letter()
    transcript.sheet.draw.rectangle((500, 200, 600, 260), "orange")
    image = transcript.image.convert(mode)
    pdf = export("pdf", [transcript.result()], encoded(image, format))
    assert rendered(pdf, image.size).tobytes() == image.convert("RGB").tobytes()
    assert len(pdf) < 5 * len(encoded(image)) + 4000
    assert_sound(pdf, tmp_path)


@pytest.mark.parametrize(
    "settings",
    [{}, {"compression": "group3"}, {"compression": "group4"}, {"compression": "group4", "strip_size": 2000}]
    + [{"compression": "group4", "tiffinfo": {tag: value}} for tag, value in ((262, 0), (266, 2))],
)
def test_a_one_bit_scan_stays_small(settings, tmp_path):
    transcript = letter()
    image = transcript.image.convert("1", dither=Pillow.Dither.NONE)
    pdf = export("pdf", [transcript.result()], encoded(image, "TIFF", **settings))
    kind, data = stored_image(pdf)
    assert kind == "/CCITTFaxDecode"
    assert len(data) < image.width * image.height / 8 / 8
    assert difference(rendered(pdf, image.size), image) == 0
    assert_sound(pdf, tmp_path)


def test_a_fax_gives_the_pages_that_were_read_at_their_true_size():
    proofs = [Transcript(408, 196, "1").paragraph(30, 30, f"Page number {n}") for n in range(3)]
    images = [transcript.image for transcript in proofs]
    source = encoded(
        images[0], "TIFF", save_all=True, append_images=images[1:], compression="group4", dpi=(204, 98)
    )
    pdf = export("pdf", [proofs[n].result(page=n, page_count=3, dpi=(204.0, 98.0)) for n in (0, 2)], source)
    assert pdftotext(pdf).replace("\n", "") == "Page number 0\fPage number 2\f"
    assert difference(rendered(pdf, (408, 196), page=1), images[2]) == 0
    with pikepdf.open(io.BytesIO(pdf)) as document:
        assert list(document.pages[0].MediaBox) == [0, 0, 144, 144]


def test_raw_pixels_can_be_the_source():
    transcript = letter()
    pdf = export(
        "pdf",
        [transcript.result()],
        transcript.image.tobytes(),
        Image(pixels=Pixels("rgb8", *transcript.image.size)),
    )
    assert difference(rendered(pdf, transcript.image.size), transcript.image) == 0


def test_a_very_long_screenshot_fits_the_largest_page():
    transcript = Transcript(300, 30_000, "1").paragraph(30, 29_900, "the very end")
    pdf = searchable(transcript.image, transcript.result())
    assert pdftotext(pdf).strip() == "the very end"
    with pikepdf.open(io.BytesIO(pdf)) as document:
        assert list(document.pages[0].MediaBox) == [0, 0, 144, 14_400]


def test_the_same_input_gives_the_same_bytes():
    assert searchable(letter().image, letter().result()) == searchable(letter().image, letter().result())


@pytest.mark.parametrize(
    ("results", "source", "code"),
    [
        ([], encoded(letter().image), "invalid_request"),
        ([letter().result()], encoded(Sheet(300, 760).image), "invalid_request"),
        ([letter().result(page=1, page_count=2)], encoded(letter().image), "invalid_request"),
        ([letter().result()], encoded(letter().image)[:-200], "invalid_image"),
        ([letter().result()], b"%PDF-1.4 and no more", "invalid_image"),
    ],
    ids=["no results", "another shape", "no such page", "truncated", "damaged"],
)
def test_results_and_a_source_that_do_not_belong_together_are_refused(results, source, code):
    with pytest.raises(OcrError) as raised:
        export("pdf", results, source)
    assert raised.value.code == code


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pikepdf", None)
    with pytest.raises(OcrError, match=r"unavailable: .*pip install.*\[pdf\]"):
        searchable(letter().image, letter().result())


@pytest.mark.parametrize("degrees", [0, 4])
def test_what_the_engine_reads_comes_back_from_the_pdf(engine, degrees):
    image, truth = letter().turned(degrees)
    source = encoded(image)
    pdf = export("pdf", [engine.read(source)], source)
    assert pdftotext(pdf).split() == truth.text.split()
    assert_words_in_place(pdf, truth, pixels=12)
