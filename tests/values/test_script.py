import pytest

from pipeocr.values.script import as_shown, as_typed, breadth, is_wide


@pytest.mark.parametrize(
    ("typed", "right_to_left"),
    [
        ("plain Latin (only)", False),
        ("Name: محمد", False),
        ("Name: محمد عبد الله", False),
        ("الاسم: John Smith", True),
        ("خصم 15% اليوم", True),
        ("خصم 15%", True),
        ("הנחה 15% היום", True),
        ("سعر iPhone 15 هو 1,200.50 دينار", True),
        ("مرحبا (بالعالم)", True),
        ("The word سلام means peace.", False),
    ],
)
def test_text_that_is_read_from_left_to_right_comes_back_as_typed(typed, right_to_left):
    shown = [character for _, character in as_shown(typed, right_to_left=right_to_left)]
    order, direction = as_typed(shown)
    assert ("".join(character for _, character in order), direction) == (typed, right_to_left)
    assert all(shown[index] == character or character in "()" for index, character in order)


def test_arabic_is_shown_from_the_right_and_its_numbers_from_the_left():
    assert "".join(it for _, it in as_shown("خصم 15%", right_to_left=True)) == "%15 " + "خصم"[::-1]


def test_widths():
    assert [is_wide(it) for it in ("漢字。", "한", "ｗ", "a", "漢a", "é")] == [True] * 3 + [False] * 3
    assert [breadth(it) for it in ("ab", "漢a", "e\u0301")] == [2, 3, 1]
