"""Reading a file that may be anything, and writing one so that it is whole or absent."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from pipeocr_protocol import OcrError


def read_regular(path: Path, at_most: int, subject: str, advice: str = "") -> bytes:
    """The start of a regular file, opened once. `subject` names it in errors, which hold no path."""
    irregular = OcrError.of("model_integrity_failed", "load", f"{subject} is not a regular file{advice}")
    try:
        with open(path, "rb", opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise irregular
            return file.read(min(at_most, status.st_size + 1))
    except (FileNotFoundError, NotADirectoryError):
        raise OcrError.of("model_not_found", "load", f"{subject} is missing{advice}") from None
    except IsADirectoryError:
        raise irregular from None
    except OSError as error:
        raise OcrError.of("model_not_found", "load", f"{subject} cannot be read: {error.strerror}") from None


def _open_without_waiting(path: str, flags: int) -> int:
    # Opening a FIFO would otherwise wait for a writer.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def write_whole(path: Path, data: bytes) -> None:
    """Put these bytes at `path` in one step. Others may be writing the same bytes there at the same time."""
    partial = path.with_name(f"{path.name}.{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError:
        # Whoever finishes first sweeps the others' files away, and on Windows may hold `path` open.
        if not (path.is_file() and path.read_bytes() == data):
            raise
    finally:
        with suppress(OSError):
            partial.unlink()


def sweep(path: Path) -> None:
    """Once `path` is known to be right, remove what killed writers left of it."""
    for partial in path.parent.glob(f"{path.name}.*.partial"):
        with suppress(OSError):
            partial.unlink()
