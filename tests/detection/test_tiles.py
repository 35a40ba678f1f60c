import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.detection.tiles import Scanner, plan_tiles
from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box
from pipeocr.values.view import View
from pipeocr_protocol import Limits, OcrError
from support.fakes import DarknessDetector, detection


def scanner(pixels, limits=None):
    profile = detection(scaling="adaptive", max_side=256, unclip=0)
    return Scanner(View.of(pixels), DarknessDetector(), profile, Guard(limits or Limits()))


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 400), st.integers(1, 400))
def test_tiles_answer_for_every_pixel_once_and_are_bounded(across, down):
    owners = np.zeros((down, across), int)
    for tile, own in plan_tiles(32 * across, 32 * down, 1088):
        Box(*(edge // 32 for edge in own)).of(owners)[:] += 1
        assert tile.width % 32 == tile.height % 32 == 0
        assert Box.around(np.array([tile, own])) == tile
        assert tile.area < 1.6 * 1088**2
    assert (owners == 1).all()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(20, 400), st.integers(20, 660), st.integers(60, 480), st.sampled_from([0.7, 1.0, 1.5]))
def test_a_line_across_seams_comes_out_once_and_whole(left, top, length, scale):
    pixels = np.full((700, 900), 255, np.uint8)
    pixels[top : top + 12, left : left + length] = 0
    scanning = scanner(pixels)
    (candidate,) = scanning.scan(Box(0, 0, 900, 700), scale)
    assert len(scanning.tiles) > 3
    assert Box.around(candidate.corners) == pytest.approx((left, top, left + length, top + 12), abs=3)


def test_tiles_that_are_not_wanted_are_not_run():
    scanning = scanner(np.full((700, 900), 255, np.uint8))
    scanning.scan(Box(0, 0, 900, 700), 1.0, lambda tile: tile.left < 0 and tile.top < 0)
    assert len(scanning.model.shapes) == 1


def test_a_photograph_gets_no_frame_of_paper():
    photograph = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    for pixels, side in ((photograph, 192), (np.full((200, 200), 255, np.uint8), 224)):
        scanning = scanner(pixels)
        scanning.scan(Box(0, 0, 200, 200), 1.0)
        assert scanning.model.shapes == [(side, side)]


def test_too_many_regions_fail_by_name():
    pixels = np.full((200, 200), 255, np.uint8)
    for top in range(20, 180, 20):
        pixels[top : top + 8, 20:180] = 0
    with pytest.raises(OcrError, match="max_regions is 5"):
        scanner(pixels, Limits(max_regions=5)).scan(Box(0, 0, 200, 200), 1.0)
