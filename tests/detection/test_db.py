import threading

import numpy as np
import pytest

from pipeocr.detection.db import shapes_in
from pipeocr.detection.single import fit
from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import is_convex, sides
from pipeocr_protocol import OcrError
from support.fakes import detection


def found(heat, **changes):
    return [shape[:2] for shape in shapes_in(heat, detection(**changes), Guard())]


def bar(width=101, height=11, value=0.9):
    heat = np.zeros((64, 160), np.float32)
    heat[20 : 20 + height, 30 : 30 + width] = value
    return heat


def test_a_core_grows_by_area_times_unclip_over_perimeter():
    ((corners, score),) = found(bar())
    distance = 100 * 10 * 1.5 / 220
    assert corners[0] == pytest.approx((30 - distance, 20 - distance), abs=1e-3)
    assert corners[2] == pytest.approx((130 + distance, 30 + distance), abs=1e-3)
    assert is_convex(corners)
    assert score == pytest.approx(0.9)


def test_the_threshold_is_strict_and_the_score_is_not():
    assert not found(bar(value=0.25), threshold=0.25, min_score=0)
    assert found(bar(value=0.75), min_score=0.75)
    assert not found(bar(value=0.59))


def test_a_core_must_be_three_pixels_thick_and_five_when_grown():
    assert not found(bar(height=3))
    assert found(bar(height=4))
    assert not found(bar(height=4), unclip=0.5)


def test_a_round_core_stands_upright_and_a_long_one_keeps_its_tilt():
    rows, columns = np.indices((64, 160))
    for length, is_level in ((8, True), (40, False)):
        along, across = np.abs(columns - 80 + rows - 32), np.abs(columns - 80 - rows + 32)
        ((corners, _),) = found(
            np.float32((along < length) & (across < 8)), scaling="adaptive", min_score=0.4
        )
        assert (corners[0, 1] == corners[1, 1]) == is_level


def test_dilation_adds_a_pixel_and_the_score_is_of_the_original():
    ((corners, score),) = found(bar(), dilate=True, unclip=0)
    assert sides(corners) == pytest.approx((101, 11))
    assert score == pytest.approx(0.9 * 101 * 11 / (102 * 12))


def test_bytes_and_floats_agree():
    ((exact, _),), ((rough, score),) = found(bar()), found((bar() * 255).astype(np.uint8))
    assert np.array_equal(exact, rough)
    assert score == pytest.approx(0.9, abs=0.01)


def test_candidates_come_in_raster_order():
    heat = bar()
    heat[45:55, 5:60] = heat[2:10, 80:150] = 0.9
    tops = [corners[0, 1] for corners, _ in found(heat)]
    assert len(tops) == 3
    assert tops == sorted(tops)


def test_cancellation_is_checked_between_contours():
    heat, cancel = bar(), threading.Event()
    heat[45:55, 5:60] = 0.9
    each = shapes_in(heat, detection(), Guard(cancel=cancel))
    next(each)
    cancel.set()
    with pytest.raises(OcrError, match="cancelled"):
        next(each)


def test_paddlex_pads_a_tiny_image_with_black_at_the_bottom_right():
    resized, scales = fit(np.full((10, 20), 255, np.uint8), detection(scaling="paddlex"))
    assert (resized.shape, scales) == ((32, 32), (1, 1))
    assert resized[:10, :20].all()
    assert resized.sum() == 255 * 200
