import shutil

import onnx
import onnx.parser
import pytest

from pipeocr import Engine, bundles
from pipeocr.bundles.pin import pin
from pipeocr.bundles.store import Layout
from support.bundling import failing
from support.drawing import page_of

DETECTOR = """(float[N, 3, H, W] x) => (float[N, 1, H, W] y) {
    mean = ReduceMean <axes = [1]> (x)
    y = Sigmoid(mean) }"""
# Each column is a step, and its three channels are the classes: a blank, one entry and a space.
RECOGNISER = """(float[N, 3, 48, W] x) => (float[N, W, 3] y) {
    columns = ReduceMean <axes = [2], keepdims = 0> (x)
    steps = Transpose <perm = [0, 2, 1]> (columns)
    y = Softmax <axis = 2> (steps) }"""


def pin_toys(folder, detector=DETECTOR, recogniser=RECOGNISER, entries=b"a\n", table=None):
    for name, graph in (("det.onnx", detector), ("rec.onnx", recogniser)):
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13]> toy {graph}')
        onnx.helper.set_model_props(model, {"character": table} if table else {})
        onnx.save(model, folder / name)
    if entries is not None:
        (folder / "keys.txt").write_bytes(entries)
    dictionary = None if entries is None else folder / "keys.txt"
    pin(folder / "own.json", folder / "det.onnx", folder / "rec.onnx", dictionary)
    return bundles.load(folder / "own.json")


def test_a_pinned_bundle_reads_and_can_be_moved(more_models, tmp_path):
    tiny, first = Layout("ppocrv6-tiny", more_models), tmp_path / "first"
    first.mkdir()
    files = [first / name for name in ("det.onnx", "rec.onnx", "keys.txt")]
    for original, path in zip(tiny.originals, files, strict=True):
        shutil.copy(original.path, path)
    pin(first / "My plates.json", *files, like="ppocrv6-tiny")
    moved = first.rename(tmp_path / "moved")
    with Engine(moved / "My plates.json", models=tmp_path / "never made") as engine:
        assert engine.read(page_of("Parcel 4471")).text == "Parcel 4471"
    assert (engine.info.bundle, engine.info.recogniser.precision) == ("My-plates", "fp32")
    assert engine.info.languages == tiny.manifest.languages
    (moved / "det.onnx").write_bytes(b"retrained")
    with failing("model_integrity_failed", "the detector of My-plates is shorter than [0-9,]+ bytes$"):
        Engine(moved / "My plates.json")


@pytest.mark.parametrize(
    "entries", [b"a", b"\xef\xbb\xbfa\r\n", b"a\n \n", b"PostProcess:\n character_dict:\n - a"]
)
def test_a_dictionary_is_taken_as_people_save_it(tmp_path, entries):
    assert pin_toys(tmp_path, entries=entries).characters == ("a",)


def test_without_a_dictionary_the_own_table_or_the_file_beside_the_model_is_used(tmp_path):
    with failing("model_not_found", "give --dictionary"):
        pin_toys(tmp_path, entries=None)
    (tmp_path / "inference.yml").write_text("PostProcess:\n  character_dict:\n  - =\n")
    assert pin_toys(tmp_path, entries=None).characters == ("=",)
    assert pin_toys(tmp_path, entries=None, table="b").characters == ("b",)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"detector": RECOGNISER}, r"the detector must .* does not run on \[1, 3, 64, 96\]"),
        ({"detector": DETECTOR.replace("3, H, W", "3, 64, 96")}, r"does not run on \[1, 3, 96, 64\]"),
        ({"detector": DETECTOR.replace("[1]", "[2]").replace("1, H", "3, 1")}, r"it gave \[1, 3, 1, 96\]"),
        ({"detector": DETECTOR.replace("Sigmoid", "Log")}, "its output is not float32 from 0 to 1"),
        ({"detector": DETECTOR.replace("Sigmoid", "NoSuchOperator")}, "the detector is not an ONNX model"),
        ({"recogniser": DETECTOR}, r"the recogniser must .* it gave \[1, 1, 48, 160\]"),
        ({"recogniser": RECOGNISER.replace("48", "32")}, r"does not run on \[1, 3, 48, 160\]"),
        ({"recogniser": RECOGNISER.replace("axis = 2", "axis = 1")}, "do not add up to 1"),
        ({"entries": b"a\nb\n"}, "has 3 classes, but a blank, the dictionary's 2 entries and a space make 4"),
        ({"entries": b"\xe9\n"}, "it is not UTF-8"),
        ({"table": "b"}, "differs from the recogniser's own character table"),
    ],
)
def test_a_broken_contract_is_named_and_nothing_is_written(tmp_path, change, cause):
    with failing("model_integrity_failed", cause):
        pin_toys(tmp_path, **change)
    assert not list(tmp_path.glob("own*"))
