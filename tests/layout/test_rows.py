"""Receipts, forms, lists and tables, which are read across."""

from random import Random

import cv2
import numpy as np
import pytest

from pipeocr_protocol import Line
from support.drawing import bounds, box
from support.tables import Design, draw_table
from support.typesetting import Proof, phrase


def receipt(random, words=2, face="mono", case=str.upper):
    proof = Proof(900, 560, 22, face)
    rows = [
        proof.put(30, 30 + 33 * row, case(phrase(random, words)))
        + " "
        + proof.put(870, 30 + 33 * row, f"{random.uniform(1, 200):.2f}", align="right")
        for row in range(14)
    ]
    return proof, "\n".join(rows)


def rows_read(proof):
    return [row for row in proof.arranged().text.split("\n") if row]


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize("words", [1, 2, 4, 6])
@pytest.mark.parametrize("degrees", [0, 3, -12])
def test_goods_are_read_with_their_prices_however_long_their_names(words, case, degrees):
    proof, text = receipt(Random(words), words, case=case)
    proof.turn(degrees)
    assert proof.arranged().text == text


def test_rows_that_fan_out_in_a_photograph_stay_whole():
    proof, text = receipt(Random(0), 3)
    corners = np.float32([[0, 0], [900, 0], [900, 560], [0, 560]])
    view = cv2.getPerspectiveTransform(corners, np.float32([[0, 0], [900, 50], [900, 510], [0, 560]]))
    proof.move(
        proof.image, lambda x, y: cv2.perspectiveTransform(np.float32([[[x, y]]]), view)[0, 0].tolist()
    )
    assert proof.arranged().text == text


def test_skew_is_found_from_the_rows_when_every_box_is_level():
    proof = Proof(1500, 400, 20)
    rows = [
        " ".join(proof.put(30 + 120 * at, 20 + 34 * row + 3 * at, f"{row}{at}") for at in range(12))
        for row in range(8)
    ]
    assert rows_read(proof) == rows


def test_fields_side_by_side_are_read_across():
    proof = Proof(1100, 260, 20)
    fields = [
        ("Name: Anne van der Berg", "Date of birth: the first of May"),
        ("Address: 14 north river road", "Town: Harbour on the water"),
        ("Employer: the copper market", "Position: keeper of the records"),
        ("Next of kin: none given here", "Signed: on the same evening"),
    ]
    for row, pair in enumerate(fields):
        for x, text in zip((30, 560), pair, strict=True):
            proof.put(x, 30 + 32 * row, text)
    assert rows_read(proof) == [" ".join(pair) for pair in fields]


@pytest.mark.parametrize("gap", [0, 20])
@pytest.mark.parametrize("label", ["{}", "{}.", "March 200{}"])
def test_a_label_is_read_with_the_paragraph_that_hangs_from_it(label, gap):
    random, proof = Random(0), Proof(900, 600, 20)
    expected = []
    for index in range(5):
        y = 20 + (84 + gap) * index
        head = proof.put(170, y, label.format(index + 1), align="right")
        first, *rest = proof.paragraph(random, 200, y, 650, 3)
        expected += [f"{head} {first}", *rest]
    assert rows_read(proof) == expected


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("labelled", [False, True])
def test_a_table_of_wrapped_cells_is_read_cell_by_cell(labelled, centred):
    random, proof = Random(0), Proof(1100, 700, 18)
    rows = [[f"A{row}"] * labelled + [phrase(random, 14), phrase(random, 10)] for row in range(5)]
    draw_table(proof, 20, 20, Design(rows, "grid", wrap=20, centred=centred))
    assert proof.arranged().text.split() == " ".join(cell for row in rows for cell in row).split()


@pytest.mark.parametrize(("style", "padding"), [("grid", 0.3), ("plain", 0.6), ("plain", 2)])
def test_a_line_is_cut_at_a_rule_a_shared_gutter_or_a_wide_gap(style, padding):
    proof = Proof(900, 200, 22)
    rows = [["north river", "1200", "open"], ["south river", "3400", "shut"], ["under river", "5600", "open"]]
    draw_table(proof, 20, 20, Design(rows, style, padding=(padding, 0.3)))
    cells = list(proof.lines)
    proof.join_rows()
    lines = [line for block in proof.arranged().blocks for line in block.lines]
    assert [(line.text, line.words) for line in lines] == [(cell.text, cell.words) for cell in cells]
    for line, cell in zip(lines, cells, strict=True):
        assert bounds(line.quad) == pytest.approx(bounds(cell.quad), abs=3)


@pytest.mark.parametrize(
    "texts",
    [["RIVER TOTAL 1.1", "RIVER GRAIN 1.7", "RIVER SMALL 7.1"], ["1.   First", "2.   Second", "3.   Third"]],
)
def test_spaces_that_line_up_do_not_cut_a_line(texts):
    proof = Proof(500, 200, 22, "mono" if texts[0].isupper() else "sans")
    for row, text in enumerate(texts):
        proof.put(20, 20 + 32 * row, text)
    assert [line for block in proof.arranged().blocks for line in block.lines] == proof.lines


def test_a_line_that_the_detector_broke_stays_in_its_paragraph():
    random, proof = Random(0), Proof(1000, 300, 18, "serif")
    expected = [text for x in (30, 520) for text in proof.paragraph(random, x, 30, 440, 8, justified=True)]
    line = proof.lines.pop(3)
    for words in (line.words[:3], line.words[3:]):
        quad = box(words[0].quad[0][0], line.quad[0][1], words[-1].quad[1][0], line.quad[2][1])
        proof.lines.append(Line(" ".join(word.text for word in words), 0.9, quad, words))
    assert rows_read(proof) == expected


def test_a_drop_capital_opens_its_paragraph():
    proof = Proof(700, 200, 20, "serif")
    proof.put(20, 10, "T", 80)
    first, *rest = proof.paragraph(Random(0), 85, 28, 560, 4)
    assert rows_read(proof) == [f"T {first}", *rest]


def test_scattered_labels_are_read_from_the_top():
    random, proof = Random(0), Proof(2000, 900, 14)
    texts = [proof.put(random.randint(20, 1600), 20 + 80 * row, phrase(random, 8)) for row in range(10)]
    assert proof.order() == texts


def test_the_edge_of_a_panel_parts_two_lines_that_are_close():
    proof = Proof(700, 200, 20)
    proof.draw.rectangle((0, 0, 150, 200), "#ccc")
    texts = [proof.put(140, 80, "Harbour", align="right"), proof.put(160, 80, "Timber yard")]
    proof.join_rows()
    assert proof.order() == texts
