"""The examples in docs/models.md. Those that install packages are for .ci/check_installation.py."""

import shlex
import shutil

from pipeocr import bundles
from pipeocr.bundles.store import Layout
from pipeocr.cli import main
from support.bundling import copy_of
from support.commands import RECEIPT
from support.manual import examples, text_of


def test_the_commands_run(models, tmp_path, monkeypatch, capfd):
    folder = tmp_path / "models"
    copy_of("ppocrv6-small", models, folder)
    monkeypatch.setenv("PIPEOCR_MODELS", str(folder))
    monkeypatch.chdir(tmp_path)
    shutil.copy(RECEIPT, tmp_path)
    for file, name in zip(
        Layout("ppocrv6-small").originals, ["det.onnx", "rec.onnx", "keys.txt"], strict=True
    ):
        shutil.copy(file.path, name)
    for line in "".join(examples("models.md")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert "Total 15.65" in capfd.readouterr().out


def test_the_manifest_loads(models, tmp_path):
    (tmp_path / "strict.json").write_text(*examples("models.md", "json"))
    strict = bundles.load(tmp_path / "strict.json")
    assert (strict.name, strict.profile.detection.min_score) == ("strict", 0.6)
    assert strict.detector == bundles.load().detector


def test_every_bundle_is_listed():
    page = text_of("models.md")
    for name in bundles.names():
        assert f"`{name}`" in page or f"`{name.removeprefix('ppocrv5')}`" in page
