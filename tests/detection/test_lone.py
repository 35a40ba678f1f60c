import numpy as np
import pytest

from pipeocr.detection.lone import with_lone_characters
from pipeocr.detection.marks import Marks
from pipeocr.values.candidate import Origin
from pipeocr.values.geometry import Box
from pipeocr.values.view import View
from support.drawing import Sheet
from support.fakes import candidate


def mended(sheet, *boxes):
    view = View.of(np.asarray(sheet.image))
    found = [candidate(*Box.around(np.array(box), 4), view=view) for box in boxes]
    return with_lone_characters(found, Marks(view, Box(0, 0, *view.size), 1.0))


def middles(candidates, axis):
    return sorted(it.corners[:, axis].mean() for it in candidates)


def test_a_missed_digit_word_or_dash_is_guessed_at_but_not_a_piece_of_a_rule():
    sheet = Sheet(700, 100, mode="L")
    line = sheet.write(20, 30, "Quantity", 24)
    for x, text in ((200, "7"), (300, "–"), (500, "III")):
        sheet.write(x, 30, text, 24)
    sheet.draw.line((400, 30, 400, 58), "black", 2)
    kept, *guesses = mended(sheet, line)
    assert [it.origin for it in (kept, *guesses)] == [Origin.DETECTOR, *[Origin.MARK] * 3]
    assert middles(guesses, 0) == pytest.approx([207, 306, 510], abs=3)


def test_specks_with_no_print_beside_them_are_not_guessed_at():
    sheet = Sheet(900, 900, mode="L")
    for x, y in ((x, y) for x in range(40, 900, 100) for y in range(40, 900, 100)):
        sheet.draw.ellipse((x, y, x + 9, y + 12), "black")
    assert mended(sheet) == []


@pytest.mark.parametrize(
    ("text", "face", "pitch", "origins"),
    [
        ("4719", "sans", 36, [Origin.CELL] * 4),
        ("图书馆门", "cjk", 36, [Origin.GUESS, *[Origin.CELL] * 4]),
        ("图书馆门", "cjk", 26, [Origin.DETECTOR]),
    ],
)
def test_a_column_is_cut_into_cells_unless_it_is_set_as_closely_as_a_line(text, face, pitch, origins):
    sheet = Sheet(200, 260, mode="L")
    boxes = [sheet.write(90, 40 + pitch * row, character, 24, face) for row, character in enumerate(text)]
    found = mended(sheet, Box.around(np.array(boxes)))
    assert [it.origin for it in found] == origins
    cells = [it for it in found if it.origin is Origin.CELL]
    assert middles(cells, 1) == pytest.approx(
        [(top + bottom) / 2 for _, top, _, bottom in boxes][: len(cells)], abs=2
    )
