import numpy as np
import pytest

from pipeocr.recognition.ink import fit, ink_of
from pipeocr.recognition.spacing import word_breaks


def crop(*marks):
    pixels = np.full((32, 200), 255, np.uint8)
    for left, top, right, bottom in marks:
        pixels[top:bottom, left:right] = 0
    return pixels


LETTERS = [(10, 8, 20, 24), (23, 12, 33, 24), (50, 8, 60, 28)]


def test_characters_get_the_boxes_of_their_ink_on_light_and_dark_paper():
    for pixels in (crop(*LETTERS), 255 - crop(*LETTERS)):
        placed = fit(ink_of(pixels), np.array([13.0, 30, 52]), np.full(3, 0.58), 1.0)
        assert placed.bounds.tolist() == [list(letter) for letter in LETTERS]
        assert (placed.gaps.tolist(), placed.unread) == ([3, 17], 0)


def test_an_underline_and_a_neighbours_descender_are_not_the_lines_ink():
    assert np.array_equal(ink_of(crop(*LETTERS, (0, 29, 200, 31), (12, 0, 16, 4))), ink_of(crop(*LETTERS)))


def test_ink_far_from_any_character_is_unread_but_a_leader_is_not():
    for extra, unread in (((100, 8, 140, 24), True), ((100, 22, 140, 24), False)):
        placed = fit(ink_of(crop(*LETTERS, extra)), np.array([13.0, 30, 52]), np.full(3, 0.58), 1.0)
        assert (placed.unread > 30) == unread


@pytest.mark.parametrize(
    ("glyphs", "said", "chance", "gap", "parted"),
    [
        ("abcd", True, 1.0, 0.05, True),
        ("abcd", False, 0.2, 0.3, True),
        ("abcd", False, 0.0, 0.3, False),
        ("abcd", False, 0.0, 0.9, True),
        ("a@cd", True, 0.6, 0.08, False),
        ("a@cd", True, 0.6, 0.3, True),
        ("天气很好", True, 0.6, 0.15, False),
        ("天气很好", True, 0.9, 0.45, True),
        ("天，很好", False, 0.0, 0.8, False),
        ("天气ok", True, 0.9, 0.15, True),
    ],
)
def test_a_space_needs_the_model_or_the_ink_and_in_cjk_both(glyphs, said, chance, gap, parted):
    breaks = word_breaks(
        glyphs, np.array([False, said, False]), np.array([0, chance, 0]), np.array([0.05, gap, 0.05])
    )
    assert breaks.tolist() == [False, parted, False]


def test_in_clear_print_a_doubtful_space_must_be_about_as_wide_as_the_others():
    said, chances, gaps = np.ones(4, bool), np.array([1, 0.7, 0.7, 1]), np.array([0.3, 0.12, 0.28, 0.3])
    assert word_breaks("abcde", said, chances, gaps).tolist() == [True, False, True, True]
