import numpy as np
import pytest

from pipeocr.detection.adaptive import page_scale, text_scale
from pipeocr.detection.detail import CELL, Detail, in_runs
from pipeocr.detection.marks import Marks
from pipeocr.detection.shapes import sideways_runs
from pipeocr.values.candidate import Origin
from pipeocr.values.geometry import Box
from pipeocr.values.view import View
from support.drawing import Sheet, page_of
from support.fakes import BLANK_VIEW, candidate


def view_of(image):
    return View.of(np.asarray(image.convert("L")))


def marks_of(image):
    return Marks(view_of(image), Box(0, 0, *image.size), 1.0)


def test_the_page_scale_follows_the_area_but_spares_narrow_and_tiny_images():
    assert page_scale(800, 600, 920_000) == 1
    assert page_scale(2480, 3508, 920_000) == pytest.approx(0.33, abs=0.01)
    assert page_scale(800, 14_000, 920_000) > 0.7
    assert page_scale(50, 12, 920_000) == 2


def prose(size):
    return page_of(*["Half of the light that falls on a field is lost to the sky"] * 30, size=size)


def test_large_print_lowers_the_scale_unless_the_image_is_small():
    assert 0.3 < text_scale(marks_of(prose(28))) < 0.5
    assert text_scale(marks_of(prose(10))) == 1
    assert text_scale(marks_of(page_of("seven or more names", "that a line may hold", size=28))) == 1


def test_specks_do_not_change_the_height_of_letters_and_capitals_count_as_smaller_ones():
    page = prose(28)
    clean = marks_of(page).letter_height
    for x in range(4, 600, 6):
        page.paste("black", (x, 2, x + 2, 5))
    assert marks_of(page).letter_height == clean
    assert marks_of(page_of(*["SEVEN OR MORE NAMES"] * 4, size=28)).letter_height == pytest.approx(
        clean, abs=1.5
    )


def test_a_letter_that_no_candidate_holds_is_a_stray_and_a_dash_is_not():
    sheet = Sheet(900, 100, mode="L")
    line = sheet.write(20, 30, "seven or more names that a line may hold", 24)
    left, top, right, bottom = sheet.write(700, 30, "7", 24)
    sheet.write(800, 30, "—", 24)
    ((x, y),) = marks_of(sheet.image).stray_letters([candidate(*line)])
    assert left < x < right and top < y < bottom


def test_detail_tells_print_from_rules_and_finds_the_margins():
    sheet = Sheet(640, 480)
    sheet.draw.line((100, 100, 500, 100), "black", 2)
    _, top, _, bottom = sheet.write(100, 300, "small print of some length", 14)
    detail = Detail.of(view_of(sheet.image))
    rows = np.flatnonzero(detail.like_print().any(axis=1)) * CELL
    assert top - CELL <= rows.min() <= rows.max() < bottom
    assert detail.marked() == pytest.approx((100, 100, 500, bottom), abs=CELL)
    assert not Detail.of(BLANK_VIEW).marked().area


def test_only_cells_in_a_row_count_as_a_word():
    cells = np.array([[1, 1, 0, 1, 1, 1, 0, 1], [1, 1, 0, 0, 0, 0, 0, 1]], bool)
    assert np.argwhere(in_runs(cells, 3)).tolist() == [[0, 3], [0, 4], [0, 5]]


def test_only_touching_fragments_make_a_sideways_run():
    touching = [candidate(100, top, 130, top + 26) for top in (0, 25, 50)]
    apart = [candidate(300, top, 330, top + 26) for top in (0, 50, 100)]
    (run,) = sideways_runs(touching + apart)
    assert (Box.around(run.corners), run.origin) == ((100, 0, 130, 76), Origin.GUESS)
