"""Pages on which text is easily lost, doubled or made up."""

import random

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from pipeocr import Options
from support.drawing import Sheet, encoded, page_of
from support.typesetting import phrase


def table(rows, size=22, face="sans", across=7, down=2.0):
    sheet = Sheet(60 + round(len(rows[0]) * size * across), 50 + round(len(rows) * size * down), mode="L")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            sheet.write(30 + round(x * size * across), 25 + round(y * size * down), cell, size, face)
    return sheet.image


def cells(rows):
    return [cell for row in rows for cell in row]


@pytest.mark.parametrize(("face", "size"), [("sans", 26), ("serif", 30)])
def test_a_large_grid_of_digits_gives_each_once(engine, face, size):
    dice = random.Random(size)
    rows = [dice.choices("0123456789", k=14) for _ in range(36)]
    result = engine.read(table(rows, size, face, across=3.4, down=1.7))
    assert (result.text.split(), result.warnings) == (cells(rows), ())


@pytest.mark.parametrize(("face", "size"), [("sans", 18), ("serif", 24), ("mono", 20), ("cjk", 28)])
def test_lone_letters_and_roman_numerals_stay_letters_beside_columns_of_numbers(engine, face, size):
    rows = [("Ward", "Type", "Beds", "Grade")]
    rows += zip(
        ("12", "7", "30", "5", "41", "9"),
        "OABOBO",
        "301062",
        ("III", "IV", "II", "I", "III", "V"),
        strict=True,
    )
    assert engine.read(table(rows, size, face)).text.split() == cells(rows)


@pytest.mark.parametrize("border", [1, 30])
def test_a_dark_border_changes_nothing(engine, border):
    rows = [("Route", "Delay", "Change"), ("Coast", "4", "-"), ("Hills", "-", "-2"), ("Town", "—", "-")]
    assert engine.read(ImageOps.expand(table(rows), border, 0)).text.split() == cells(rows)


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_of_the_dark_has_no_text(engine, seed):
    noise = cv2.resize(
        np.random.default_rng(seed).exponential(1.4, (150, 300, 3)), (800, 600), interpolation=cv2.INTER_CUBIC
    )
    result = engine.read(encoded(Image.fromarray(noise.clip(0, 255).astype(np.uint8)), "JPEG", quality=90))
    assert (result.text, result.warnings) == ("", ())


def test_a_building_has_no_text(engine):
    dice, sheet = random.Random(1), Sheet(640, 640, "#7fa6d6")
    sheet.draw.rectangle((140, 120, 500, 640), "#d8d2c0")
    for x, y in ((x, y) for x in range(180, 480, 70) for y in range(170, 600, 90)):
        sheet.draw.rectangle((x, y, x + dice.randrange(6, 16), y + 34), "#33302c")
    grain = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 60, (640, 640, 1)), (0, 0), 1.5)[..., None]
    assert engine.read((np.asarray(sheet.image) + grain).clip(0, 255).astype(np.uint8)).text == ""


@pytest.mark.parametrize(("depth", "turn"), [(45, 0), (-70, 0), (45, 90)])
def test_lines_that_curl_into_the_spine_are_followed(engine, depth, turn):
    dice = random.Random(depth)
    lines = [phrase(dice, 9) for _ in range(8)]
    flat = np.asarray(page_of(*lines, size=26, face="serif", mode="L", margin=90))
    y, x = np.indices(flat.shape, np.float32)
    curl = (x / flat.shape[1]) ** 4
    page = (cv2.remap(flat, x, y - depth * curl, cv2.INTER_CUBIC, borderValue=255) * (1 - 0.4 * curl)).astype(
        np.uint8
    )
    result = engine.read(np.ascontiguousarray(np.rot90(page, turn // 90)))
    assert ([line.text for line in result.lines], result.warnings) == (lines, ())


@pytest.mark.parametrize(("face", "size"), [("sans", 16), ("serif", 20), ("italic", 26), ("mono", 15)])
def test_no_ink_lies_outside_the_boxes_of_the_words(engine, face, size):
    image = page_of(
        "john_doe jumps quickly,",
        "Édith's max_value (see fig. 9)",
        "as a user_name_ was",
        size=size,
        face=face,
    )
    left = np.asarray(image.convert("L")).copy()
    for word in (word for line in engine.read(image).lines for word in line.words):
        cv2.fillConvexPoly(left, np.array(word.quad), 255)
    assert np.count_nonzero(left < 128) == 0


@pytest.mark.parametrize("size", [15, 24])
def test_monospaced_words_are_not_split(engine, size):
    lines = ["load_table(path) is_valid 0.87 1.00", "config.write() 10.15 0.91 file.txt"]
    assert engine.read(page_of(*lines, size=size, face="mono")).text.splitlines() == lines


def test_a_sheet_of_bubbles_costs_in_proportion_to_its_area(engine, monkeypatch):
    """The cost is counted in the pixels that the models are given to read."""
    from pipeocr.recognition.transcriber import Transcriber

    pixels, read = [], Transcriber.read
    monkeypatch.setattr(
        Transcriber, "read", lambda self, crops: pixels.append(crops[0].pixels.size) or read(self, crops)
    )

    def cost(rows, columns):
        sheet = Sheet(60 + 50 * columns, 60 + 50 * rows, mode="L")
        for x, y in ((50 + 50 * x, 50 + 50 * y) for x in range(columns) for y in range(rows)):
            sheet.draw.circle((x, y), 18, outline="black", width=2)
            sheet.write(x, y, "ABCDE"[x // 50 % 5], 20, anchor="mm")
        pixels.clear()
        engine.read(sheet.image, Options(rotate="none"))
        return sum(pixels) / (rows * columns)

    assert cost(30, 15) < 2 * cost(10, 10)


def test_columns_of_tight_cells_that_read_well_are_not_also_read_sideways(engine, monkeypatch):
    from pipeocr.recognition import direction

    tried, read_tall, dice = [], direction._read_tall, random.Random(0)
    monkeypatch.setattr(direction, "_read_tall", lambda it, passes: tried.append(it) or read_tall(it, passes))
    rows = [[str(dice.randrange(10, 100)) for _ in range(30)] for _ in range(5)]
    words = engine.read(table(rows, 14, across=4, down=1.3), Options(rotate="none")).text.split()
    assert sorted(words) == sorted(cells(rows))
    assert len(tried) < 5


def test_a_formula_is_not_blamed_on_the_script(engine):
    sheet = Sheet(700, 300)
    sheet.write(30, 20, "The mean is given by the sum below")
    for x, y, text, size in (
        (200, 120, "∑", 70),
        (215, 100, "n", 18),
        (205, 200, "i=1", 18),
        (270, 135, "∫ ∂ψ ⊗ √χ", 34),
    ):
        sheet.write(x, y, text, size, "serif")
    assert not any("script" in warning.message for warning in engine.read(sheet.image).warnings)


def test_figures_in_shaded_cells_raise_no_warning(engine):
    sheet, figures = Sheet(560, 220), [f"0.{7 * number + 10}" for number in range(12)]
    for index, figure in enumerate(figures):
        x, y = 40 + 160 * (index % 3), 30 + 34 * (index // 3)
        sheet.draw.rectangle((x, y, x + 110, y + 26), (70 + 12 * index, 120 + 8 * index, 190))
        sheet.write(x + 55, y + 14, figure, 22, "serif", anchor="mm")
    result = engine.read(sheet.image)
    assert (result.text.split(), result.warnings) == (figures, ())
