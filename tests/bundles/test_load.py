import hashlib
import os
import subprocess
import sys

import pytest

from pipeocr import Engine, bundles
from pipeocr.bundles import dictionary, install
from pipeocr.bundles.store import Layout
from support.bundling import TOY, copy_of, failing, folder_of, pin_of, toy_manifest
from support.drawing import page_of


def test_the_default_bundle_is_int8_and_keeps_its_originals(models):
    quick, original = bundles.load(), bundles.load(precision="fp32")
    assert (quick.name, quick.precision, original.precision) == ("ppocrv6-small", "int8", "fp32")
    assert original.recogniser.sha256 == "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"
    assert (
        hashlib.sha256(quick.detector.data).hexdigest() == quick.detector.sha256 != original.detector.sha256
    )
    assert len(quick.characters) == 18_708
    assert "\u3000" in quick.characters
    assert quick.characters == dictionary.from_model(original.recogniser.data)


@pytest.mark.parametrize("bundle", ["ppocrv6-small", "ppocrv5-mobile"])
def test_files_replaced_after_verification_change_nothing(more_models, tmp_path, monkeypatch, bundle):
    layout = copy_of(bundle, more_models, tmp_path)
    verify = bundles.load

    def verify_then_replace(*arguments):
        verified = verify(*arguments)
        for file in layout.files:
            file.path.write_bytes(b"replaced")
        return verified

    monkeypatch.setattr(bundles, "load", verify_then_replace)
    with Engine(bundle, models=tmp_path) as engine:
        assert {path.read_bytes() for path in tmp_path.iterdir()} == {b"replaced"}
        result = engine.read(page_of("本地文字识别", "Invoice 2048", face="cjk", size=36))
    assert result.text == "本地文字识别\nInvoice 2048"


def _fifo(path):
    if not hasattr(os, "mkfifo"):
        pytest.skip("this system has no FIFOs")
    os.mkfifo(path)


@pytest.mark.parametrize("role", TOY)
@pytest.mark.parametrize(
    ("damage", "code", "cause"),
    [
        (lambda path, data: path.write_bytes(data[:-1]), "model_integrity_failed", "is shorter than"),
        (lambda path, data: path.write_bytes(data + b"\n"), "model_integrity_failed", "is longer than"),
        (lambda path, data: path.write_bytes(b"!" + data[1:]), "model_integrity_failed", "does not have its"),
        (lambda path, data: _fifo(path), "model_integrity_failed", "is not a regular file"),
        (lambda path, data: None, "model_not_found", "is missing"),
    ],
    ids=["short", "long", "altered", "FIFO", "missing"],
)
def test_a_damaged_file_is_refused_and_fetch_repairs_it(tmp_path, role, damage, code, cause):
    bundle, models, source = toy_manifest(tmp_path), tmp_path / "models", folder_of(tmp_path / "source", TOY)
    install.fetch(bundle, models, source)
    path = getattr(Layout(bundle, models), role).path
    path.unlink()
    damage(path, TOY[role])
    with failing(code, f"the {role} of toy {cause}.*pipeocr models fetch") as raised:
        bundles.load(bundle, models)
    assert tmp_path.name not in str(raised.value)
    install.fetch(bundle, models, source)
    assert bundles.load(bundle, models).characters == ("a", "\u3000", "1", "~")


def test_a_damaged_int8_file_never_falls_back_to_the_original(models, tmp_path):
    layout = copy_of("ppocrv6-small", models, tmp_path)
    layout.int8[1].path.write_bytes(bytes(layout.int8[1].pin.size))
    with failing("model_integrity_failed", "the int8 recogniser"):
        bundles.load(models=tmp_path)


def test_a_manifest_that_swaps_a_model_cannot_run_the_old_ones_int8_file(models, tmp_path):
    swapped = toy_manifest(tmp_path, extends=["ppocrv6-small.json"])
    with failing("model_not_found", "the int8 detector"):
        bundles.load(swapped, models)


def test_int8_is_refused_where_a_bundle_has_none(more_models):
    with failing("unavailable", "ppocrv5-mobile has no int8 models"):
        bundles.load("ppocrv5-mobile", precision="int8")


def test_the_dictionary_must_have_the_declared_number_of_classes(tmp_path):
    files = {role: pin_of(data, path=role) for role, data in TOY.items()}
    bundle = toy_manifest(folder_of(tmp_path, TOY), **files, profile={"recognition": {"classes": 7}})
    with failing("model_integrity_failed", "its 4 entries and a space are not 7 classes"):
        bundles.load(bundle)


def test_the_folder_is_the_argument_then_the_variable_then_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PIPEOCR_MODELS", str(tmp_path / "variable"))
    assert bundles.model_folder(tmp_path) == tmp_path
    assert bundles.model_folder() == tmp_path / "variable"
    monkeypatch.setenv("PIPEOCR_MODELS", "")
    assert "pipeocr" in bundles.model_folder().parts


def test_loading_imports_nothing_heavy_and_nothing_that_reaches_the_network(models):
    program = (
        "from pipeocr.bundles import install, load; install.ensure(load().name);"
        "import sys; print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"onnx", "numpy", "yaml", "tqdm", "socket", "ssl", "http.client"} & set(imported)
