import threading
from random import Random

import cv2
import numpy as np
import pytest

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import OcrError
from support.typesetting import Proof


def blocks(proof):
    return [[line.text for line in block.lines] for block in proof.arranged().blocks]


@pytest.mark.parametrize("face", ["serif", "cjk"])
@pytest.mark.parametrize(
    ("space", "style"),
    [(16, {}), (40, {"pitch": 2}), (0, {"indent": 2}), (0, {"indent": 1, "justified": True})],
)
def test_space_or_an_indent_begins_a_paragraph(face, space, style):
    random, proof = Random(0), Proof(700, 800, 20, face)
    step = 4 * 20 * style.get("pitch", 1.4) + space
    expected = [proof.paragraph(random, 30, 20 + step * index, 620, 4, **style) for index in range(3)]
    assert blocks(proof) == expected
    assert proof.arranged().text == "\n\n".join(map("\n".join, expected))


def test_a_short_last_line_ends_a_justified_paragraph():
    random, proof = Random(0), Proof(700, 400, 20, "serif")
    expected = [proof.paragraph(random, 30, 20 + 112 * index, 620, 4, justified=True) for index in range(3)]
    assert blocks(proof) == expected


def test_a_heading_in_larger_type_is_a_block():
    proof = Proof(700, 200, 20)
    heading = proof.put(30, 20, "The harbour", 32)
    assert [[heading], proof.paragraph(Random(0), 30, 58, 620, 3)] == blocks(proof)


@pytest.mark.parametrize("align", ["left", "centre", "right"])
@pytest.mark.parametrize("pitch", [1.2, 1.5, 2])
def test_evenly_spaced_lines_of_any_length_are_one_block(align, pitch):
    proof = Proof(900, 400, 24)
    texts = [
        "The Harbour Inn.",
        "14 north river road, by the market",
        "a name",
        "Open every day.",
        "Tel 555 0100",
    ]
    for row, text in enumerate(texts):
        proof.put({"left": 30, "centre": 450, "right": 870}[align], 20 + 24 * pitch * row, text, align=align)
    assert blocks(proof) == [texts]


def test_a_page_number_far_below_is_a_block():
    proof = Proof(700, 400, 20)
    assert [proof.paragraph(Random(0), 30, 20, 620, 2), [proof.put(340, 300, "17")]] == blocks(proof)


def test_a_block_is_outlined_closely_on_a_skewed_page():
    proof = Proof(700, 200, 20)
    proof.paragraph(Random(0), 30, 30, 620, 4)
    area = cv2.contourArea(np.int32(proof.arranged().blocks[0].quad))
    proof.turn(20)
    (block,) = proof.arranged().blocks
    assert cv2.contourArea(np.int32(block.quad)) == pytest.approx(area, rel=0.05)
    assert block.quad[0] == pytest.approx(block.lines[0].quad[0], abs=3)


def test_by_position_nothing_is_cut_joined_or_grouped():
    proof = Proof(900, 200, 20)
    for x, y, text in (
        (500, 19, "first"),
        (20, 20, "second          line"),
        (400, 20, "third"),
        (20, 50, "last"),
    ):
        proof.put(x, y, text)
    arranged = proof.arranged(order="position")
    assert [(block.quad, block.lines) for block in arranged.blocks] == [(n.quad, (n,)) for n in proof.lines]
    assert (arranged.text, arranged.tables) == ("first\nsecond line\nthird\nlast", None)


@pytest.mark.parametrize("order", ["reading", "position"])
def test_an_empty_page_has_no_blocks(order):
    assert Proof(50, 50).arranged(order=order, tables=True) == ((), "", ())


def test_a_cancelled_request_is_not_arranged_to_the_end():
    proof = Proof(400, 100)
    proof.put(10, 10, "Harbour Lane")
    cancel = threading.Event()
    assert proof.arranged(guard=Guard(cancel=cancel)).text == "Harbour Lane"
    cancel.set()
    with pytest.raises(OcrError, match="cancelled"):
        proof.arranged(guard=Guard(cancel=cancel))
