import json
import shutil
from itertools import groupby

import cv2
import numpy as np
import pytest
from PIL import ImageOps

from pipeocr import bundles
from pipeocr.bundles import manifest
from pipeocr.inference.loading import open_reader
from pipeocr.inference.reader import Reader
from pipeocr.inference.reader_letters import SCRIPTS, UPSIDE_DOWN
from pipeocr.inference.reader_text import settle
from pipeocr.values.script import breadth
from support.bundling import failing, pin_of
from support.drawing import page_of


@pytest.fixture(scope="module", params=["int8", "fp32"])
def reader(models, request):
    return Reader.of(open_reader(bundles.load(precision=request.param)))


def crop_of(text, face="sans"):
    page = page_of(text, face=face)
    ink = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 4, "white")
    size = (round(2.6 * breadth(text)) * Reader.step, Reader.height)
    return cv2.resize(np.asarray(ink), size, interpolation=cv2.INTER_AREA)


def decoded(reader, crop):
    [steps] = reader([crop])
    best = steps.classes[steps.probabilities.argmax(axis=1)]
    return [reader.alphabet[index] for index, _ in groupby(best) if index]


@pytest.mark.parametrize(
    ("text", "face"),
    [
        ("The ferry leaves at 7:45, sharp.", "serif"),
        ("self.max_items = [4]", "mono"),
        ("Паром уходит рано утром", "sans"),
        ("Το πλοίο φεύγει νωρίς", "sans"),
        ("Thư viện của trường", "sans"),
        ("아침에 바다로 간다", "cjk"),
    ],
)
def test_it_reads_every_script_at_either_precision(reader, text, face):
    [line] = settle([decoded(reader, crop_of(text, face))])
    assert "".join(character.text for character in line) == text


@pytest.mark.parametrize(
    ("text", "face", "script"), [("本地文字识别", "cjk", "CJK"), ("שלום עולם ובוקר טוב", "sans", "Hebrew")]
)
def test_it_names_a_script_that_it_cannot_read_about_once_a_character(reader, text, face, script):
    names = [SCRIPTS.get(it) for it in decoded(reader, crop_of(text, face)) if it != " "]
    assert set(names) == {script}
    assert 0.6 < len(names) / len(text) < 1.6


def test_it_knows_a_line_that_is_upside_down(reader):
    assert set(decoded(reader, crop_of("Please keep this receipt")[::-1, ::-1].copy())) == {UPSIDE_DOWN}


@pytest.mark.parametrize(("face", "styles"), [("sans", []), ("bold", [0]), ("italic", [1]), ("mono", [2])])
def test_it_tells_bold_italic_and_monospaced(reader, face, styles):
    [steps] = reader([crop_of("Minutes of the meeting", face)])
    assert np.flatnonzero(steps.styles.mean(axis=0) > 0.5).tolist() == styles


@pytest.mark.parametrize("steps", [1, 2, 7])
def test_a_grey_crop_of_any_length_gives_a_row_for_each_step(reader, steps):
    [read] = reader([np.full((reader.height, steps * reader.step), 255, np.uint8)], also=[5])
    assert read.probabilities.shape == (steps, len(read.classes))
    assert read.styles.shape == (steps, 3)
    assert {0, 5, len(reader.alphabet) - 1} <= set(read.classes.tolist())


def extending(folder, **fields):
    (path := folder / "own.json").write_text(json.dumps({"extends": ["ppocrv6-small.json"], **fields}))
    return path


@pytest.mark.parametrize("fields", [{"recogniser": pin_of(b"other"), "int8": None}, {"reader": None}])
def test_a_manifest_with_another_recogniser_has_no_reader(tmp_path, fields):
    assert manifest.read(extending(tmp_path)).reader
    assert manifest.read(extending(tmp_path, **fields)).reader is None
    assert "ru" not in manifest.read(extending(tmp_path, **fields)).languages


def test_a_damaged_reader_is_refused(models, tmp_path):
    head = shutil.copytree(manifest.BUILT_IN / "reader", tmp_path / "reader") / "head.onnx"
    head.write_bytes(head.read_bytes()[::-1])
    with failing("model_integrity_failed", "the reader of ppocrv6-small does not have its pinned"):
        bundles.load(extending(tmp_path))


def test_the_readers_files_are_small():
    assert sum(path.stat().st_size for path in (manifest.BUILT_IN / "reader").iterdir()) < 3_000_000
