"""ppocrv5-mobile with its real models, by its own route: a normaliser's PNG goes through the host."""

import io
import shutil

import msgspec
import numpy as np
import pytest
from PIL import Image, ImageOps

import pipeocr_host
from pipeocr import bundles
from pipeocr.bundles import dictionary
from pipeocr_host import Limits, Worker, WorkerConfig
from support.bundling import copy_of, failing, pin_of, speckled, variant_of
from support.drawing import Sheet, bounds, encoded, page_of

BUNDLE = "ppocrv5-mobile"
LINES = ["本地文字识别测试", "Hello World 2048"]


def normalise(source, png):
    ImageOps.exif_transpose(Image.open(source)).convert("RGBA").save(png, "PNG")


@pytest.fixture(scope="module")
def read(more_models):
    with Worker(WorkerConfig(bundle=BUNDLE)) as worker:
        yield lambda image, **settings: worker.read(
            image if isinstance(image, bytes) else encoded(image), normaliser=normalise, **settings
        )


def bilingual(paper="white", ink="black", mode="RGB"):
    """The sample, and the box of each line's ink."""
    sheet = Sheet(640, 320, paper, mode)
    boxes = [sheet.write(110, 80 + 90 * row, line, 44, "cjk", ink) for row, line in enumerate(LINES)]
    return sheet.image, boxes


def assert_found(result, boxes):
    assert [line.text for line in result.lines] == LINES
    for line, (left, top, right, bottom) in zip(result.lines, boxes, strict=True):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        assert np.abs(np.subtract(line.quad, corners)).max() <= 0.4 * (bottom - top)


def test_it_has_its_three_pinned_files_and_18385_classes(more_models):
    bundle = bundles.load(BUNDLE)
    assert bundle.precision == "fp32"
    assert bundle.detector.sha256 == "4d97c44a20d30a81aad087d6a396b08f786c4635742afc391f6621f5c6ae78ae"
    assert bundle.recogniser.sha256 == "5825fc7ebf84ae7a412be049820b4d86d77620f204a041697b0494669b1742c5"
    assert pin_of(dictionary.to_lines(bundle.characters)) == {
        "size": 74_012,
        "sha256": "d1979e9f794c464c0d2e0b70a7fe14dd978e9dc644c0e71f14158cdf8342af1b",
    }
    assert bundle.characters == dictionary.from_model(bundle.recogniser.data)
    assert len(bundle.characters) + 2 == 18_385


def test_one_call_reads_an_unseekable_stream_and_leaves_nothing(more_models, tmp_path):
    class Unseekable(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            return file.readinto(buffer)

    image, boxes = bilingual()
    file, stream = io.BytesIO(encoded(image)), Unseekable()
    config = WorkerConfig(bundle=BUNDLE, temporary_parent=tmp_path)
    result = pipeocr_host.read(stream, config=config, normaliser=normalise)
    assert_found(result, boxes)
    assert (result.width, result.height, result.rotation) == (640, 320, 0)
    assert all(line.words == () and 0.9 < line.confidence <= 1 for line in result.lines)
    assert (stream.closed, list(tmp_path.iterdir())) == (False, [])


@pytest.mark.parametrize("degrees", [8, -8])
def test_skewed_lines_have_skewed_corners(read, degrees):
    result = read(bilingual()[0].rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white"))
    assert [line.text for line in result.lines] == LINES
    for line in result.lines:
        across, down = np.subtract(line.quad[1], line.quad[0])
        assert np.degrees(np.arctan2(-down, across)) == pytest.approx(degrees, abs=2)


def test_grey_240_on_white_is_read(read):
    assert [line.text for line in read(bilingual(ink=(240, 240, 240))[0]).lines] == LINES


def test_transparent_black_is_not_taken_for_black(read):
    image, boxes = bilingual(paper=(0, 0, 0, 0), mode="RGBA")
    assert_found(read(image), boxes)


def test_exif_is_applied_once(read):
    image, boxes = bilingual()
    exif = Image.Exif()
    exif[0x0112] = 6
    result = read(encoded(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=95))
    assert (result.width, result.height) == (640, 320)
    assert_found(result, boxes)


def test_a_long_line_is_read_whole_or_fails_and_is_never_squeezed(read):
    text = "本地文字识别不会截掉很长的一行内容" * 6
    image = page_of(text, size=12, face="cjk", margin=20)
    assert read(image).text == text
    with failing("resource_limit_exceeded", "max_line_width"):
        read(image, limits=Limits(max_line_width=3200))


def test_a_blank_page_is_an_empty_success(read):
    result = read(Image.new("RGB", (320, 200), "white"))
    assert (result.text, result.blocks) == ("", ())


def test_the_order_is_by_top_then_left_with_one_block_a_line(read):
    sheet = Sheet(700, 300)
    for x, y, text in [(30, 60, "Second"), (30, 180, "Fourth"), (420, 30, "First"), (420, 150, "Third")]:
        sheet.write(x, y, text, 36)
    result = read(sheet.image)
    assert [[line.text for line in block.lines] for block in result.blocks] == [
        ["First"],
        ["Second"],
        ["Third"],
        ["Fourth"],
    ]


def test_a_page_upside_down_is_not_turned(read):
    result = read(bilingual()[0].rotate(180))
    assert result.rotation == 0
    assert all(line.quad[0][1] < line.quad[3][1] and line.text not in LINES for line in result.lines)


def test_a_tall_regions_corners_also_start_at_the_top_left(read):
    (line,) = read(page_of("Margin 2048", size=36).rotate(-90, expand=True)).lines
    left, top, right, bottom = bounds(line.quad)
    assert np.allclose(line.quad, [(left, top), (right, top), (right, bottom), (left, bottom)], atol=5)


def test_a_large_page_is_capped_and_its_corners_are_in_its_own_pixels(read):
    sheet = Sheet(3000, 400)
    box = sheet.write(2200, 200, "Far corner", 96)
    (line,) = read(sheet.image).lines
    assert line.text == "Far corner"
    assert bounds(line.quad) == pytest.approx(box, abs=35)


@pytest.mark.parametrize(
    "limits", [Limits(max_regions=1), Limits(max_text_units=23), Limits(max_output_bytes=300)], ids=str
)
def test_past_a_budget_the_request_fails_whole(read, limits):
    with failing("resource_limit_exceeded", *msgspec.to_builtins(limits)):
        read(bilingual()[0], limits=limits)


def test_more_than_4096_contours_fail(more_models, tmp_path):
    with speckled(BUNDLE, tmp_path) as read_specks:
        assert read_specks(4096).text == ""
        with failing("resource_limit_exceeded", "4,097.*4,096"):
            read_specks(4097)


def test_a_dictionary_that_is_not_the_models_own_table_is_refused(more_models, tmp_path):
    first, second, *rest = bundles.load(BUNDLE).characters
    (tmp_path / "keys.txt").write_bytes(data := dictionary.to_lines([second, first, *rest]))
    swapped = variant_of(BUNDLE, tmp_path, dictionary=pin_of(data, path="keys.txt"))
    with failing("model_integrity_failed", "table"):
        pipeocr_host.read(encoded(bilingual()[0]), config=WorkerConfig(bundle=str(swapped)))


def test_a_failed_digest_reaches_the_caller(more_models, tmp_path):
    layout = copy_of(BUNDLE, more_models, tmp_path)
    shutil.copy(layout.detector.path, layout.recogniser.path)
    with failing("model_integrity_failed", "the recogniser of ppocrv5-mobile"):
        pipeocr_host.read(encoded(bilingual()[0]), config=WorkerConfig(bundle=BUNDLE, models=tmp_path))
