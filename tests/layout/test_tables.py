from random import Random

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops

from pipeocr_protocol import Line, Word
from support.drawing import bounds
from support.tables import STYLES, Design, cells_right, draw_table, table_pages
from support.typesetting import Proof, phrase

STOCK = [
    ["Item", "Count", "Note", "Price"],
    ["Copper wire", "12", "Sold by the metre", "1,204.50"],
    ["Timber", "", "Dry", "-12.50"],
    ["Paper", "7", "", "3.00"],
    ["", "140", "Late", ""],
    ["Window glass", "3", "Clear", "88.10"],
]
WRAPPED = [
    ["Code", "Description", "Price"],
    ["A-10", "Carried over the river before the winter market opened in the north", "4.50"],
    ["B-22", "Small", "12.00"],
    ["C-31", "Measured at the station every morning and evening", "7.25"],
    ["D-47", "Kept in the kitchen garden under the window", "1.10"],
]


def page_with(rows, *settings, face="sans", **design):
    proof = Proof(900, 480, 20, face)
    draw_table(proof, 30, 30, Design(rows, *settings, **design))
    return proof


@pytest.mark.parametrize("align", ["left", "right", "centre"])
@pytest.mark.parametrize("style", STYLES)
def test_empty_cells_keep_their_places(style, align):
    assert page_with(STOCK, style, [align] * 4).tables() == [STOCK]


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_a_wrapped_cell_is_one_cell(style, centred):
    assert page_with(WRAPPED, style, centred=centred).tables() == [WRAPPED]


@pytest.mark.parametrize("first", [0, 1])
def test_a_wrapped_cell_is_known_by_its_words_when_the_spacing_is_even(first):
    rows = [row[first:] for row in WRAPPED]
    assert page_with(rows, padding=(1, 0)).tables() == [rows]


@pytest.mark.parametrize("style", ["grid", "plain"])
def test_chinese_is_unwrapped_without_a_space(style):
    rows = [
        ["名称", "说明", "数量"],
        ["产品", "今天天气很好城市的夜晚很安静山上的花都开了", "3"],
        ["服务", "无", "15"],
    ]
    rows += [["技术", "研究", "8"]]
    assert page_with(rows, style, face="cjk", wrap=10).tables() == [rows]


@pytest.mark.parametrize("heading", ["Sales", "Sales in the north"])
@pytest.mark.parametrize("style", ["grid", "rows", "header", "columns"])
def test_a_spanning_heading_is_in_the_first_of_its_columns(style, heading):
    rows = [["", heading, "", "Costs", ""], ["Town", "Summer", "Winter", "Summer", "Winter"]]
    rows += [[town, "120", "85", "64.5", "7"] for town in ("Bridge", "Harbour", "Market")]
    assert page_with(rows, style, ["left", *["right"] * 4], {1: 2, 3: 2}).tables() == [rows]


def test_a_cell_that_spans_rows_is_in_the_first_of_them():
    rows = [["Area", "Town", "Count"], ["", "Bridge", "1"], ["", "Harbour", "2"], ["South", "Market", "3"]]
    proof = page_with(rows, "grid")
    proof.draw.rectangle((32, 100, 122, 120), "white")
    rows[1][0] = proof.put(48, 97, "North")
    assert proof.tables() == [rows]


