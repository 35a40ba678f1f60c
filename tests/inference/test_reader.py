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
from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from pipeocr.inference.reader_text import settle
from pipeocr.values.script import breadth
from support.bundling import failing, pin_of
from support.drawing import page_of


@pytest.fixture(scope="module")
def reader(models):
    return Reader.of(open_reader(bundles.load()))


def crop_of(text, face="sans"):
    page = page_of(text, face=face)
    ink = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 4, "white")
    size = (2 * round(1.25 * breadth(text)) * Reader.step, Reader.height)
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
        ("我们明天早上坐船出发。", "cjk"),
        ("船は朝早く港を出ます", "cjk"),
    ],
)
def test_it_reads_every_script(reader, text, face):
    [line] = settle([decoded(reader, crop_of(text, face))])
    assert "".join(character.text for character in line) == text


def test_it_names_a_script_that_it_cannot_read_about_once_a_character(reader):
    text = "שלום עולם ובוקר טוב"
    names = [SCRIPTS.get(it) for it in decoded(reader, crop_of(text)) if it != " "]
    assert set(names) == {"Hebrew"}
    assert 0.6 < len(names) / len(text) < 1.6


def test_it_marks_the_place_of_a_character_that_is_not_on_its_list(reader):
    assert "鼹" not in reader.alphabet
    assert decoded(reader, crop_of("一只鼹鼠在地下", "cjk")) == ["一", "只", CJK, *"鼠在地下"]


def test_it_knows_a_line_that_is_upside_down(reader):
    assert set(decoded(reader, crop_of("Please keep this receipt")[::-1, ::-1].copy())) == {UPSIDE_DOWN}


@pytest.mark.parametrize(("face", "styles"), [("sans", []), ("bold", [0]), ("italic", [1]), ("mono", [2])])
def test_it_tells_bold_italic_and_monospaced(reader, face, styles):
    [steps] = reader([crop_of("Minutes of the meeting", face)])
    assert np.flatnonzero(steps.styles.mean(axis=0) > 0.5).tolist() == styles


@pytest.mark.parametrize("steps", [2, 4, 14])
def test_a_grey_crop_of_any_length_gives_a_row_for_each_step(reader, steps):
    [read] = reader([np.full((reader.height, steps * reader.step), 255, np.uint8)], also=[5, 2000])
    assert read.probabilities.shape == (steps, len(read.classes))
    assert read.styles.shape == (steps, 3)
    assert {0, 5, 2000, len(reader.alphabet) - 1} <= set(read.classes.tolist())


def extending(folder, **fields):
    (path := folder / "own.json").write_text(json.dumps({"extends": ["ppocrv6-small.json"], **fields}))
    return path


@pytest.mark.parametrize("fields", [{"recogniser": pin_of(b"other"), "int8": None}, {"reader": None}])
def test_a_manifest_with_another_recogniser_has_no_reader(tmp_path, fields):
    assert manifest.read(extending(tmp_path)).reader
    assert manifest.read(extending(tmp_path, **fields)).reader is None
    assert "ru" not in manifest.read(extending(tmp_path, **fields)).languages


def test_a_damaged_reader_is_refused(models, tmp_path):
    file = shutil.copytree(manifest.BUILT_IN / "reader", tmp_path / "reader") / "reader.onnx"
    file.write_bytes(file.read_bytes()[::-1])
    with failing("model_integrity_failed", "the reader of ppocrv6-small does not have its pinned"):
        bundles.load(extending(tmp_path))


def test_the_readers_files_are_small():
    assert sum(path.stat().st_size for path in (manifest.BUILT_IN / "reader").iterdir()) < 3_000_000
