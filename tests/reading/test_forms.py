"""Print that is not prose."""

import pytest
from PIL import Image, ImageChops

from support.drawing import Sheet, bounds, page_of


def combs(rows, pitch_down, ticks=False):
    sheet = Sheet(560, 60 + pitch_down * len(rows))
    for row, text in enumerate(rows):
        top = 30 + pitch_down * row
        sheet.write(20, top + 18, "Field", 20, anchor="lm")
        for place in range(10):
            left = 130 + 34 * place
            if ticks:
                sheet.draw.line(
                    [(left, top + 20), (left, top + 36), (left + 34, top + 36), (left + 34, top + 20)],
                    "black",
                )
            else:
                sheet.draw.rectangle((left, top, left + 34, top + 36), outline="black")
            sheet.write(left + 17, top + 18, text[place : place + 1], 23, "mono", anchor="mm")
    return sheet.image


@pytest.mark.parametrize("ticks", [False, True])
def test_a_comb_field_is_one_word(engine, ticks):
    result = engine.read(combs(["DERWENT", "5829473"], 70, ticks))
    assert result.text.split() == ["Field", "DERWENT", "Field", "5829473"]
    assert bounds(result.lines[-1].words[-1].quad)[::2] == pytest.approx((139, 359), abs=6)


def test_a_tight_ruled_grid_is_not_a_comb(engine):
    rows = ["5829473", "7364825", "2958347"]
    assert engine.read(combs(rows, 36)).text.split() == [it for row in rows for it in ("Field", *row)]


@pytest.mark.parametrize(("face", "dot"), [("serif", "."), ("sans", "."), ("sans", ". ")])
def test_a_leader_is_left_out_and_is_never_a_decimal_point(engine, face, dot):
    entries = [("Foreword", "5"), ("2.1 Tides and currents", "18"), ("Charts", "240")]
    result = engine.read(
        page_of(*(name + dot * (70 // len(dot)) + page for name, page in entries), face=face, size=24)
    )
    assert (result.text.split(), result.warnings) == (" ".join(map(" ".join, entries)).split(), ())


def test_code_keeps_its_underscores(engine):
    lines = ["def __repr__(self):", "return self._first_name", "MAX_SIZE = __file__"]
    assert engine.read(page_of(*lines, face="mono", size=18)).text.split() == " ".join(lines).split()


def test_tick_boxes_say_whether_they_are_ticked(engine):
    lines = ["☑ Window seat", "☐ Extra luggage", "☑ Meal on board"]
    assert engine.read(page_of(*lines)).text.split() == " ".join(lines).split()


@pytest.mark.parametrize("colour", [(225, 60, 70), (60, 80, 220)])
def test_print_under_a_stamp_is_read_and_so_is_the_stamp(engine, colour):
    lines = [
        "Order 55102 left the depot on Friday",
        "Total weight: 1,250.75 kilograms",
        "Signed for at the loading bay",
    ]
    page, stamp = page_of(*lines, face="serif", size=30, margin=90), Sheet(330, 100, 0, "L")
    stamp.draw.rounded_rectangle((3, 3, 326, 96), 12, outline=255, width=5)
    stamp.write(165, 50, "APPROVED", 48, "bold", 255, "mm")
    mask = stamp.image.rotate(17, Image.Resampling.BICUBIC, expand=True)
    layer = Image.new("RGB", page.size, "white")
    layer.paste(colour, (170, 60), mask)
    assert {line.text for line in engine.read(ImageChops.multiply(page, layer)).lines} == {*lines, "APPROVED"}