@pytest.mark.parametrize("degrees", [1, -2.5, 10, 90, 180])
@pytest.mark.parametrize("style", ["grid", "header", "plain"])
def test_a_skewed_or_turned_table_has_its_cells_over_their_text(style, degrees):
    proof = page_with(STOCK, style)
    proof.turn(degrees)
    (table,) = proof.arranged(tables=True, rotation=degrees // 90 * 90 * (degrees > 45)).tables
    filled = [cell for row in table.rows for cell in row if cell.text]
    assert [[cell.text for cell in row] for row in table.rows] == STOCK
    for cell, line in zip(filled, proof.lines, strict=True):
        centre = np.mean(line.quad, axis=0).tolist()
        assert cv2.pointPolygonTest(np.int32(cell.quad), centre, False) > 0


def test_a_grid_photographed_from_one_side_keeps_its_cells():
    proof = page_with(STOCK, "grid")
    corners = np.float32([[0, 0], [900, 0], [900, 480], [0, 480]])
    view = cv2.getPerspectiveTransform(corners, np.float32([[25, 0], [880, 30], [900, 450], [0, 480]]))
    pixels = cv2.warpPerspective(np.asarray(proof.image), view, (900, 480), borderValue=(255, 255, 255))
    proof.move(
        Image.fromarray(pixels), lambda *at: cv2.perspectiveTransform(np.float32([[at]]), view)[0, 0].tolist()
    )
    assert proof.tables() == [STOCK]


def test_a_ruled_table_keeps_its_empty_rows_and_columns_and_is_outlined_by_its_rules():
    rows = [["Name", "", "Signed"], ["Anne", "", ""], ["", "", ""], ["Ben", "", "yes"]]
    proof = Proof(600, 300, 20)
    corner = draw_table(proof, 30, 30, Design(rows, "grid"))
    assert proof.tables() == [rows]
    assert bounds(proof.arranged(tables=True).tables[0].quad) == pytest.approx((30, 30, *corner), abs=2)


@pytest.mark.parametrize("style", ["grid", "plain"])
@pytest.mark.parametrize("order", ["reading", "position"])
def test_cells_that_the_detector_joined_are_parted(style, order):
    proof = page_with(STOCK, style, padding=(0.6, 0.3))
    proof.join_rows()
    assert proof.tables(order=order) == [STOCK]


def test_a_heading_flush_left_belongs_to_figures_flush_right_and_so_does_a_currency_sign():
    proof = Proof(700, 220, 20)
    proof.put(30, 20, "Item")
    proof.put(250, 20, "Qty")
    proof.put(640, 20, "Sum", align="right")
    for row, name in enumerate(("Wire", "Timber", "Paper"), 1):
        for x, text, align in (
            (30, name, "left"),
            (400, "7", "right"),
            (500, "$", "left"),
            (640, "4.50", "right"),
        ):
            proof.put(x, 20 + 34 * row, text, align=align)
    assert proof.tables() == [
        [["Item", "Qty", "Sum"], *([n, "7", "$ 4.50"] for n in ("Wire", "Timber", "Paper"))]
    ]


@pytest.mark.parametrize(("text", "kept"), [("Glue", True), ("Source: us", False), ("* Dry", False)])
def test_a_lone_last_line_is_a_row_unless_it_is_a_note(text, kept):
    rows = [*STOCK, [text, "", "", ""]]
    assert page_with(rows).tables() == [rows if kept else STOCK]


def test_closely_set_wrapped_cells_are_not_a_column_of_prose():
    rows = [WRAPPED[0], *([f"A-{row}", WRAPPED[3 + row % 2][1], "4.50"] for row in range(6))]
    assert page_with(rows, padding=(1, 0.13), centred=True).tables() == [rows]


def test_a_blank_line_or_a_subheading_does_not_end_a_table():
    rows = [
        *STOCK[:3],
        ["Other goods", "", "", ""],
        *STOCK[3:],
        ["", "", "", ""],
        ["Total", "162", "", "1,283.10"],
    ]
    assert page_with(rows, padding=(1, 0.1)).tables() == [[row for row in rows if any(row)]]


@pytest.mark.parametrize("style", ["grid", "header", "plain"])
def test_tables_among_prose_come_in_reading_order_without_their_captions(style):
    random, proof = Random(0), Proof(1500, 900, 20)
    for x, rows in ((30, STOCK), (780, WRAPPED)):
        proof.paragraph(random, x, 20, 680, 8 - x // 200)
        proof.put(x, 270 - x // 10, "Table 1. Goods")
        _, y = draw_table(proof, x, 310 - x // 10, Design(rows, style))
        proof.paragraph(random, x, y + 30, 680, 6)
    assert proof.tables() == [STOCK, WRAPPED]


@pytest.mark.parametrize("boxed", [False, True])
@pytest.mark.parametrize("count", [2, 12])
def test_columns_of_prose_are_not_a_table(count, boxed):
    random, proof = Random(0), Proof(1000, 480, 18)
    proof.put(40, 25, "The harbour", 26)
    for x in (40, 360, 680):
        proof.paragraph(random, x, 80, 280, count + 8 * boxed * (count == 2))
        if boxed:
            proof.draw.rectangle((x - 20, 70, x + 300, 440), outline="black")
    if boxed:
        proof.draw.rectangle((20, 15, 980, 70), outline="black")
    assert proof.tables() == []


@pytest.mark.parametrize("marker", ["•", "{}."])
def test_a_list_is_not_a_table(marker):
    random, proof = Random(0), Proof(600, 300, 20)
    for row in range(6):
        proof.put(30, 20 + 34 * row, marker.format(row + 1))
        proof.put(130, 20 + 34 * row, phrase(random, 3))
    assert proof.tables() == []


def test_a_stray_stroke_or_an_overshoot_adds_no_column():
    proof = Proof(900, 480, 20)
    right, _ = draw_table(proof, 30, 30, Design(STOCK, "grid"))
    proof.draw.line((150, 30, 150, 70), "black")
    proof.draw.line((right, 30, right + 30, 30), "black")
    assert proof.tables() == [STOCK]


def test_a_chart_with_grid_lines_is_not_a_table():
    proof = Proof(700, 400, 16)
    for step in range(6):
        proof.draw.line((80, 30 + 60 * step, 630, 30 + 60 * step), "grey")
        proof.draw.line((80 + 110 * step, 30, 80 + 110 * step, 330), "grey")
        proof.put(70, 20 + 60 * step, str(50 - 10 * step), align="right")
        proof.put(80 + 110 * step, 345, str(2000 + step), align="centre")
    assert proof.tables() == []


def test_nearly_every_cell_of_varied_tables_is_right():
    right = total = 0
    for proof, designs in table_pages(seed=1, count=12):
        found = proof.tables()
        assert len(found) == len(designs)
        right += sum(cells_right(design.rows, found) for design in designs)
        total += sum(len(row) for design in designs for row in design.rows)
    assert right >= 0.99 * total


def the_table(proof):
    (table,) = proof.arranged(tables=True).tables
    return table


@pytest.mark.parametrize("style", ["grid", "header"])
def test_a_cell_says_what_it_spans_and_a_table_which_rows_are_its_header(style):
    rows = [["", "Sales in the north", "", "Costs", ""], ["Town", "Summer", "Winter", "Summer", "Winter"]]
    rows += [[town, "120", "85", "64.5", "7"] for town in ("Bridge", "Harbour", "Market")]
    table = the_table(page_with(rows, style, ["left", *["right"] * 4], {1: 2, 3: 2}))
    assert (table.header_rows, [cell.columns for cell in table.rows[0]]) == (2, [1, 2, 1, 2, 1])
    assert table.rows[0][1].quad[2] == table.rows[1][2].quad[1]


def test_a_table_that_starts_with_amounts_has_no_header():
    assert [the_table(page_with(rows)).header_rows for rows in (STOCK, STOCK[1:])] == [1, 0]


def test_a_cell_is_as_sure_as_its_least_sure_word():
    proof = page_with(STOCK)
    first, second = proof.lines[4].words
    proof.lines[4] = replace(proof.lines[4], words=(first, replace(second, confidence=0.6)))
    assert [row[0].confidence for row in the_table(proof).rows[:5]] == [0.99, 0.6, 0.99, 0.99, None]


def test_wrapped_headings_over_a_rule_are_one_row():
    rows = [["Name of the town", "Ships in port", "Tons landed"]]
    rows += [[town, "120", "85"] for town in ("Bridge", "Harbour", "Market", "River")]
    assert page_with(rows, "header", wrap=4.5, padding=(1, 0.1)).tables() == [rows]


@pytest.mark.parametrize("style", ["grid", "rows"])
def test_rules_decide_the_rows_though_a_cell_holds_several_figures(style):
    rows = [["Key", "Name", "Old code", "New code"]]
    rows += [
        [f"21{key}", "Timber", "221-967-7 253-057-0 202-480-9", "3296-90-0 1522-92-5"] for key in range(4)
    ]
    assert page_with(rows, style, wrap=6, centred=True).tables() == [rows]


def test_a_note_inside_the_frame_is_no_row():
    proof = Proof(900, 480, 20)
    right, bottom = draw_table(proof, 30, 30, Design(STOCK, "grid"))
    proof.draw.rectangle((30, bottom, right, bottom + 80), outline="black")
    proof.paragraph(Random(0), 45, bottom + 10, right - 60, 2)
    assert proof.tables() == [STOCK]


def test_a_patch_of_shaded_cells_is_no_table_of_its_own():
    rows = [[f"Task {row}", *(f"0.{row}{column}" for column in range(4))] for row in range(9)]
    proof = page_with(rows)
    cells = [bounds(line.quad) for line in proof.lines[6:8] + proof.lines[11:13]]
    for (left, top, right, bottom), shade in zip(cells, ("#ccc", "#999", "#999", "#ccc"), strict=True):
        patch = [round(edge) for edge in (left - 14, top - 6, right + 14, bottom + 7)]
        part = proof.image.crop(patch)
        proof.image.paste(ImageChops.multiply(part, Image.new("RGB", part.size, shade)), patch)
    assert proof.tables() == [rows]


def test_the_labels_of_a_bar_chart_are_not_a_table():
    proof = Proof(800, 460, 16)
    for step in range(5):
        proof.put(70, 20 + 80 * step, f"{80 - 20 * step}%", align="right")
        proof.put(140 + 130 * step, 16 + 80 * step, str(78 - 19 * step))
        proof.draw.rectangle((120 + 130 * step, 42 + 80 * step, 190 + 130 * step, 390), "grey")
    assert proof.tables() == []


def test_the_swatches_of_a_legend_are_not_a_table():
    proof = Proof(700, 160, 16)
    for at, name in enumerate(["Rail", "Road", "Sea", "Air", "Canal", "Pipeline"]):
        proof.put(40 + 300 * (at % 2), 30 + 30 * (at // 2), f"☐ {name}")
    assert proof.tables() == []


def test_the_steps_of_an_equation_are_not_a_table():
    proof = Proof(900, 200, 20, "serif")
    for row, parts in enumerate(
        [("f(x)", "= 2x + 14", "(1)"), ("g(x)", "= 3x + 15", "(2)"), ("h(x)", "= 5", "(3)")]
    ):
        for x, text in zip((200, 320, 800), parts, strict=True):
            proof.put(x, 30 + 36 * row, text)
    assert proof.tables() == []


def test_slanted_headings_do_not_join_their_columns():
    rows = [[town, "0.87", "0.20", "1.00"] for town in ("Bridge", "Harbour", "Market")]
    proof = Proof(600, 300, 20)
    draw_table(proof, 30, 120, Design(rows, padding=(0.8, 0.2)))
    proof.put(46, 85, "Town")
    for line, text in zip(proof.lines[1:4], ("Procedure", "Completion", "Knowledge"), strict=True):
        x = line.quad[0][0] - 20
        quad = ((x, 100), (x + 70, 40), (x + 86, 58), (x + 16, 118))
        proof.lines.append(Line(text, 0.9, quad, (Word(text, 0.9, quad),)))
    assert proof.tables() == [[["Town", "Procedure", "Completion", "Knowledge"], *rows]]


def test_two_tables_with_other_columns_are_not_one():
    upper = [["Name", "Harbourmastership"], *([name, "Timber-and-copper"] for name in ("Anne", "Ben", "Cas"))]
    lower = [["Key", "Use", "Kind"], ["A", "Door", "Iron"], ["B", "Gate", "Brass"]]
    proof = Proof(900, 400, 20)
    for rows, top in ((upper, 20), (lower, 200)):
        for row, column in np.ndindex(len(rows), len(rows[0])):
            proof.put((30, 250, 370)[column], top + 32 * row, rows[row][column])
    assert proof.tables() == [upper, lower]


def test_grids_side_by_side_are_not_one_table_though_their_rows_line_up():
    rows = [row[:2] for row in STOCK if all(row[:2])]
    proof = page_with(rows, "grid")
    draw_table(proof, 340, 30, Design(rows, "grid"))
    assert proof.tables() == [rows, rows]


def test_a_blank_form_is_a_table():
    rows = [["Name of the guest", "Room", "Signed"], *[["", "", ""]] * 6]
    assert page_with(rows, "grid").tables() == [rows]


def test_headings_with_no_walls_between_them_keep_to_their_columns():
    proof = Proof(900, 480, 20)
    right, _ = draw_table(proof, 30, 30, Design(STOCK, "grid"))
    proof.draw.rectangle((32, 32, right - 2, 68), "white")
    assert proof.tables() == [STOCK]


def test_a_ruled_band_with_several_labelled_amounts_holds_several_rows():
    rows = [["Item", "Price"], *([name, "4.50"] for name in ("Rope", "Tar", "Salt", "Flax", "Hemp"))]
    proof = Proof(900, 480, 20)
    right, _ = draw_table(proof, 30, 30, Design(rows, "rows"))
    proof.draw.rectangle((20, 147, right + 10, 153), "white")
    assert proof.tables() == [rows]


def test_rows_of_figures_are_never_one_row_however_close():
    proof, rows = Proof(500, 400, 20), []
    for index, y in enumerate((20, 65, 110, 135, 180, 225)):
        rows.append([proof.put(30, y, f"Town {'ABCDEF'[index]}"), proof.put(300, y, f"{index}.50")])
    assert proof.tables() == [rows]


def test_a_heading_that_is_wrapped_beside_two_levels_is_one_cell():
    proof = Proof(800, 300, 20)
    for x, y, text in ((30, 20, "Name of"), (372, 20, "Sales"), (30, 46, "the town")):
        proof.put(x, y, text)
    for row, texts in enumerate([("", "May", "June"), *[("Bridge", "120", "850")] * 4]):
        for x, text in zip((30, 300, 450), texts, strict=True):
            if text:
                proof.put(x, 46 + 40 * row, text)
    proof.draw.line((25, 80, 520, 80), "black")
    first, second = the_table(proof).rows[0][:2]
    assert (first.text, first.rows, second.text, second.columns) == ("Name of the town", 2, "Sales", 2)


def test_a_few_labels_that_line_up_across_a_drawing_are_not_a_table():
    proof = Proof(1200, 400, 16)
    for row, texts in enumerate([("In", "Mill", "Out"), ("A", "", "C"), ("D", "E", ""), ("G", "H", "J")]):
        for x, text in zip((30, 560, 1100), texts, strict=True):
            if text:
                proof.put(x, 30 + 60 * row, text)
    assert proof.tables() == []
