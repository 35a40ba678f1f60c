import os
import zipfile

import pytest

from support.bundling import TOY, Hub, pin_of


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setenv("PIPEOCR_MODEL_SOURCE", "hub")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Hub(TOY) as hub:
        yield hub


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """The manifest's entry for a wheel of the toy bundle, which is all that pip can find."""
    path = tmp_path / "index" / "toy_models-1.0-py3-none-any.whl"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for role, data in TOY.items():
            archive.writestr(f"toy_models/{role}", data)
        about = "Metadata-Version: 2.1\nName: toy-models\nVersion: 1.0\nRequires-Dist: never-wanted\n"
        archive.writestr("toy_models-1.0.dist-info/METADATA", about)
        archive.writestr("toy_models-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        archive.writestr("toy_models-1.0.dist-info/RECORD", "")
    for name in [name for name in os.environ if "INDEX" in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", path.parent.as_uri())
    return pin_of(path.read_bytes(), requirement="toy-models==1.0")
