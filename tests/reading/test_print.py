"""Colours, spaces, accents, and what is said when text cannot be read."""

import random

import numpy as np
import pytest
from PIL import Image

from pipeocr import Engine
from support.drawing import Sheet, page_of

LINES = ["Meeting moved to the second floor", "Bring the signed copy with you"]


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ("#d0d0d0", "#202124"),
        ("#f0f0f0", "white"),
        ("#fbfbfb", "white"),
        ("#181818", "#101010"),
        ("red", "#00a000"),
    ],
)
def test_any_colours(engine, ink, paper):
    assert engine.read(page_of(*LINES, ink=ink, paper=paper)).text == "\n".join(LINES)


def test_faint_print_beside_dark_print(engine):
    sheet = Sheet(700, 220)
    sheet.write(30, 20, "Notice to all staff")
    for row, line in enumerate(LINES):
        sheet.write(30, 100 + 42 * row, line, ink="#ebebeb")
    assert [line.text for line in engine.read(sheet.image).lines] == ["Notice to all staff", *LINES]


@pytest.mark.parametrize("grain", [1, 5, 24])
@pytest.mark.parametrize("levels", [(0, 256), (236, 244), (255, 256)])
def test_blanks_and_textures_have_no_text(engine, grain, levels):
    noise = np.random.default_rng(grain).integers(*levels, (480 // grain, 640 // grain, 3), np.uint8)
    result = engine.read(Image.fromarray(noise).resize((640, 480), Image.Resampling.BICUBIC))
    assert (result.text, result.warnings) == ("", ())


@pytest.mark.parametrize(
    ("text", "face"),
    [
        ("Où est la crème brûlée? Größe, mañana", "sans"),
        ("See p. 14 (ref. 7/B): 25% off; mail sales@shop.example!", "serif"),
        ("1000000 bookkeeper 77778888 off the cuff", "sans"),
        ("今天下午 meeting room 305 开会", "cjk"),
        ("他说，明天会下雨。我们不去了", "cjk-serif"),
    ],
)
def test_text_comes_out_as_printed(engine, text, face):
    assert engine.read(page_of(text, face=face)).text == text


@pytest.mark.parametrize(
    ("face", "size", "ruled"), [("sans", 22, True), ("mono", 20, False), ("serif", 18, False)]
)
def test_lone_digits_in_a_table(engine, face, size, ruled):
    digits, sheet = random.Random(size).choices("00111234567890", k=30), Sheet(460, 300)
    for index, digit in enumerate(digits):
        x, y = 20 + 70 * (index % 6), 20 + 50 * (index // 6)
        sheet.draw.rectangle((x, y, x + 70, y + 50), outline="black" if ruled else "white")
        sheet.write(x + 35, y + 25, digit, size, face, anchor="mm")
    assert [line.text for line in engine.read(sheet.image).lines] == digits


def test_a_leader_of_dots_is_not_unread_text(engine):
    assert not engine.read(page_of("Introduction " + "." * 40 + " 12")).warnings


def test_the_thread_count_does_not_change_the_result(engine):
    page = page_of(*(f"Line {number} of a longer page" for number in range(20)), size=15)
    with Engine(threads=1) as one, Engine(threads=5) as five:
        assert one.read(page) == five.read(page) == engine.read(page)


def test_signs_and_dashes_in_a_table(engine):
    cells, sheet = ["Team", "Change", "North", "-1", "South", "-", "East", "-7", "West", "4"], Sheet(420, 260)
    for index, cell in enumerate(cells):
        sheet.write(30 + 240 * (index % 2), 20 + 45 * (index // 2), cell, 18)
    assert [line.text for line in engine.read(sheet.image).lines] == cells


def test_print_that_differs_from_its_paper_only_in_hue(engine):
    assert engine.read(page_of(*LINES, ink=(255, 0, 0), paper=(0, 130, 0))).text == "\n".join(LINES)
