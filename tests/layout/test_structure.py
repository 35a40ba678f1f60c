"""What each block is. The lines carry no style unless a test says so, as on a scan."""

from random import Random

import pytest
from msgspec.structs import replace

from support.tables import Design, draw_table
from support.typesetting import Proof

PROGRAM = [
    "def total(items):",
    "    for item in items:",
    "        yield item.price",
    "",
    "    return None",
    "}",
]


def roles(proof, **settings):
    return [(block.role, block.level) for block in proof.arranged(**settings).blocks]


def names(proof, **settings):
    return [role for role, _ in roles(proof, **settings)]


def page(height=700, face="serif"):
    """With a paragraph from 300 to 440, which shows what the body's type is."""
    proof = Proof(900, height, 24, face)
    proof.paragraph(Random(0), 60, 300, 780, 4)
    return proof


def put_code(proof, x, y, rows):
    for row, text in enumerate(rows):
        if text:
            proof.put(x, y + 30 * row, text, 22, "mono")


@pytest.mark.parametrize("degrees", [0, 3, 90])
@pytest.mark.parametrize(
    ("text", "size", "face", "level"),
    [
        ("The Harbour", 46, "serif", 1),
        ("The Harbour", 34, "serif", 2),
        ("The Harbour", 23, "bold", 4),
        ("THE HARBOUR", 23, "serif", 4),
        ("2.1.3 The Harbour", 34, "serif", 3),
    ],
)
def test_a_heading_is_larger_bolder_or_in_capitals(text, size, face, level, degrees):
    proof = page()
    proof.put(60, 220, text, size, face)
    proof.turn(degrees)
    assert roles(proof, rotation=degrees // 90 * 90) == [("heading", level), ("paragraph", None)]


@pytest.mark.parametrize(
    ("text", "face"), [("The Harbour", "serif"), ("It must be dry.", "bold"), ("12.50", "bold")]
)
def test_a_plain_phrase_a_sentence_or_a_figure_is_no_heading(text, face):
    proof = page()
    proof.put(60, 220, text, face=face)
    assert names(proof) == ["paragraph"] * 2


def test_a_bold_heading_needs_no_space_under_it():
    proof = page()
    proof.put(60, 267, "The Harbour", 23, "bold")
    assert names(proof) == ["heading", "paragraph"]


@pytest.mark.parametrize(("flag", "role"), [("bold", "heading"), ("monospaced", "code")])
def test_the_style_that_words_carry_is_believed(flag, role):
    proof = page()
    proof.put(60, 220, "Harbour Lane")
    line = proof.lines.pop()
    proof.lines.append(replace(line, words=tuple(replace(word, **{flag: True}) for word in line.words)))
    assert names(proof) == [role, "paragraph"]


@pytest.mark.parametrize("marker", ["•", "2.", "(a)", None])
def test_each_item_is_a_block_even_if_its_bullet_was_not_read(marker):
    proof = page()
    for row, (x, text) in enumerate([(120, "Rope and tar"), (170, "Hemp"), (170, "Flax"), (120, "Salt")]):
        proof.put(x, 480 + 34 * row, f"{marker} {text}" if marker else text)
        if not marker:
            proof.draw.ellipse((x - 24, 493 + 34 * row, x - 17, 500 + 34 * row), "black")
    assert roles(proof)[1:] == [("list_item", level) for level in (1, 2, 2, 1)]


def test_a_number_that_starts_a_line_in_mid_sentence_is_no_item():
    proof = Proof(900, 200, 24)
    proof.put(60, 30, "The master must write down every ship if it")
    proof.put(60, 64, "(a) carries timber or (b) comes from the north")
    assert names(proof) == ["paragraph"]


@pytest.mark.parametrize("among_prose", [False, True])
@pytest.mark.parametrize("tables", [False, True])
def test_code_keeps_its_indentation(among_prose, tables):
    proof = page() if among_prose else Proof(900, 700)
    put_code(proof, 100, 480, PROGRAM)
    assert proof.arranged(tables=tables).text.endswith("\n".join(PROGRAM))
    assert names(proof, tables=tables)[among_prose:] == ["code", "code"]


def test_code_with_its_comments_in_line_is_no_table():
    proof = page()
    put_code(
        proof, 60, 480, [f"{name}_count = 1;        // {name} in all" for name in ("rope", "salt", "flax")]
    )
    assert (names(proof, tables=True), proof.tables()) == (["paragraph", "code"], [])


def test_a_typewritten_page_is_no_code():
    proof = page(face="mono")
    proof.put(300, 220, "Dear harbour master")
    assert names(proof) == ["paragraph"] * 2


def test_a_term_over_its_explanation_is_no_code():
    proof = page()
    proof.put(60, 480, "IF EXISTS name", 22, "mono")
    proof.put(110, 535, "Does nothing if the harbour is shut.")
    assert names(proof) == ["paragraph"] * 3


@pytest.mark.parametrize(
    ("text", "role"), [("Figure 2. The bridge", "caption"), ("Figure 2 shows the bridge.", "paragraph")]
)
def test_a_caption_is_not_a_sentence_about_the_figure(text, role):
    proof = page()
    proof.put(60, 500, text)
    assert names(proof) == ["paragraph", role]


@pytest.mark.parametrize(
    ("y", "text", "size"), [(500, "1 See the record.", 18), (434, "* The record, p. 8.", 24)]
)
def test_a_footnote_is_apart_from_the_last_paragraph(y, text, size):
    proof = page()
    proof.put(300, y, text, size)
    assert names(proof) == ["paragraph", "footnote"]


def test_headers_and_footers_have_their_roles_and_stay_in_the_text():
    proof = page(1200)
    proof.put(60, 40, "Notes on the harbour", 18)
    proof.put(440, 1140, "17")
    assert names(proof) == ["page_header", "paragraph", "page_footer"]
    assert proof.arranged().text.startswith("Notes on the harbour")


@pytest.mark.parametrize(
    ("text", "face", "role"), [("Notes", "bold", "heading"), ("It rained.", "serif", "paragraph")]
)
def test_a_heading_or_a_sentence_at_the_top_is_no_header(text, face, role):
    proof = page(1200)
    proof.put(60, 40, text, face=face)
    assert names(proof) == [role, "paragraph"]


@pytest.mark.parametrize("tables", [False, True])
def test_a_table_has_its_role_whether_or_not_its_cells_are_asked_for(tables):
    proof = page()
    draw_table(proof, 60, 480, Design([["Item", "Price"], ["Rope", "4.50"], ["Tar", "2.00"]]))
    assert names(proof, tables=tables) == ["paragraph", "table"]


@pytest.mark.parametrize("vertical", [False, True])
def test_readings_come_after_the_running_text(vertical):
    proof = Proof(700, 700, 32, "cjk")
    body, readings = ["朝の港に船が着いた。", "山の上で友達を待つ。"], [("あさ", "みなと"), ("やま", "うえ")]
    for row, (text, pair) in enumerate(zip(body, readings, strict=True)):
        if vertical:
            proof.put_down(500 - 70 * row, 40, text)
            for at, reading in enumerate(pair):
                proof.put_down(534 - 70 * row, 40 + 64 * at, reading, 15)
        else:
            proof.put(40, 60 + 70 * row, text)
            for at, reading in enumerate(pair):
                proof.put(40 + 64 * at, 45 + 70 * row, reading, 15)
    assert proof.arranged().text == "\n\n".join(["\n".join(body), *map(" ".join, readings)])
    assert names(proof) == ["paragraph", "ruby", "ruby"]


def test_a_small_line_over_a_japanese_headline_is_no_reading():
    proof = Proof(700, 200, 32, "cjk")
    texts = [proof.put(40, 45, "今日の天気", 15), proof.put(40, 60, "朝の港に船が着いた")]
    assert proof.order() == texts
    assert "ruby" not in names(proof)


def test_short_paragraphs_of_one_line_are_each_a_block():
    proof = page()
    for row, text in enumerate(("It rained.", "The ships came in.", "Nobody left.")):
        proof.put(60, 460 + 56 * row, text)
    assert names(proof) == ["paragraph"] * 4


def test_a_numbered_section_needs_no_space_above_it():
    proof = Proof(900, 400, 24, "serif")
    proof.put(60, 30, "See below")
    proof.put(60, 64, "2.1 The harbour and the river in the winter")
    assert [len(block.lines) for block in proof.arranged().blocks] == [1, 1]
