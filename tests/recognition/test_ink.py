import numpy as np
import pytest

from pipeocr.recognition.ctc import Transcript
from pipeocr.recognition.ink import inked
from pipeocr.recognition.placing import place
from pipeocr.values.geometry import Box
from pipeocr.values.view import View
from support.fakes import candidate

# The detector's box is at 100, 100 and has the size at which ink is measured.
LETTERS = [(10, 5, 20, 24), (23, 12, 33, 24), (50, 8, 60, 27)]
CENTRES = np.array([13.0, 30, 52])


def line_of(*marks, negative=False, shade=0):
    pixels = np.tile(np.linspace(255, 255 - shade, 500).astype(np.uint8), (300, 1))
    for left, top, right, bottom in marks:
        pixels[100 + top : 100 + bottom, 100 + left : 100 + right] = 0
    return inked([(candidate(100, 100, 300, 132, view=View.of(255 - pixels if negative else pixels)), 0)])[0]


def placed_on(line):
    zeros = np.zeros(3)
    return place(
        [line], Transcript(list("abc"), zeros.astype(int), zeros, CENTRES / len(line.columns), *[zeros] * 3)
    )


def extent(line):
    return tuple(edge - 100 for edge in Box.around(line.outline.corners.round(3)))


@pytest.mark.parametrize("paper", [{}, {"negative": True}, {"shade": 30}])
def test_characters_get_the_boxes_of_their_ink_on_any_paper(paper):
    line = line_of(*LETTERS, **paper)
    placed, (left, top, _, _) = placed_on(line), extent(line)
    pixels = placed.bounds * ((len(line.columns), line.height) * 2) + (left, top) * 2
    assert pixels == pytest.approx(np.array(LETTERS))
    assert not len(placed.left_out)


@pytest.mark.parametrize(
    "other",
    [(-50, 29, 300, 31), (12, -20, 16, 2), (70, -30, 72, 60), (-25, 8, -5, 24)],
    ids=["underline", "the tail above", "upright rule", "the word before"],
)
def test_what_is_near_is_not_the_lines_ink(other):
    assert np.array_equal(line_of(*LETTERS, other).columns, line_of(*LETTERS).columns)


@pytest.mark.parametrize(
    "own",
    [(34, 33, 49, 35), (50, 20, 54, 36), (12, -1, 16, 3), (-9, 16, 1, 18)],
    ids=["underscore", "tail", "accent", "minus sign"],
)
def test_the_outline_grows_to_hold_what_the_detector_cut_off(own):
    assert Box.around(np.array([extent(line_of(*LETTERS, own)), own])) == extent(line_of(*LETTERS, own))


def test_the_rules_of_a_cell_are_not_its_ink():
    cell = (-60, -3, 300, -1), (-60, 31, 300, 33), (70, -3, 72, 90)
    assert np.array_equal(line_of(*LETTERS, *cell).columns, line_of(*LETTERS).columns)


def test_a_rule_beside_the_line_does_not_hide_its_dots_and_underscores():
    small = (24, 7, 28, 10), (34, 29, 49, 31)
    assert np.array_equal(
        line_of(*LETTERS, *small, (-9, -30, -7, 20)).columns, line_of(*LETTERS, *small).columns
    )


def test_the_dot_of_an_i_in_the_next_line_is_not_taken_for_an_underscore():
    assert extent(line_of(*LETTERS, (30, 31, 34, 60), (40, 32, 48, 35))) == extent(line_of(*LETTERS))


def test_ink_far_from_any_character_is_unread_but_a_leader_is_not():
    for extra, unread in (((100, 8, 140, 24), True), ((100, 22, 140, 24), False)):
        assert (placed_on(line_of(*LETTERS, extra)).left_out[:, 1].sum() > 4) == unread
