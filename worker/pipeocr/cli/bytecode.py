"""Compiles what a worker imports. It runs with -B, so where an installer has not, every start would."""

import compileall
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_WITNESSES = ("cv2", "onnxruntime", "PIL")
_IMPORTS = "import pipeocr.worker, pipeocr.pipeline, pipeocr.imaging, PIL.Image; PIL.Image.init()"


def ensure_compiled() -> None:
    """As an installer does, whatever PYTHONDONTWRITEBYTECODE says about writing it on import."""
    if any(map(_lacks_bytecode, _WITNESSES)):
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-P", "-c", _IMPORTS]
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    root = Path(__file__).parents[3]
    if (root / "worker/ocr_worker.py").is_file() and os.access(root, os.W_OK):  # a checkout, which changes
        for package in (root / "worker/pipeocr", *root.glob("host_protocol/pipeocr_*")):
            compileall.compile_dir(package, quiet=2)


def _lacks_bytecode(package: str) -> bool:
    spec = find_spec(package)
    if not (spec and spec.origin and spec.cached):
        return False
    return not Path(spec.cached).exists() and os.access(Path(spec.origin).parent, os.W_OK)
