"""Getting a wheel from the user's own package index, through the installer that knows which that is."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from .download import Failed
from .manifest import Wheel


def fetch(wheel: Wheel, folder: Path) -> None:
    """Put the wheel, or its files, in `folder` if it has its pinned digest. None of its code runs."""
    pinned = folder / "requirements.txt"
    pinned.write_text(f"{wheel.requirement} --hash=sha256:{wheel.sha256}\n", encoding="ascii")
    if uv := _users_uv():  # which cannot download a wheel without unpacking it
        command = [uv, "pip", "install", "--no-cache", "--python", sys.executable, "--target"]
    else:
        # -P: a file named pip.py in the working folder must not run.
        command = [sys.executable, "-P", "-m", "pip", "download", "--ignore-requires-python", "--no-input"]
        command += ["--retries=2", "--dest"]
    command += [str(folder), "--no-deps", "--only-binary=:all:", "-r", str(pinned)]
    finished = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=2 if os.isatty(2) else subprocess.DEVNULL,  # pip draws its own progress bar
        stderr=subprocess.PIPE,
        errors="replace",
        env=os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_REQUIRE_VIRTUALENV": "0"},
    )
    if finished.returncode:
        installer = "uv" if uv else "pip"
        # Its words have the cause, but may name a path or an index, which an error must not.
        print(f"{installer}:", finished.stderr.strip(), file=sys.stderr)
        raise Failed(f"{installer} could not download {wheel.requirement}")


def _users_uv() -> str | None:
    """uv, if it made this installation and the user has not pointed only pip at an index."""
    installer = metadata.distribution("msgspec").read_text("INSTALLER") or ""
    if installer.strip() != "uv" or (_names_an_index("PIP") and not _names_an_index("UV")):
        return None
    return shutil.which(os.environ.get("UV", "uv"))  # `uv run` sets UV to its own path


def _names_an_index(prefix: str) -> bool:
    return any(name.startswith(f"{prefix}_") and "INDEX" in name for name in os.environ)
