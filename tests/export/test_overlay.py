import io

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image as Pillow

from pipeocr.export import export, overlay
from pipeocr_protocol import OcrError, PageWarning
from support.drawing import box, encoded
from support.pdfs import difference
from support.transcripts import PROSE, Transcript


def drawn(result, source):
    return Pillow.open(io.BytesIO(export("overlay", [result], source)), formats=["PNG"]).convert("RGB")


def has(image, colour, x, y):
    return (np.asarray(image)[y - 1 : y + 2, x - 1 : x + 2] == overlay.PALETTE[colour]).all(axis=2).any()


@pytest.mark.parametrize("speck", ["grey", "red"])
def test_lines_words_cells_omissions_and_the_order_are_drawn_in_their_places(speck):
    transcript = Transcript().paragraph(40, 30, *PROSE).table(40, 200, [["a", "b"], ["c", ""]])
    transcript.sheet.draw.point((0, 0), speck)
    result = transcript.result(warnings=(PageWarning("unread", "", (box(700, 300, 800, 340),)),))
    image = drawn(result, encoded(transcript.image))
    assert image.size == transcript.image.size
    assert image.getpixel((0, 0)) == pytest.approx(
        (transcript.image.convert("L").getpixel((0, 0)),) * 3, abs=13
    )
    for line in result.lines:
        assert has(image, overlay.LINE, *line.quad[2])
        assert has(image, overlay.ORDER, line.quad[0][0] - 1, line.quad[0][1] + 1)
    x, y = result.lines[0].words[0].quad[1]
    assert has(image, overlay.WORD, x, y + 10)
    assert has(image, overlay.CELL, 440, 272)
    assert has(image, overlay.LEFT_OUT, 750, 340)
    assert difference(image, transcript.image) < 0.06


def test_it_shows_the_page_of_a_pdf_that_the_result_is_for():
    pages = [Transcript().paragraph(40, y, *PROSE).image for y in (30, 230)]
    source = encoded(pages[0], "PDF", save_all=True, append_images=pages[1:], resolution=150, quality=95)
    blank = Transcript().result(page=1, page_count=2, dpi=(150.0, 150.0))
    assert difference(drawn(blank, source), pages[1]) == 0


@pytest.mark.parametrize(
    ("results", "code"),
    [
        ([], "invalid_request"),
        ([Transcript().result()] * 2, "invalid_request"),
        ([Transcript(400, 900).result()], "invalid_request"),
        ([replace(Transcript().result(), width=9_000_000, height=4_000_000)], "resource_limit_exceeded"),
    ],
)
def test_it_needs_one_result_that_fits_the_page(results, code):
    with pytest.raises(OcrError, match=code):
        export("overlay", results, encoded(Transcript().image))
