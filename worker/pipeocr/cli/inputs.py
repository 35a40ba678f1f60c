"""From what the user typed to a list of documents, and which of their pages to read."""

import io
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from pipeocr.export import FORMATS
from pipeocr_host.file_version import FileVersion, require_unchanged
from pipeocr_protocol import Limits

from .exits import UsageError

_PAGED = (".pdf", ".tif", ".tiff")
# The last cannot be read. It is here so that a folder of such pictures is refused by name.
_PICTURES = (
    *_PAGED,
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".bmp", ".gif"),
    *(".heic", ".heif", ".hif", ".avif", ".jp2", ".j2k", ".j2c", ".jpx", ".jpf"),
    ".jxl",
)

Identity = tuple[int, int] | str


def identity(path: str | Path, status: os.stat_result) -> Identity:
    """The same for every name of one file. WebDAV and sshfs drives on Windows number every file 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


@dataclass(frozen=True, slots=True)
class Document:
    """One input: a regular file, or the bytes that came down a pipe."""

    # As the user would write it.
    label: str
    data: bytes | None = None
    identity: Identity | None = None
    version: FileVersion | None = None
    size: int = 0
    modified_ns: int = 0

    @classmethod
    def of_file(cls, label: str, status: os.stat_result) -> Self:
        # A camera's clock can be years ahead, and no output would ever look newer.
        modified = status.st_mtime_ns if status.st_mtime_ns <= time.time_ns() else status.st_ctime_ns
        return cls(label, None, identity(label, status), FileVersion.of(status), status.st_size, modified)

    def as_it_is_now(self) -> Self:
        """A long batch comes to a file hours after it was found."""
        with suppress(OSError):
            if self.data is None:
                return self.of_file(self.label, Path(self.label).stat())
        return self

    def require_unchanged(self) -> None:
        if self.data is None:
            require_unchanged(self.label, self.version)

    @property
    def source(self) -> Path | bytes:
        # Resolved here, because a name such as /dev/stdin means another file to a worker.
        return Path(self.label).resolve() if self.data is None else self.data

    @property
    def likely_paged(self) -> bool:
        """Only a hint, for planning: a worker goes by the file's content."""
        return self.label.lower().endswith(_PAGED)


@dataclass
class Inputs:
    """What a search of the user's files and folders found."""

    documents: list[Document] = field(default_factory=list)
    # The folders whose tree the outputs mirror.
    roots: set[str] = field(default_factory=set)
    # Files in folders whose names are not those of pictures.
    passed_over: int = 0


def find(names: Sequence[str], out: Path | None, limits: Limits, fail: Callable[[str, str], None]) -> Inputs:
    """The named files and the pictures under the named folders, in order. `fail` hears of the missing."""
    if names.count("-") > 1:
        raise UsageError("- can be given only once")
    search = _Search(out, limits, fail)
    for name in names:
        for match in _matches(name):
            search.add(match)
    return search.inputs


def _matches(name: str) -> list[str]:
    """Windows shells leave wildcards to the program, and elsewhere a quoted one gets past ARG_MAX."""
    if ("*" not in name and "?" not in name) or os.path.lexists(name):
        return [name]
    import glob

    return sorted(glob.glob(name, recursive=True), key=_natural) or [name]  # noqa: PTH207


class _Search:
    def __init__(self, out: Path | None, limits: Limits, fail: Callable[[str, str], None]) -> None:
        self.inputs = Inputs()
        self._max_bytes = limits.max_input_bytes or 0
        self._fail = fail
        self._avoided = frozenset([os.path.realpath(out)] if out else [])

    def add(self, name: str) -> None:
        try:
            if name == "-":
                self._add_stream("stdin", sys.stdin.buffer if sys.stdin else io.BytesIO())
                return
            status = os.stat(name)  # noqa: PTH116 (Path would take an empty name for ".")
            if stat.S_ISDIR(status.st_mode):
                self._add_folder(name)
            elif stat.S_ISFIFO(status.st_mode):
                # Without O_NONBLOCK, opening a pipe that nobody writes to would never return.
                with os.fdopen(os.open(name, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as pipe:
                    os.set_blocking(pipe.fileno(), True)
                    self._add_stream(name, pipe)
            else:
                self._add_file(name, status)
                self.inputs.roots.add(str(Path(name).parent))
        except OSError as error:
            self._fail(name, error.strerror or "cannot be opened")

    def _add_stream(self, label: str, stream: BinaryIO) -> None:
        data = bytearray()
        while len(data) <= self._max_bytes and (chunk := stream.read(1 << 20)):
            data += chunk
        if len(data) > self._max_bytes:
            self._fail(label, f"the input is too long; max_input_bytes is {self._max_bytes:,}")
        elif not data:
            self._fail(label, "the input is empty")
        else:
            self.inputs.documents.append(Document(label, bytes(data)))

    def _add_file(self, label: str, status: os.stat_result) -> None:
        if stat.S_ISREG(status.st_mode):
            self.inputs.documents.append(Document.of_file(label, status))
        else:
            self._fail(label, "not a regular file")

    def _add_folder(self, name: str) -> None:
        before = len(self.inputs.documents)
        self.inputs.roots.add(name)
        self._walk(name, self._avoided)
        if len(self.inputs.documents) == before:
            self._fail(name, "the folder holds no images or PDFs")

    def _walk(self, folder: str, avoided: frozenset[str]) -> None:
        """`avoided` has our own outputs and the folders above this one, to which a link could lead back."""
        avoided |= {os.path.realpath(folder)}
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not entry.name.startswith(".")]
        for entry in sorted(entries, key=lambda entry: _natural(entry.name)):
            try:
                if entry.is_dir():
                    if os.path.realpath(entry) not in avoided:
                        self._walk(entry.path, avoided)
                elif _is_picture(entry.name):
                    self._add_file(entry.path, Path(entry).stat())
                else:
                    self.inputs.passed_over += 1
            except OSError as error:
                self._fail(entry.path, error.strerror or "cannot be opened")


def _is_picture(name: str) -> bool:
    return name.lower().endswith(_PICTURES) and not name.endswith(FORMATS["overlay"].suffix)


def _natural(name: str) -> tuple[list[str | int], str]:
    """Puts page2 before page10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


@dataclass(frozen=True)
class PageRanges:
    """Pages as a person counts them, from 1. A range with no end runs to the last page."""

    ranges: tuple[tuple[int, int | None], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(tuple(_ranges(text)))

    def within(self, page_count: int) -> list[int]:
        """The chosen pages that a document has, counted from 0, each once and in order."""
        spans = (range(first - 1, min(last or page_count, page_count)) for first, last in self.ranges)
        return sorted({page for span in spans for page in span})

    @property
    def highest(self) -> int:
        return max(last or first for first, last in self.ranges)


def _ranges(text: str) -> Iterator[tuple[int, int | None]]:
    for part in text.replace(" ", "").split(","):
        match = re.fullmatch(r"([0-9]+)(-([0-9]*))?", part)
        if not match:
            raise ValueError("expected pages such as 1-3,7 or 5-")
        first = int(match[1])
        last = first if not match[2] else int(match[3]) if match[3] else None
        if first < 1 or (last is not None and last < first):
            raise ValueError("pages count from 1, and a range runs upwards")
        yield first, last
