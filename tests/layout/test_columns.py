"""Pages that are read down. Each is drawn in reading order, so that is the order expected."""

from random import Random

import pytest
from PIL import ImageOps

from pipeocr_protocol import Line, Word
from support.tables import Design, draw_table
from support.typesetting import Proof, phrase

SEEDS = range(4)


def drawn(proof):
    return [line.text for line in proof.lines]


def column(proof, random, x, y, width, count, **style):
    """Paragraphs to a depth of `count` lines."""
    pitch = style.get("pitch", 1.4) * proof.size
    while count:
        lines = count if count < 6 else random.randint(2, min(7, count - 2))
        proof.paragraph(random, x, y, width, lines, **style)
        y, count = y + lines * pitch, count - lines


def article(random, columns=2, face="serif", gutter=30, **style):
    proof = Proof(1300, 620, 18, face)
    proof.put(650, 30, phrase(random, 3, face).title(), 34, align="centre")
    width = (1200 - gutter * (columns - 1)) / columns
    for index in range(columns):
        column(proof, random, 50 + index * (width + gutter), 110, width, 14, **style)
    return proof


@pytest.mark.parametrize("face", ["serif", "mono", "cjk"])
@pytest.mark.parametrize("columns", [1, 2, 3, 4])
@pytest.mark.parametrize("style", [{}, {"justified": True, "indent": 2}, {"pitch": 2}])
def test_columns_are_read_in_turn_under_their_title(columns, face, style):
    proof = article(Random(columns), columns, face, **style)
    assert proof.arranged().text.split() == " ".join(drawn(proof)).split()


@pytest.mark.parametrize("degrees", [0.7, -3, 8, -20, 35, 90, 180, 270, 97, 168])
def test_a_turned_or_skewed_page_gives_the_same_text(degrees):
    proof = article(Random(1), 3, justified=True, indent=1)
    upright = proof.arranged().text
    proof.turn(degrees)
    assert proof.arranged(rotation=round(degrees / 90) * 90).text == upright


def test_a_sideways_page_is_ordered_even_if_no_rotation_is_reported():
    proof = article(Random(1))
    proof.turn(90)
    assert proof.order(rotation=0) == drawn(proof)


@pytest.mark.parametrize("face", ["serif", "cjk"])
@pytest.mark.parametrize("seed", SEEDS)
def test_lines_joined_across_a_narrow_gutter_are_parted(seed, face):
    proof = article(Random(seed), 2, face, gutter=22, justified=True)
    expected = drawn(proof)
    proof.join_rows()
    assert proof.order() == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_header_and_footer_are_outside_the_columns(seed):
    random, proof = Random(seed), Proof(1000, 700, 18, "serif")
    proof.put(50, 20, "214", 15)
    proof.put(950, 20, "Journal of the harbour and the river (2004)", 15, align="right")
    column(proof, random, 50, 80, 430, 20)
    column(proof, random, 520, 80, 430, random.choice((12, 20)))
    proof.put(50, 650, "Printed in the north for the winter market", 15)
    proof.put(950, 650, "Spring", 15, align="right")
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_gap_in_both_columns_at_once_does_not_end_them(seed):
    random, proof = Random(seed), Proof(1000, 700, 18, "serif")
    for x in (50, 520):
        proof.paragraph(random, x, 40, 430, 6)
        proof.put(x, 230, "2.1 Methods", face="bold")
        proof.paragraph(random, x, 275, 430, 5)
        proof.paragraph(random, x, 450, 430, 5)
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pictured", [0, 1])
def test_a_picture_at_the_top_of_one_column_keeps_its_caption_in_place(seed, pictured):
    random, proof = Random(seed), Proof(1000, 700, 18, "serif")
    for side, x in enumerate((50, 520)):
        if side == pictured:
            proof.draw.rectangle((x, 40, x + 430, 260), "grey")
            proof.put(x + 215, 270, "Figure 1. The bridge", 15, align="centre")
            column(proof, random, x, 330, 430, 12)
        else:
            column(proof, random, x, 40, 430, 24)
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_paragraph_of_full_width_parts_the_columns_above_from_those_below(seed):
    random, proof = Random(seed), Proof(1000, 800, 18, "serif")
    for y in (30, 400):
        proof.paragraph(random, 50, y, 900, 3)
        column(proof, random, 50, y + 100, 430, 9)
        column(proof, random, 520, y + 100, 430, 8)
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("parted_by", ["headline", "rule"])
def test_stories_on_the_same_grid_are_read_one_after_the_other(seed, parted_by):
    random, proof = Random(seed), Proof(1000, 760, 16, "serif")
    for y in (20, 380):
        if parted_by == "headline":
            proof.put(40, y, "Bridge opened", 32, "bold")
        else:
            proof.draw.line((40, y + 10, 960, y + 10), "black")
        for x in (40, 355, 670):
            column(proof, random, x, y + 60, 290, 12, justified=True, indent=1)
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_newspaper_is_read_story_by_story(seed):
    random, proof = Random(seed), Proof(1100, 900, 14, "cjk")

    def story(x, y, columns, width, count):
        proof.put(x, y, phrase(random, 3 * columns, "cjk"), 28)
        for index in range(columns):
            column(proof, random, x + index * (width + 16), y + 50, width, count, indent=2)

    story(20, 20, 4, 182, 12)
    story(20, 330, 1, 224, 25)
    story(270, 330, 3, 168, 10)
    story(270, 600, 2, 252, 11)
    story(830, 20, 1, 252, 20)
    story(830, 490, 1, 252, 17)
    assert proof.order() == drawn(proof)


