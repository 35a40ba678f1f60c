"""The pages of one document that have been read so far, kept so that `--resume` need not read them again."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from pipeocr_protocol import Result


class Journal:
    """A line that names the input and the settings, then one result a line. Losing it costs only time."""

    def __init__(self, path: Path, version: str, resume: bool) -> None:
        self._path = path
        self._heading = b"pipeocr journal 1 %s\n" % hashlib.sha256(version.encode()).hexdigest().encode()
        self._resume = resume
        self._whole_bytes = 0
        self._broken = False

    def results(self) -> Iterator[Result]:
        """What an earlier run read from the same file with the same settings, up to where it was cut off."""
        if not self._resume:
            return
        with suppress(OSError, ValueError), self._path.open("rb") as file:
            if file.readline() != self._heading:
                return
            while (line := file.readline()).endswith(b"\n"):
                result = msgspec.json.decode(line, type=Result)
                self._whole_bytes = file.tell()
                yield result

    def add(self, result: Result) -> None:
        if self._broken:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.truncate(self._whole_bytes)
                line = (b"" if self._whole_bytes else self._heading) + msgspec.json.encode(result) + b"\n"
                file.write(line)
            self._whole_bytes += len(line)
        except OSError:
            # A later page must not take this one's place. The outputs will report what is wrong.
            self._broken = True

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
