"""`pipeocr doctor`: check an installation by using it, and print the exact worker command."""

import argparse
import base64
import platform
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pipeocr_host
from pipeocr.bundles import model_folder
from pipeocr_host import OcrError, Worker, WorkerConfig, WorkerExited

from .exits import Exit, UsageError

_EXTRAS = {
    "pdf": ("pypdfium2", "pikepdf"),
    "heic": ("pi_heif",),
    "server": ("starlette", "uvicorn", "python_multipart", "prometheus_client"),
    "cluster": ("distributed",),
}
# A PNG of digits, which the bundle for any script can read.
_SAMPLE_TEXT = "2468"
_SAMPLE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAF8AAABCAQAAAAAZfzcdAAAAwklEQVR42uWRwU3DUBBE31++TCQgcgGR7E6gGMrgkEKQ3Aool1QR"
    "WeQcYRsfFsv+w+UrpAMkMrd3mNHuTBBnybjQPwSDmpVWYCzaimWaJjB4eUuM7p+AlvToTa/elQwLbWBgiDnNib/RAy3rOUNE5e03"
    "RFDdMo3xbsYgsSccsmd+KrFyPAFSp6rZ+ZcrGfSqiXRxi8EH78/nq+PlC/ug102eS5XUHPujKxmqgXX34IBmKjV+40Epd1DcFwWE"
    "a1r7j+EH3LtZBuk+gYEAAAAASUVORK5CYII="
)
_STDERR_LINES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bundle", metavar="NAME", help="the bundle to check, or a manifest's path")
    add("--models", type=Path, metavar="DIR", help="default: $PIPEOCR_MODELS, else the user's cache folder")
    add("--threads", type=int, metavar="N", help="default: the CPUs that the process may use")
    add("--precision", choices=["int8", "fp32"], help="default: int8 where the bundle and provider have it")
    add("--provider", metavar="NAME", help="an ONNX Runtime execution provider (default: cpu)")
    add(
        "--python",
        type=Path,
        metavar="FILE",
        help="the worker's Python (default: $PIPEOCR_PYTHON, else this one)",
    )
    add(
        "--script",
        type=Path,
        metavar="FILE",
        help="ocr_worker.py (default: the one installed for that Python)",
    )


def run(args: argparse.Namespace) -> int:
    """Downloads nothing and repairs nothing: it shows what a host would find."""
    given = {name: value for name, value in vars(args).items() if name in WorkerConfig.__struct_fields__}
    given["models"] = model_folder(args.models).absolute()
    try:
        config = WorkerConfig(**given)
    except ValueError as error:
        raise UsageError(error) from None
    _show("system", f"{platform.system()} {platform.machine()}")
    _show("extras", ", ".join(map(_extra, _EXTRAS)))
    try:
        _show_command(config)
        _show_worker(config)
        text = pipeocr_host.read(_SAMPLE, config=config).text
    except WorkerExited as error:
        _show("FAILED", f"the worker ended with status {error.exit_code}")
        for line in error.stderr.splitlines()[-_STDERR_LINES:]:
            _show("stderr", line)
        return Exit.NOT_SET_UP
    except OcrError as error:
        _show("FAILED", error)
        return Exit.NOT_SET_UP
    if _SAMPLE_TEXT not in text:
        _show("FAILED", f"a picture of {_SAMPLE_TEXT!r} was read as {text!r}")
        return Exit.NOT_SET_UP
    _show("ok", "a sample image went through the temporary folder and the worker, and was read correctly")
    return Exit.OK


def _show_command(config: WorkerConfig) -> None:
    command = config.command()
    _show("python", command[0])
    _show("script", command[2])
    _show("models", config.models)
    _show("command", subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command))


def _show_worker(config: WorkerConfig) -> None:
    with Worker(config) as worker:
        info = worker.info()
    _show("worker", f"pipeocr {info.version}, protocol {info.protocol}, {info.threads} threads")
    _show("libraries", ", ".join(f"{name} {version}" for name, version in info.libraries.items()))
    _show("bundle", info.bundle)
    for role, model in (("detector", info.detector), ("recogniser", info.recogniser)):
        _show(role, f"{model.precision} on {model.provider}, SHA-256 {model.sha256}")


def _extra(name: str) -> str:
    return name if all(map(find_spec, _EXTRAS[name])) else f'no {name} (pip install "pipeocr[{name}]")'


def _show(label: str, value: object) -> None:
    # UTF-8, because a redirected stdout on Windows has an encoding that cannot hold every path.
    sys.stdout.buffer.write(f"{label:<11}{value}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()