def test_stories_side_by_side_keep_their_own_headlines():
    random, proof = Random(0), Proof(1300, 400, 16, "serif")
    for x in (30, 680):
        proof.put(x + 20, 20, "The bridge opened in the winter", 30)
        for offset in (0, 305):
            column(proof, random, x + offset, 70, 285, 10)
    assert proof.order() == drawn(proof)


def test_a_vertical_headline_comes_before_its_story():
    proof = Proof(500, 400, 16, "cjk")
    proof.put_down(420, 30, "城市生活质量", 40)
    proof.paragraph(Random(0), 30, 20, 350, 14)
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("offset", [0, 9])
def test_an_examination_paper_of_short_lines_is_read_down(seed, offset):
    random, proof = Random(seed), Proof(1500, 1000, 18, "cjk")
    for x, y in ((40, 20), (800, 20 + offset)):
        for number in range(1, 8):
            proof.put(x, y, f"{number}. " + phrase(random, random.randint(5, 16), "cjk"))
            across = random.choice((2, 4, 4))
            for index, letter in enumerate("ABCD"):
                row, place = divmod(index, across)
                proof.put(
                    x + 30 + 600 // across * place, y + 44 * (row + 1), f"{letter}. {random.randint(1, 99)}"
                )
            y += 44 * (row + 2)
    assert proof.order() == drawn(proof)


def test_stories_that_interlock_are_never_mixed():
    random, proof = Random(0), Proof(1000, 800, 16, "serif")
    proof.paragraph(random, 20, 20, 620, 9)
    proof.paragraph(random, 20, 260, 300, 22)
    proof.paragraph(random, 350, 260, 290, 9)
    proof.paragraph(random, 670, 20, 300, 20)
    proof.paragraph(random, 350, 510, 620, 10)
    assert proof.order() == drawn(proof)


def test_a_quotation_across_the_gutter_does_not_break_the_columns():
    random, proof = Random(0), Proof(1000, 620, 16, "serif")
    for x, narrow in ((40, 40), (520, 680)):
        proof.paragraph(random, x, 20, 440, 8, justified=True)
        proof.paragraph(random, narrow, 199, 280, 7, justified=True)
        proof.paragraph(random, x, 356, 440, 8, justified=True)
    body = drawn(proof)
    quotation = proof.paragraph(random, 350, 220, 300, 3, size=26)
    assert [text for text in proof.order() if text not in quotation] == body


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_beside_prose_is_read_apart_from_it(seed):
    random, proof = Random(seed), Proof(1000, 500, 18, "serif")
    column(proof, random, 40, 30, 480, 15)
    rows = [[phrase(random, 1), str(random.randint(1, 999)), f"{random.random():.2f}"] for _ in range(10)]
    draw_table(proof, 580, 30, Design(rows))
    assert proof.order() == drawn(proof)


def test_headed_lists_on_a_slide_are_read_one_after_the_other():
    proof = Proof(1200, 600, 28)
    proof.put(600, 30, "Where we stand", 48, align="centre")
    for x, head in ((80, "Strengths"), (660, "Risks")):
        proof.put(x, 150, head, 32, "bold")
        for row, item in enumerate(("Low cost", "A small team", "Quick to start", "Open")):
            proof.put(x, 230 + 55 * row, f"• {item} {head[0]}")
    assert proof.order() == drawn(proof)


def test_a_sideways_stamp_in_the_margin_does_not_tie_the_page_together():
    proof = article(Random(0))
    body = drawn(proof)
    quad = ((8, 500), (8, 20), (36, 20), (36, 500))
    proof.lines.append(Line("Received 4 May", 0.9, quad, (Word("Received 4 May", 0.9, quad),)))
    assert proof.order() == ["Received 4 May", *body]


