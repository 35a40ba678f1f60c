import json
import random
import re

import msgspec
import pytest

from pipeocr import bundles
from pipeocr.bundles import manifest
from pipeocr_protocol import OcrError
from support.bundling import TOY, failing, pin_of, toy_manifest

# A manifest as the first release wrote it. Every later release must open it: never edit it.
VERSION_1 = """{
  "manifest_version": 1, "name": "plates",
  "detector": {"size": 1, "sha256": "%(digest)s", "path": "det.onnx"},
  "recogniser": {"size": 2, "sha256": "%(digest)s", "path": "rec.onnx"},
  "dictionary": {"size": 3, "sha256": "%(digest)s", "path": "plates.dictionary.txt"},
  "languages": ["en"],
  "profile": {
    "detection": {"scaling": "adaptive", "max_side": 1280, "mean": [0.485, 0.456, 0.406],
      "deviation": [0.229, 0.224, 0.225], "threshold": 0.2, "dilate": false, "min_score": 0.45,
      "unclip": 1.4, "max_contours": null, "clip_to_last_pixel": false},
    "recognition": {"height": 48, "classes": 38, "min_width": 48, "piece_width": 3200, "batch": 1,
      "adaptive": true, "right_to_left": false},
    "options": {"words": "measured", "order": "reading", "rotate": "auto"}, "limits": {}}
}""".replace("%(digest)s", "ab" * 32)


@pytest.mark.parametrize("name", bundles.names())
def test_a_built_in_manifest_is_valid_and_names_its_publisher(name):
    spec = manifest.read(manifest.locate(name))
    assert (spec.name, spec.licence) == (name, "Apache-2.0")
    dictionary = spec.dictionary and (spec.dictionary.inside or spec.dictionary)
    pinned_revision = (
        r"https://(huggingface\.co/PaddlePaddle|www\.modelscope\.cn/models/RapidAI)/[\w-]+/resolve/"
    )
    for file in filter(None, (spec.detector, spec.recogniser, dictionary)):
        assert re.match(pinned_revision + r"([0-9a-f]{40}|v3\.9\.2)/", file.url)
    assert spec.profile.recognition.right_to_left == (name == "ppocrv5-arabic")


def test_the_default_bundle_comes_first():
    assert bundles.names()[0] == "ppocrv6-small"
    assert len(bundles.names()) == 13


@pytest.mark.parametrize(
    "saved",
    [
        VERSION_1,
        "\ufeff" + VERSION_1.replace("\n", "\r\n"),
        VERSION_1.replace("ab" * 32, "AB" * 32),
    ],
    ids=["plain", "by Notepad", "with PowerShell's digests"],
)
def test_version_1_opens(tmp_path, saved):
    (tmp_path / "plates.json").write_bytes(saved.encode())
    spec = manifest.read(tmp_path / "plates.json")
    assert (spec.name, spec.recogniser.sha256, spec.profile.recognition.classes) == ("plates", "ab" * 32, 38)


def test_later_parts_win_field_by_field_and_a_file_is_replaced_whole(tmp_path):
    (tmp_path / "strict.json").write_text('{"profile": {"detection": {"threshold": 0.7, "unclip": 2}}}')
    own = {
        "name": "mine",
        "extends": ["ppocrv5-mobile.json", "strict.json"],
        "detector": pin_of(b"x", path="det.onnx"),
        "profile": {"detection": {"unclip": 3}},
    }
    (tmp_path / "mine.json").write_text(json.dumps(own))
    spec = manifest.read(tmp_path / "mine.json")
    detection = spec.profile.detection
    assert (detection.dilate, detection.threshold, detection.unclip) == (True, 0.7, 3)
    assert (spec.detector.url, spec.detector.path, spec.recogniser.size) == (None, "det.onnx", 16_631_306)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"manifest_version": 2, "future": 1}, "version 2, which needs a later release"),
        ({"recognizer": {}}, "unknown field `recognizer`"),
        ({"detector": {"size": 5, "sha256": "abc"}}, r"\$\.detector\.sha256"),
        ({"detector": pin_of(b"x", url="file:///etc/passwd")}, r"\$\.detector\.url"),
        ({"wheel": pin_of(b"x", requirement="--pre")}, r"\$\.wheel\.requirement"),
        ({"name": "../up"}, r"\$\.name"),
        ({"extends": ["toy.json"]}, "circle"),
        ({"extends": "profiles/ppocrv6.json"}, r"Expected `array`.*\$\.extends"),
        ({"profile": {"detection": {"threshold": 3}}}, r"\$\.profile\.detection\.threshold"),
        ({"description": "x" * (1 << 20)}, "more than 1,048,576 bytes"),
    ],
)
def test_a_bad_manifest_is_refused_by_its_cause(tmp_path, fields, cause):
    with failing("model_integrity_failed", cause):
        manifest.read(toy_manifest(tmp_path, **fields))


def test_what_is_not_there_is_not_found_and_no_path_is_repeated(tmp_path):
    with failing("model_not_found", "ppocrv6-small, .*ppocrv6-tiny") as unknown:
        bundles.load(tmp_path / "secret.json")
    with failing("model_not_found", "a part that the manifest extends is missing") as part:
        bundles.load(toy_manifest(tmp_path, extends=["secret.json"]))
    assert "secret" not in f"{unknown.value}{part.value}"


def test_a_mutated_manifest_loads_or_gives_a_coded_error(tmp_path):
    rng = random.Random(4)
    for role, data in TOY.items():
        (tmp_path / role).write_bytes(data[:20])
    path = toy_manifest(tmp_path, **{role: pin_of(data[:20], path=role) for role, data in TOY.items()})
    seed = msgspec.to_builtins(manifest.read(path)) | {"extends": ["profiles/ppocrv6.json"]}
    odd = [None, True, -1, 0, 2**70, 1e308, "", ".", "/", "\0", "\ud800", "x" * 5000, [], [[]], [""], {}]
    outcomes = set()
    for _ in range(800):
        node = fields = json.loads(json.dumps(seed))
        key = rng.choice(list(node))
        while isinstance(node[key], dict) and node[key] and rng.random() < 0.8:
            node = node[key]
            key = rng.choice(list(node))
        node[key] = rng.choice([*odd, [rng.choice(odd)], node[key]])
        data = bytearray(json.dumps(fields).encode())
        if rng.random() < 0.3:
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.choice(
                [rng.randbytes(2), b"", b"[" * 5000, b'{"a":' * 5000]
            )
        path.write_bytes(data)
        try:
            outcomes.add(bundles.load(path, tmp_path).precision)
        except OcrError as error:
            outcomes.add(error.code)
    assert outcomes == {"fp32", "model_integrity_failed", "model_not_found"}
