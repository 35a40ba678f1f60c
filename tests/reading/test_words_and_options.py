import numpy as np
import pytest
from PIL import Image

from pipeocr import OcrError, Options
from support.drawing import Sheet, bounds, page_of

WORDS = ["Illinois", "mammoth", "a", "gypsy", "42.50"]


def drawn_words():
    sheet, boxes, x = Sheet(700, 700), [], 60
    for word in WORDS:
        boxes.append(sheet.write(x, 330, word, 32))
        x = boxes[-1][2] + 12
    return sheet.image, boxes


def square(left, top, right, bottom):
    return (left, top), (right, top), (right, bottom), (left, bottom)


@pytest.mark.parametrize("degrees", [0, 14, 90, 180, 270])
def test_word_boxes_fit_their_ink_however_the_text_is_turned(engine, degrees):
    image, boxes = drawn_words()
    (line,) = engine.read(image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")).lines
    assert [word.text for word in line.words] == WORDS
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    for word, box in zip(line.words, boxes, strict=True):
        upright = (np.array(word.quad) - 350) @ [[cos, sin], [-sin, cos]] + 350
        assert upright == pytest.approx(np.array(square(*box)), abs=6)


def test_characters_come_on_request_in_their_places(engine):
    sheet = Sheet(300, 90)
    boxes = [sheet.write(x, 20, letter, 40) for x, letter in ((30, "H"), (62, "i"), (74, "d"), (100, "e"))]
    assert engine.read(sheet.image).lines[0].words[0].characters is None
    (word,) = engine.read(sheet.image, Options(characters=True)).lines[0].words
    assert [character.text for character in word.characters] == list("Hide")
    for character, box in zip(word.characters, boxes, strict=True):
        assert bounds(character.quad) == pytest.approx(box, abs=5)


def test_a_words_confidence_is_the_chance_that_all_of_it_is_right(engine):
    page = page_of("every harbour lIl0OIl|I needs a keeper", "and every keeper needs some lamps", size=14)
    words, clean = (line.words for line in engine.read(page).lines)
    assert min(word.confidence for word in clean) > 0.9
    assert min(word.confidence for word in words[2:-3]) < 0.5
    assert min(word.confidence for word in (*words[:2], *words[-3:])) > 0.7


def test_words_can_be_whole_lines_or_left_out(engine):
    page = page_of("two words")
    (line,) = engine.read(page, Options(words="line")).lines
    assert [(it.text, it.confidence, it.quad) for it in line.words] == [
        (line.text, line.confidence, line.quad)
    ]
    assert engine.read(page, Options(words="none")).lines[0].words == ()


def test_regions_are_read_at_their_own_cost_and_in_the_pages_coordinates(engine):
    sheet = Sheet(6000, 4000, mode="L")
    boxes = [
        sheet.write(x, y, text)
        for x, y, text in ((100, 100, "First"), (3000, 2000, "Second"), (5500, 3800, "Third"))
    ]
    regions = (square(50, 50, 300, 200), square(5400, 3700, 7000, 5000))
    result = engine.read(sheet.image, Options(regions=regions, diagnostics=True))
    assert [line.text for line in result.lines] == ["First", "Third"]
    assert bounds(result.lines[1].quad) == pytest.approx(boxes[2], abs=10)
    assert all(bounds(tile.quad)[2] - bounds(tile.quad)[0] <= 600 for tile in result.diagnostics.tiles)


def test_polygons_cut_lines_and_exclude_wins(engine):
    image, boxes = drawn_words()
    hidden = square(boxes[1][0] - 4, 300, boxes[2][2] + 4, 400)
    assert engine.read(image, Options(exclude=(hidden,))).text.split() == ["Illinois", "gypsy", "42.50"]
    triangle = ((0, 0), (2 * boxes[1][2] + 70, 0), (0, 690))
    assert engine.read(image, Options(regions=(triangle,), exclude=(hidden,))).text == "Illinois"
    assert engine.read(image, Options(regions=(square(900, 900, 950, 950),))).text == ""


def test_an_allowlist_turns_look_alikes_into_what_is_allowed(engine):
    page = page_of("Room", "SOLO 2O48")
    result = engine.read(page_of("Weight 2O48", "lOO"), Options(allowlist="0123456789"))
    assert (result.text.split(), result.warnings) == (["2048", "100"], ())
    assert engine.read(page, Options(allowlist="ROMSL248")).text.startswith("ROOM")


def test_what_min_confidence_leaves_out_is_announced(engine):
    page = page_of("Slightly soft print here", size=9)
    (line,) = engine.read(page).lines
    result = engine.read(page, Options(min_confidence=min(1, line.confidence + 0.001), diagnostics=True))
    assert (result.text, [it.code for it in result.warnings]) == ("", ["low_confidence"])
    assert [it.text for it in result.diagnostics.rejected] == [line.text]


def test_an_allowlist_that_the_bundle_cannot_write_is_refused(engine):
    with pytest.raises(OcrError, match="invalid_request: the allowlist"):
        engine.read(page_of("Total"), Options(allowlist="שלום"))
