"""The ppocrv5-english profile. Its recogniser is only on a hub, so the v5 mobile one stands in."""

from unittest import mock

import numpy as np
import pytest
from PIL import Image

from pipeocr import Engine, bundles
from pipeocr.inference.session import Session
from pipeocr_protocol import Word
from support.bundling import failing, speckled, with_mobile_recogniser
from support.drawing import Sheet, bounds, encoded, page_of


@pytest.fixture(scope="module")
def manifest(more_models, tmp_path_factory):
    return with_mobile_recogniser("ppocrv5-english", tmp_path_factory.mktemp("english"))


@pytest.fixture(scope="module")
def watched(manifest):
    """An engine, and the tensors that its real models are given."""
    given, run = [], Session.run

    def watch(session, tensor):
        given.append(tensor.copy())
        return run(session, tensor)

    with mock.patch.object(Session, "run", watch), Engine(manifest) as engine:
        yield engine, given


@pytest.fixture
def english(watched):
    return watched[0]


@pytest.fixture
def tensors(watched):
    watched[1].clear()
    return watched[1]


def test_the_dictionary_is_the_recognisers_own_table(manifest):
    assert bundles.load(manifest).characters == bundles.load("ppocrv5-mobile").characters


def test_a_region_is_one_block_one_line_and_one_word(english):
    sheet = Sheet(600, 200)
    texts = ["Invoice total: 42.50", "Paid in full"]
    boxes = [sheet.write(40, 30 + 80 * row, text, 36) for row, text in enumerate(texts)]
    result = english.read(encoded(sheet.image))
    assert (result.page, result.page_count, result.rotation) == (0, 1, 0)
    for block, text, box in zip(result.blocks, texts, boxes, strict=True):
        (line,) = block.lines
        assert (line.text, line.quad) == (text, block.quad)
        assert line.words == (Word(text, line.confidence, line.quad),)
        assert bounds(line.quad) == pytest.approx(box, abs=12)


def test_only_png_and_jpeg_are_read(english):
    image = page_of("Only two formats")
    assert {english.read(encoded(image, format)).text for format in ("PNG", "JPEG")} == {"Only two formats"}
    for format in ("TIFF", "WEBP", "BMP", "GIF"):
        with failing("unsupported_format"):
            english.read(encoded(image, format))


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((80, 112), (64, 128)),  # 2.5 and 3.5 strides: ties go to even
        ((1920, 161), (960, 64)),  # 80.5 is truncated to 80, which is a tie
        ((200, 10), (192, 32)),
        ((20, 10), (32, 32)),
    ],
)
def test_the_max960_transform(english, tensors, size, expected):
    assert english.read(Image.new("RGB", size, (255, 128, 0))).blocks == ()
    (tensor,) = tensors  # with nothing detected, the recogniser does not run
    assert tensor.shape == (1, 3, *expected[::-1])
    mean, deviation = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    colour = (np.array([0, 128, 255]) / 255 - mean) / deviation
    assert tensor[0, :, 0, 0] == pytest.approx(colour, abs=1e-5)
    assert tensor[0, :, -1, -1] == pytest.approx(-mean / deviation if sum(size) < 64 else colour, abs=1e-5)


def test_crops_go_by_shape_in_chunks_of_eight_and_come_back_in_order(english, tensors):
    words = ["north", "gate", "opens", "after", "seven", "every", "day"]
    texts = [" ".join(words[: 1 + (5 * row) % 7]) for row in range(11)]
    assert english.read(page_of(*texts, size=24)).text.split("\n") == texts
    wide, narrow = sorted(tensors[1:], key=len)
    assert (len(narrow), len(wide)) == (8, 3)
    assert narrow.shape[1:3] == (3, 48)
    assert 320 <= narrow.shape[3] < wide.shape[3] <= 3200
    used = [np.flatnonzero(crop.any(axis=(0, 1)))[-1] for crop in (*narrow, *wide)]  # padding is exactly 0
    assert used == sorted(used)


def test_a_line_wider_than_3200_is_read_in_pieces(english, tensors):
    text = " ".join(f"item{number}" for number in range(10, 36))
    assert english.read(page_of(text, size=24, margin=60)).text.replace(" ", "") == text.replace(" ", "")
    assert max(tensor.shape[3] for tensor in tensors) <= 3200 < sum(t.shape[3] * len(t) for t in tensors[1:])


def test_corners_stop_at_the_last_pixel(english):
    sheet = Sheet(300, 100)
    sheet.write(299, 99, "Edge 45", 40, anchor="rs")
    (line,) = english.read(sheet.image).lines
    assert bounds(line.quad)[2:] == (299, 99)


def test_more_than_1000_contours_fail(manifest, tmp_path):
    with speckled(manifest, tmp_path) as read_specks:
        assert read_specks(1000).text == ""
        with failing("resource_limit_exceeded", "1,001.*1,000"):
            read_specks(1001)