def test_an_upside_down_line_keeps_its_place():
    proof = article(Random(0))
    line = proof.lines[5]
    proof.lines[5] = Line(line.text, line.confidence, line.quad[2:] + line.quad[:2], line.words[::-1])
    assert proof.order() == drawn(proof)


def test_a_watermark_comes_last():
    proof = article(Random(0))
    quad = ((400, 450), (800, 100), (860, 170), (460, 520))
    proof.lines.append(Line("DRAFT", 0.9, quad, (Word("DRAFT", 0.9, quad),)))
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_vertical_text_is_read_from_the_right_and_tier_by_tier(degrees):
    random, proof = Random(0), Proof(600, 800, 24, "cjk")
    proof.put(150, 10, "城市生活")
    for y in (70, 430):
        for index in range(10):
            proof.put_down(520 - 46 * index, y, phrase(random, 6, "cjk"))
    proof.turn(degrees)
    arranged = proof.arranged(rotation=degrees // 90 * 90)
    assert [text for text in arranged.text.split("\n") if text] == drawn(proof)


def test_a_vertical_passage_on_a_horizontal_page_is_read_from_the_right():
    random, proof = Random(0), Proof(800, 700, 22, "cjk")
    proof.paragraph(random, 40, 20, 700, 5)
    for index in range(4):
        proof.put_down(450 - 36 * index, 210, phrase(random, 5, "cjk"))
    proof.paragraph(random, 40, 480, 700, 5)
    assert [text for text in proof.arranged().text.split("\n") if text] == drawn(proof)


@pytest.mark.parametrize("joined", [False, True])
def test_a_script_from_the_right_takes_columns_and_rows_from_the_right(joined):
    proof = article(Random(0), justified=True)
    for x, text in ((50, "Total"), (600, "3"), (1100, "4.50")):
        proof.put(x, 560, text)
    expected = proof.arranged().text
    if joined:
        proof.join_rows()
    proof.move(ImageOps.mirror(proof.image), lambda x, y: (1300 - x, y))

    def clockwise(quad):
        return quad[1], quad[0], quad[3], quad[2]

    proof.lines = [
        Line(
            line.text, 1, clockwise(line.quad), tuple(Word(w.text, 1, clockwise(w.quad)) for w in line.words)
        )
        for line in proof.lines
    ]
    assert proof.arranged(right_to_left=True).text == expected


def test_a_heading_in_the_margin_is_read_before_the_text_beside_it():
    random, proof = Random(0), Proof(1000, 720, 18, "serif")
    for y in (20, 250, 480):
        proof.put(30, y, "Where the timber is", face="bold")
        proof.put(30, y + 25, "kept over the winter", face="bold")
        proof.paragraph(random, 280, y, 680, 3)
        proof.paragraph(random, 280, y + 95, 680, 4)
    assert proof.order() == drawn(proof)


def test_columns_of_long_lines_are_read_down_though_each_is_a_sentence():
    random, proof = Random(0), Proof(1200, 300, 18)
    for x, y in ((30, 20), (620, 26)):
        for row in range(6):
            proof.put(x, y + 40 * row, f"Mountain {phrase(random, 6)} station.")
    assert proof.order() == drawn(proof)


@pytest.mark.parametrize("rise", [14, 24])
def test_scraps_of_a_tiled_watermark_come_last_however_short(rise):
    proof = article(Random(0), 1)
    for x, y in ((300, 200), (900, 200), (500, 350)):
        quad = ((x, y), (x + 60, y - rise), (x + 66, y + 18 - rise), (x + 6, y + 18))
        proof.lines.append(Line("Draft", 0.9, quad, (Word("Draft", 0.9, quad),)))
    assert proof.order() == drawn(proof)


def test_notes_in_the_margin_stay_with_the_heading_above_them():
    random, proof = Random(0), Proof(1000, 1000, 18, "serif")
    for y in (20, 340, 660):
        proof.put(30, y, "Where the timber is", face="bold")
        proof.put(30, y + 25, "kept over the winter", face="bold")
        if y < 660:
            proof.put(30, y + 140, "Tip: keep it dry")
        proof.paragraph(random, 280, y, 680, 10)
    assert proof.order() == drawn(proof)


def test_a_heading_over_each_column_is_no_running_head():
    random, proof = Random(0), Proof(1000, 500, 18, "serif")
    for x, inset, heading in ((50, 180, "Abstract"), (520, 0, "1 Introduction")):
        proof.put(x + inset, 30, heading, face="bold")
        column(proof, random, x, 90, 430, 12)
    assert proof.order() == drawn(proof)
