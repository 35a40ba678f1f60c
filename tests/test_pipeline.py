"""The whole pipeline on fake models, which read a script of shaded blocks."""

import numpy as np
import pytest

from pipeocr.inference.models import Models
from pipeocr.pipeline import Pipeline
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page
from pipeocr.values.profile import Profile, RecognitionProfile
from pipeocr_protocol import DEFAULT_LIMITS, Limits, OcrError, Options
from support.drawing import bounds, box
from support.fakes import SHADES, BlockRecogniser, DarknessDetector, detection, write_blocks

LINES = ["abcabc", "cabbac", "bacabacc"]


def read(pixels, limits=None, dpi=None, reach=8, **options):
    profile = Profile(
        detection=detection(scaling="adaptive", unclip=0.5),
        recognition=RecognitionProfile(classes=len(SHADES) + 2, adaptive=True),
    )
    pipeline = Pipeline(Models(DarknessDetector(reach), BlockRecogniser()), profile, list(SHADES), threads=2)
    guard = Guard(DEFAULT_LIMITS.replaced_by(limits or Limits()))
    try:
        return pipeline.read(
            Page(np.ascontiguousarray(pixels), dpi=dpi), Options(rotate="auto", **options), guard
        )
    finally:
        pipeline.close()


def page():
    pixels = np.full((200, 300), 255, np.uint8)
    return pixels, [write_blocks(pixels, 40, 30 + 44 * row, line) for row, line in enumerate(LINES)]


def test_lines_come_out_in_order_with_their_words_in_place():
    pixels, boxes = page()
    result = read(pixels)
    assert ([line.text for line in result.lines], result.warnings) == (LINES, ())
    for line, ink in zip(result.lines, boxes, strict=True):
        assert bounds(line.words[0].quad) == pytest.approx(ink, abs=3)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_page_is_detected_once_more_and_reported_in_its_own_coordinates(turns):
    pixels = np.rot90(page()[0], turns)
    result = read(pixels, diagnostics=True)
    assert ([line.text for line in result.lines], result.rotation) == (LINES, 90 * turns)
    assert sum(tile.scale > 0.5 for tile in result.diagnostics.tiles) == 2
    for line in result.lines:
        left, top, right, bottom = bounds(line.quad)
        pixels[top:bottom, left:right] = 255
    assert pixels.min() == 255


def test_regions_and_exclude_are_in_the_pixels_of_a_fax_as_it_is_stored():
    pixels, boxes = page()
    fax, (left, top, right, bottom) = pixels[::2], boxes[1]
    second = box(left - 5, top / 2 - 3, right + 5, bottom / 2 + 3)
    assert read(fax, dpi=(204, 102), exclude=(second,)).text.split() == LINES[::2]
    (line,) = read(fax, dpi=(204, 102), regions=(second,)).lines
    assert line.text == LINES[1]
    assert bounds(line.quad) == pytest.approx(bounds(second), abs=4)


def test_an_empty_list_of_regions_selects_nothing_and_of_exclusions_excludes_nothing():
    assert read(page()[0], regions=()).text == ""
    assert read(page()[0], exclude=()).text.split() == LINES


def test_max_regions_counts_the_lines_of_the_reply_too():
    pixels = np.full((100, 700), 255, np.uint8)
    write_blocks(pixels, 40, 40, "abca        cabc        bacb")
    assert len(read(pixels, reach=160).lines) == 3
    with pytest.raises(OcrError, match="the page has 3 lines; max_regions is 2"):
        read(pixels, Limits(max_regions=2), reach=160)
