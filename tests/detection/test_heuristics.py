import numpy as np
import pytest

from pipeocr.detection.adaptive import page_scale, text_scale
from pipeocr.detection.detail import CELL, Detail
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


def test_large_print_lowers_the_scale_and_small_print_does_not():
    large, small = (
        marks_of(page_of(*["seven or more names"] * 4, size=size)).letter_height() for size in (60, 14)
    )
    assert text_scale(1.0, large) < 0.7
    assert text_scale(1.0, small) == 1


def test_detail_tells_print_from_rules_and_finds_the_margins():
    sheet = Sheet(640, 480)
    sheet.draw.line((100, 100, 500, 100), "black", 2)
    _, top, _, bottom = sheet.write(100, 300, "small print of some length", 14)
    detail = Detail.of(view_of(sheet.image))
    rows = np.flatnonzero(detail.like_print().any(axis=1)) * CELL
    assert top - CELL <= rows.min() <= rows.max() < bottom
    assert detail.marked() == pytest.approx((100, 100, 500, bottom), abs=CELL)
    assert not Detail.of(BLANK_VIEW).marked().area


def test_only_touching_fragments_make_a_sideways_run():
    touching = [candidate(100, top, 130, top + 26) for top in (0, 25, 50)]
    apart = [candidate(300, top, 330, top + 26) for top in (0, 50, 100)]
    (run,) = sideways_runs(touching + apart)
    assert (Box.around(run.corners), run.origin) == ((100, 0, 130, 76), Origin.GUESS)
