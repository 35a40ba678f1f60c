"""How to start a worker: which Python, which script, which arguments."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from pipeocr_protocol import DEFAULT_LIMITS, Limits, OcrError

StrPath = str | os.PathLike[str]

SCRIPT = "ocr_worker.py"


class WorkerConfig(msgspec.Struct, frozen=True, kw_only=True):
    """Everything that the host chooses and a request cannot. `None` leaves the choice to the worker."""

    # By default $PIPEOCR_PYTHON, else this Python; and the script that was installed with it.
    python: StrPath | None = None
    script: StrPath | None = None
    bundle: str | None = None
    models: StrPath | None = None
    threads: int | None = None
    precision: Literal["int8", "fp32"] | None = None
    provider: str | None = None
    limits: Limits = Limits()
    # Added to this process's environment.
    environment: Mapping[str, str] = {}
    # Where the host makes its own folder; by default, the system's temporary folder.
    temporary_parent: StrPath | None = None
    # A normaliser's PNG is normally larger than the file that it came from, so it has its own budget.
    max_intermediate_bytes: int = 512 << 20
    max_stderr_characters: int = 262_144

    def __post_init__(self) -> None:
        for name in ("threads", "max_intermediate_bytes", "max_stderr_characters"):
            value = getattr(self, name)
            if value is not None and value < 1:
                raise ValueError(f"{name} must be at least 1")
        try:
            msgspec.convert(msgspec.to_builtins(self.limits), Limits)
        except msgspec.ValidationError as error:
            raise ValueError(f"limits: {error}") from None

    @property
    def effective_limits(self) -> Limits:
        return DEFAULT_LIMITS.replaced_by(self.limits)

    def command(self) -> list[str]:
        """The worker's command line, less the arguments that tie it to its host."""
        python = self.python or os.environ.get("PIPEOCR_PYTHON") or sys.executable
        settings = {
            "bundle": self.bundle,
            "models": self.models and os.fspath(self.models),
            "threads": self.threads,
            "precision": self.precision,
            "provider": self.provider,
            **msgspec.structs.asdict(self.limits),
        }
        command = [os.fspath(python), "-B", os.fspath(self._script_for(python))]
        for name, value in settings.items():
            if value is not None:
                text = ",".join(value) if isinstance(value, tuple | list) else str(value)
                command += ["--" + name.replace("_", "-"), text]
        return command

    def _script_for(self, python: StrPath) -> Path:
        places = (
            [Path(self.script)] if self.script else (folder / SCRIPT for folder in _script_folders(python))
        )
        for place in places:
            if place.is_file():
                return place.absolute()
        raise OcrError.of(
            "worker_start_failed",
            "host",
            f"{SCRIPT} was not found; install pipeocr for the worker's Python, or give the script's path",
        )


def _script_folders(python: StrPath) -> Iterator[Path]:
    if os.fspath(python) == sys.executable:
        root = Path(__file__).parent.parent
        yield root.parent / "worker"  # a checkout
        yield root / "bin"  # pip install --target
        yield Path(python).parent

        import sysconfig

        yield Path(sysconfig.get_path("scripts"))
        yield Path(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    else:
        import shutil

        # Not resolved: a virtual environment's Python is a link that leads out of it.
        folder = Path(shutil.which(python) or python).parent
        yield folder
        yield folder / "Scripts"
