"""Pages and lines any way up."""

import random

import pytest
from PIL import Image

from pipeocr import Options
from support.drawing import Sheet, page_of

LINES = ["The ferry leaves the harbour at noon", "Tickets are sold on board for 4.50", "Bicycles travel free"]
CHINESE = ["图书馆明天上午开门", "请把自行车停在门外", "山路很长但是风景很好"]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize(("lines", "face"), [(LINES, "serif"), (CHINESE, "cjk")])
def test_a_turned_page_is_found_and_read(engine, degrees, lines, face):
    result = engine.read(page_of(*lines, face=face).rotate(degrees, expand=True))
    assert (result.text, result.rotation) == ("\n".join(lines), degrees)
    assert not any(line.vertical for line in result.lines)
    (x0, y0), (x1, y1) = result.lines[0].quad[:2]
    along = {0: x1 - x0, 90: y0 - y1, 180: x0 - x1, 270: y1 - y0}[degrees]
    assert along > 200


def test_rotate_can_be_an_angle_or_none(engine):
    page = page_of(*LINES).rotate(90, expand=True)
    assert engine.read(page, Options(rotate=90)).text == "\n".join(LINES)
    assert engine.read(page, Options(rotate="none")).rotation == 0


@pytest.mark.parametrize("degrees", [-25, -7, 12])
def test_a_skewed_page(engine, degrees):
    result = engine.read(page_of(*LINES).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white"))
    assert (result.text, result.rotation) == ("\n".join(LINES), 0)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_one_turned_line_does_not_turn_its_page(engine, degrees):
    sheet = Sheet(1100, 500)
    sheet.image.paste(page_of(*LINES))
    sheet.image.paste(page_of("Received in March").rotate(degrees, expand=True), (700, 160))
    result = engine.read(sheet.image)
    assert result.rotation == 0
    assert {line.text for line in result.lines} == {*LINES, "Received in March"}


@pytest.mark.parametrize(
    "columns",
    [
        CHINESE,
        ["これは縦書きの文章です", "今日は天気が良い"],
        ["公園へ散歩に行きました", "新しい設計について話す"],
    ],
)
def test_vertical_columns_go_from_right_to_left(engine, columns):
    sheet = Sheet(320, 480)
    for place, column in enumerate(columns):
        for row, character in enumerate(column):
            sheet.write(240 - 70 * place, 20 + 37 * row, character, 34, "cjk-serif")
    result = engine.read(sheet.image)
    assert ([line.text for line in result.lines], result.rotation) == (columns, 0)
    assert all(line.vertical and line.quad[3][1] - line.quad[0][1] > 250 for line in result.lines)


@pytest.mark.parametrize(("text", "face"), [("1", "sans"), ("1", "serif"), ("7", "mono")])
def test_a_lone_upright_stroke_is_not_turned(engine, text, face):
    result = engine.read(page_of(text, size=40, face=face))
    assert (result.text, result.rotation, result.lines[0].vertical) == (text, 0, False)


def table(cells, size, pitch, across):
    sheet = Sheet(60 + across * size * 5, 40 + round(len(cells) / across * size * pitch))
    for index, cell in enumerate(cells):
        sheet.write(30 + index % across * size * 5, 20 + index // across * size * pitch, cell, size)
    return sheet.image


@pytest.mark.parametrize(("size", "pitch"), [(16, 1.4), (14, 1.7), (20, 1.7)])
def test_close_rows_of_lone_digits_are_not_taken_for_sideways_lines(engine, size, pitch):
    digits = random.Random(size).choices("0123456789", k=72)
    result = engine.read(table(digits, size, pitch, 6))
    assert ([line.text for line in result.lines], result.rotation) == (digits, 0)


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize(
    "cells",
    [
        ["Item", "Qty", "Sum", "Tea", "3", "4.50", "Jam", "12", "7.25"] * 3,
        [str(n * 7 % 100) for n in range(2, 32)],
    ],
)
def test_a_turned_table_of_short_cells(engine, cells, degrees):
    result = engine.read(table(cells, 20, 2, 3).rotate(degrees, expand=True))
    assert (result.text.split(), result.rotation) == (cells, degrees)
