"""The host's own temporary folder, which exists only while it holds a file."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pipeocr_protocol import OcrError

from .call import cleaning_up
from .config import StrPath


class Spool:
    def __init__(self, parent: StrPath | None) -> None:
        # Named in advance, because a worker is told at its start what to remove if its host dies.
        self.folder = Path(parent or _system_folder()).absolute() / f"pipeocr-{os.urandom(12).hex()}"
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._files: set[Path] = set()
        self._made = False

    @contextmanager
    def file(self) -> Iterator[Path]:
        """A path to write to. Whatever is there is deleted on the way out."""
        path = self.folder / os.urandom(8).hex()
        with self._lock, disk_errors():
            if not self._made:
                self.folder.mkdir(mode=0o700)
                self._made = True
            self._files.add(path)
        with cleaning_up(lambda: self._remove(path)):
            yield path

    def clear(self) -> None:
        for path in tuple(self._files):
            self._remove(path)

    def _remove(self, path: Path) -> None:
        if os.getpid() != self._owner:  # a forked child unwinds its parent's calls as it exits
            return
        with self._lock:
            if path not in self._files:
                return
            self._files.remove(path)
            path.unlink(missing_ok=True)
            if not self._files:
                _remove_folder(self.folder)
                self._made = False


class BudgetedWriter(io.RawIOBase):
    """Refuses the write that would pass its budget. It has no descriptor, so nothing can write around it."""

    def __init__(self, file: io.BufferedIOBase, limit: str, allowed: int) -> None:
        self._file, self._limit, self._allowed = file, limit, allowed
        self._written = 0
        # Kept, because the caller's encoder may swallow it or wrap it in an error of its own.
        self.error: OcrError | None = None

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._written

    def write(self, data: Any, /) -> int:
        size = memoryview(data).nbytes
        self._written += size
        try:
            if self._written > self._allowed:
                subject = "the image has at least {} bytes"
                raise OcrError.over_limit("host", self._limit, self._allowed, self._written, subject)
            with disk_errors():
                self._file.write(data)
                self._file.flush()
        except OcrError as error:
            self.error = error
            raise
        return size


@contextmanager
def writing(path: Path, limit: str, allowed: int) -> Iterator[BudgetedWriter]:
    with disk_errors():
        file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    writer = BudgetedWriter(file, limit, allowed)
    try:
        yield writer
    finally:
        # Every write was flushed, so only one that has already failed can fail again here.
        with suppress(OSError):
            file.close()
        if writer.error:
            raise writer.error


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"the temporary folder cannot be written to: {error.strerror}"
        raise OcrError.of("unavailable", "host", message) from error


def _system_folder() -> str:
    """Not `tempfile.gettempdir`, which writes to each candidate and fails for calls that need no file."""
    return next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp")


def _remove_folder(folder: Path) -> None:
    try:
        folder.rmdir()
    except FileNotFoundError:
        pass
    except OSError:
        import shutil  # slow to import, and needed only if the worker has left something here

        shutil.rmtree(folder)
