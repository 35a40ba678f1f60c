"""The same promises, with the real detector and recogniser."""

from random import Random

import pytest
from rapidfuzz.distance import Levenshtein

from pipeocr_protocol import Options
from support.manual import examples
from support.tables import Design, draw_table
from support.typesetting import Proof, cells_of, phrase

STOCK = [
    ["Item", "Count", "Note", "Price"],
    ["Copper wire", "12", "Sold by the metre from the market", "1,204.50"],
    ["Timber", "", "Dry", "-12.50"],
    ["Paper", "7", "", "3.00"],
]


@pytest.mark.parametrize(("face", "degrees"), [("serif", 0), ("serif", 12), ("sans", 90), ("cjk", 0)])
def test_columns_under_a_title_come_out_as_paragraphs_in_order(engine, face, degrees):
    random, proof = Random(0), Proof(760, 340, 20, face)
    blocks = [[proof.put(380, 15, phrase(random, 3, face).title(), 34, align="centre")]]
    for x in (20, 395):
        blocks += [proof.paragraph(random, x, y, 340, 4, justified=True) for y in (80, 210)]
    proof.turn(degrees)
    result = engine.read(proof.image)
    assert [len(block.split("\n")) for block in result.text.split("\n\n")] == [1, 4, 4, 4, 4]
    assert Levenshtein.normalized_distance(result.text, "\n\n".join(map("\n".join, blocks))) < 0.02


@pytest.mark.parametrize("degrees", [0, 6])
def test_a_receipt_comes_out_as_it_would_be_typed(engine, degrees):
    proof = Proof(520, 200, 22, "mono")
    rows = [("RIVER TROUT", "14.75"), ("BREAD", "3.25"), ("WINTER GREENS", "6.50"), ("TOTAL", "24.50")]
    for row, (name, price) in enumerate(rows):
        proof.put(20, 20 + 38 * row, name)
        proof.put(500, 20 + 38 * row, price, align="right")
    proof.turn(degrees)
    result = engine.read(proof.image, Options(tables=True))
    assert result.text == "\n".join(map(" ".join, rows))
    assert [cells_of(table) for table in result.tables] == [list(map(list, rows))]


@pytest.mark.parametrize(("style", "padding"), [("grid", 0.3), ("header", 0.6), ("plain", 1)])
def test_no_line_spans_two_cells_and_the_table_is_rebuilt(engine, style, padding):
    proof = Proof(720, 260, 22)
    design = Design(STOCK, style, ["left", "right", "left", "right"], wrap=10, padding=(padding, 0.35))
    draw_table(proof, 20, 20, design)
    result = engine.read(proof.image, Options(tables=True))
    assert [cells_of(table) for table in result.tables] == [STOCK]
    assert sorted(line.text for line in result.lines) == sorted(line.text for line in proof.lines)


def test_the_example_in_the_manual_prints_what_it_says(models, tmp_path, monkeypatch, capsys):
    (code,), (printed,) = examples("layout.md", "python"), examples("layout.md", "text")
    proof = Proof(720, 240, 22)
    draw_table(proof, 20, 20, Design(STOCK, "header", wrap=10))
    proof.image.save(tmp_path / "stock.png")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed
