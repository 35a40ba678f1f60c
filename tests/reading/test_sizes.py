"""Text of any size, in an image of any size, with the default settings."""

import random

import pytest
from PIL import ImageOps

from pipeocr import Options
from support.drawing import Sheet, bounds, page_of
from support.typesetting import phrase


def texts(result):
    return [line.text for line in result.lines]


def tight(text, size, face="sans"):
    image = page_of(text, size=size, face=face)
    return image.crop(ImageOps.invert(image).getbbox())


@pytest.mark.parametrize(
    ("text", "size"), [("Order shipped on Friday", 18), ("paper", 13), ("47", 15), ("8", 40)]
)
def test_a_crop_with_no_margin(engine, text, size):
    assert engine.read(tight(text, size)).text == text


def test_a_very_wide_line_is_one_line(engine):
    text = phrase(random.Random(1), 130)
    assert texts(engine.read(tight(text, 20))) == [text]


def test_eleven_pixel_interface_text(engine):
    lines = ["Settings were saved to the shared folder", "Last checked 14 minutes ago", "Show hidden files"]
    assert texts(engine.read(page_of(*lines, size=11, margin=6))) == lines


def test_huge_letters_beside_ordinary_print(engine):
    sheet = Sheet(2000, 1300)
    sheet.write(90, 40, "OPEN", 620, "serif")
    sheet.write(100, 1100, "Every day from nine until five", 30)
    assert texts(engine.read(sheet.image)) == ["OPEN", "Every day from nine until five"]


def test_a_long_screenshot_is_tiled_and_loses_no_line(engine):
    lines = [f"Message {number} was delivered" for number in range(1000, 1200)]
    result = engine.read(page_of(*lines, size=14, margin=500), Options(diagnostics=True))
    assert texts(result) == lines
    assert len(result.diagnostics.tiles) > 2


def test_small_print_on_a_poster_is_read_close_up_and_only_there(engine):
    sheet = Sheet(6000, 4500, mode="L")
    sheet.write(300, 200, "MARKET", 600)
    notes = {f"Stall {number} opens at dawn": (700 * number, 1000 + 450 * number) for number in range(1, 7)}
    boxes = [sheet.write(*where, text, 14) for text, where in notes.items()]
    result = engine.read(sheet.image, Options(diagnostics=True))
    assert texts(result) == ["MARKET", *notes]
    for line, box in zip(result.lines[1:], boxes, strict=True):
        assert bounds(line.quad) == pytest.approx(box, abs=8)
    close = [bounds(tile.quad) for tile in result.diagnostics.tiles if tile.scale > 0.5]
    assert sum((right - left) * (bottom - top) for left, top, right, bottom in close) < 6000 * 4500 / 10


def test_over_a_thousand_regions(engine):
    dice, sheet = random.Random(2), Sheet(2100, 1900, mode="L")
    numbers = [str(dice.randrange(100, 1000)) for _ in range(22 * 48)]
    for index, number in enumerate(numbers):
        sheet.write(30 + 93 * (index % 22), 30 + 38 * (index // 22), number, 20)
    assert texts(engine.read(sheet.image)) == numbers


@pytest.mark.parametrize(
    ("text", "size", "face"),
    [("OPEN 24", 300, "sans"), ("Stop here", 220, "bold"), ("NO ENTRY", 300, "serif")],
)
def test_large_lettering_repeats_no_letter(engine, text, size, face):
    assert engine.read(page_of(text, size=size, face=face, margin=80)).text == text


def test_a_few_lines_of_nine_pixel_text(engine):
    lines = ["the number of the morning ferry", "timber and grain are loaded first"]
    assert texts(engine.read(page_of(*lines, size=9, margin=6))) == lines
