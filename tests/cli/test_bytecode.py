import subprocess
import sys

from support.commands import pipeocr


def test_fetching_compiles_what_a_worker_imports(models, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    pipeocr("models", "fetch")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
    compiled = set(tmp_path.rglob("*.pyc"))
    subprocess.run([sys.executable, "-c", "import pipeocr.pipeline, PIL.PngImagePlugin"], check=True)
    assert any("onnxruntime" in path.parts for path in compiled)
    assert set(tmp_path.rglob("*.pyc")) == compiled
