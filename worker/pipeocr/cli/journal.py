"""The pages of one document that have been read so far, kept so that `--resume` need not read them again."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from pipeocr_protocol import Result

from .exits import CannotWrite
from .scratch import JOURNAL, Leftovers, unique


class Journal:
    """A line that names the input and the settings, then one result a line. Losing it costs only time."""

    def __init__(self, beside: Path, version: str, leftovers: Leftovers, resume: bool) -> None:
        self._path = unique(beside, JOURNAL)
        self._heading = b"pipeocr journal 1 %s\n" % hashlib.sha256(version.encode()).hexdigest().encode()
        self._file: BinaryIO | None = None
        self._broken = False
        earlier = leftovers.of(beside, JOURNAL) if resume else []
        # How many pages an earlier run read from the same file with the same settings.
        self.recovered = self._copy(max(earlier, key=self._usable_bytes)) if earlier else 0
        if not self._broken:
            leftovers.remove(beside, JOURNAL)

    def recovered_results(self) -> Iterator[Result]:
        if not (self._file and self.recovered):
            return
        try:
            self._file.seek(len(self._heading))
            for _ in range(self.recovered):
                yield msgspec.json.decode(self._file.readline(), type=Result)
        except (OSError, msgspec.DecodeError):
            raise CannotWrite(f"cannot read back {self._path}") from None

    def add(self, result: Result) -> None:
        if self._broken:
            return
        try:
            if not self._file:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._file = self._path.open("a+b")
                self._file.write(self._heading)
            self._file.write(msgspec.json.encode(result) + b"\n")
            self._file.flush()
        except OSError:
            # A later page must not take this one's place. The outputs will report what is wrong.
            self._broken = True

    def close(self) -> None:
        with suppress(OSError):
            if self._file:
                self._file.close()

    def remove(self) -> None:
        self.close()
        with suppress(OSError):
            self._path.unlink()

    def _usable_bytes(self, path: Path) -> int:
        with suppress(OSError), path.open("rb") as file:
            return path.stat().st_size if file.readline() == self._heading else 0
        return 0

    def _copy(self, path: Path) -> int:
        """Take over another run's pages, up to where it was cut off, and count them."""
        count = 0
        with suppress(OSError, ValueError), path.open("rb") as file:
            if file.readline() == self._heading:
                while (line := file.readline()).endswith(b"\n"):
                    self.add(msgspec.json.decode(line, type=Result))
                    count += 1
        return 0 if self._broken else count
