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


def test_a_stamp_that_is_nearly_level_comes_after_the_text(engine):
    lines = ["Order 55102 left the depot on Friday", "Total weight: 1,250.75 kilograms", "Signed at the gate"]
    page = page_of(*lines, face="serif", size=30, margin=60)
    stamp = Sheet(*page.size)
    stamp.draw.rectangle((150, 80, 380, 165), outline=(225, 60, 70), width=4)
    stamp.write(265, 122, "PAID", 48, "bold", (225, 60, 70), "mm")
    assert engine.read(ImageChops.multiply(page, stamp.image)).text == "\n".join(lines) + "\n\nPAID"


@pytest.mark.parametrize(("degrees", "shade"), [(20, 180), (45, 205), (-30, 190)])
def test_print_under_a_tiled_watermark_is_read_whole_and_first(engine, degrees, shade):
    lines = [
        "The tenant shall keep the garden tidy and",
        "must not sublet any part of the house. Rent",
        "is due on the first working day of each month,",
        "and the deposit will be returned within ten days",
        "of the end of the lease, less any repairs.",
    ]
    page, tiles = page_of(*lines, face="serif", margin=70), Sheet(1400, 1400)
    for y in range(0, 1400, 110):
        tiles.write(y % 220, y, "Sample copy      " * 6, 32, ink=(shade,) * 3)
    watermark = tiles.image.rotate(degrees, Image.Resampling.BICUBIC).crop((350, 500, 1400, 1400))
    text = engine.read(ImageChops.multiply(page, watermark.crop((0, 0, *page.size)))).text
    assert text.split("\n\n")[0] == "\n".join(lines)
    assert "Sample" in text


def test_pale_level_print_is_no_watermark(engine):
    sheet = Sheet(600, 200)
    for row, (text, ink) in enumerate(
        [("Your order", "black"), ("Sent on Monday", "#aaa"), ("Paid", "black")]
    ):
        sheet.write(30, 20 + 42 * row, text, ink=ink)
    assert engine.read(sheet.image).text.split() == ["Your", "order", "Sent", "on", "Monday", "Paid"]


def test_an_empty_tick_box_close_to_its_label_is_kept(engine):
    sheet, labels = Sheet(420, 260), ["Island tour", "Insurance", "Lunch", "Infant seat"]
    for row, label in enumerate(labels):
        sheet.draw.rectangle((30, 32 + 52 * row, 54, 56 + 52 * row), outline="black")
        sheet.write(66, 28 + 52 * row, label)
    assert engine.read(sheet.image).text.splitlines() == [f"☐ {label}" for label in labels]


@pytest.mark.parametrize("face", ["sans", "serif"])
def test_zeros_under_a_heading_are_not_letters(engine, face):
    rows, sheet = ["Plot Sown Wet", "East 0 1", "West 1 0", "Hill 0 0"], Sheet(480, 240)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells.split()):
            sheet.write(30 + 150 * column, 20 + 50 * row, cell, 24, face)
    assert engine.read(sheet.image).text.splitlines() == rows


def test_a_digit_in_a_tinted_cell_is_read(engine):
    sheet = Sheet(700, 900)
    sheet.write(30, 30, "Visitors by month")
    for row in range(4):
        for column, tint in enumerate(["#c6d9f1", "#8db3e2", "#548dd4"]):
            sheet.draw.rectangle(
                (60 + 130 * column, 120 + 80 * row, 186 + 130 * column, 196 + 80 * row), tint
            )
            sheet.write(123 + 130 * column, 158 + 80 * row, "047"[column], 26, anchor="mm")
    assert engine.read(sheet.image).text.split()[3:] == list("047") * 4


def test_a_dotted_zero_that_stands_alone_is_a_zero(engine):
    sheet = Sheet(520, 200)
    for at, digit in enumerate("402075013090"):
        sheet.write(30 + 80 * (at % 6), 40 + 80 * (at // 6), digit, 16 + 2 * at, "mono")
    assert sorted(engine.read(sheet.image).text.split()) == sorted("402075013090")


def test_the_pale_slanted_labels_of_a_chart_are_no_watermark(engine):
    sheet = Sheet(760, 460)
    sheet.write(30, 20, "Sales in the first half of the year")
    sheet.write(30, 70, "Updated this morning", 22, ink="#999")
    sheet.write(30, 400, "Figures are in thousands of euros")
    for at, month in enumerate(["January", "February", "September"]):
        label = page_of(month, size=22, ink="#999", margin=4)
        label = label.rotate(35, Image.Resampling.BICUBIC, True, fillcolor="white")
        sheet.image.paste(label, (60 + 200 * at, 200))
    text = engine.read(sheet.image).text
    assert text.index("Sales") < text.index("Updated") < text.index("Figures")


@pytest.mark.parametrize(
    ("text", "face"),
    [
        ("Count the rows 1, 2, ... 10", "sans"),
        ("他想了很久……还是没有说话", "cjk"),
        ("sort <<< TAB1ES", "mono"),
    ],
)
def test_an_ellipsis_is_no_leader_and_code_is_no_passport(engine, text, face):
    def plain(text):
        return text.replace("…", "...").replace(" ", "")

    assert plain(engine.read(page_of(text, face=face)).text) == plain(text)
