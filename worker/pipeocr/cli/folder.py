"""`--out`: a folder in which each file is whole or absent."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeocr.export import FORMATS, writer
from pipeocr_protocol import Result

from .exits import CannotWrite, UsageError
from .inputs import Document, Identity, Inputs, identity
from .journal import Journal
from .scratch import EMPTY, JOURNAL, PART, Leftovers, hidden, unique


class Folder:
    """A file for each document and format, in a tree that mirrors the inputs'.

    An output keeps its input's whole name (`a.png.txt`), so it is the same whatever else is in the batch.
    """

    def __init__(
        self, out: Path, formats: Sequence[str], inputs: Inputs, resume: bool, settings: str
    ) -> None:
        self._out = out
        self._formats = formats
        self._resume = resume
        self._settings = settings
        self._root = _common_folder(inputs.roots)
        self._protected = {document.identity for document in inputs.documents if document.identity}
        self._leftovers = Leftovers()
        self.documents = self._sources(inputs.documents)
        with _writing(out, fatal=True):
            out.mkdir(parents=True, exist_ok=True)
            if not os.access(out, os.W_OK):
                raise OSError(errno.EACCES, "the folder is read-only")

    def _sources(self, documents: Sequence[Document]) -> list[Document]:
        """Each document once. An input that lies where an output goes is an earlier run's, on resuming."""
        distinct = {self._name(document): document for document in documents}.values()
        taken = set()
        for document in distinct:
            for format in self._formats:
                target = self._target(document, format)
                if (found := _identity_at(target)) in self._protected:
                    if not self._resume:
                        raise UsageError(
                            f"{target} is an input, and the output for {document.label} would replace it: "
                            "choose another --out, or add --resume to keep it as that output"
                        )
                    taken.add(found)
        return [document for document in distinct if document.identity not in taken]

    def wanted(self, document: Document, pages: Sequence[int] | None = None) -> list[str]:
        if not self._resume or document.data is not None:
            return list(self._formats)
        missing = [format for format in self._formats if not self._is_done(document, format, pages)]
        if not missing:
            self._leftovers.remove(self._out / self._name(document), JOURNAL)
        return missing

    @contextmanager
    def pages(self, document: Document, format: str) -> Iterator[Callable[[Result], None]]:
        pages = writer(format)
        with self._file(self._target(document, format), keep_empty=format != "csv") as write:
            write(pages.head())
            yield lambda result: write(pages.page(result))
            write(pages.tail())

    def put(self, document: Document, format: str, data: bytes, page: int | None) -> None:
        with self._file(self._target(document, format, page)) as write:
            write(data)

    def journal(self, document: Document) -> Journal:
        version = f"{document.size} {document.modified_ns} {self._settings}"
        resume = self._resume and document.data is None
        return Journal(self._out / self._name(document), version, self._leftovers, resume)

    def close(self) -> None:
        pass

    def _name(self, document: Document) -> Path:
        if document.data is not None:
            return Path(Path(document.label).name)
        return _absolute(document.label).relative_to(self._root)

    def _target(self, document: Document, format: str, page: int | None = None) -> Path:
        number = "" if page is None else f".{page + 1:04}"
        return self._out / f"{self._name(document)}{number}{FORMATS[format].suffix}"

    def _is_done(self, document: Document, format: str, pages: Sequence[int] | None) -> bool:
        numbers = pages if pages and FORMATS[format].single_page else [None]
        return all(self._is_current(self._target(document, format, number), document) for number in numbers)

    def _is_current(self, target: Path, document: Document) -> bool:
        """False too for an old file that a killed run was about to replace."""
        status = _status(target) or _status(hidden(target, EMPTY))
        return bool(
            status and status.st_mtime_ns >= document.modified_ns and not self._leftovers.of(target, PART)
        )

    @contextmanager
    def _file(self, target: Path, keep_empty: bool = True) -> Iterator[Callable[[bytes], None]]:
        if _identity_at(target) in self._protected:
            raise CannotWrite(f"{target} is an input or another's output, and was left as it is")
        partial = unique(target, PART)

        def write(data: bytes) -> None:
            with _writing(target):
                file.write(data)

        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            self._leftovers.of(target, PART)  # listed now, so that this run's own files are not among them
            file = partial.open("x+b")
        try:
            yield write
            with _writing(target):
                kept, stale = target, hidden(target, EMPTY)
                if not (keep_empty or file.tell()):
                    kept, stale = stale, kept
                _publish(file, partial, kept)
                stale.unlink(missing_ok=True)
                self._protected.add(identity(kept, kept.stat()))
            self._leftovers.remove(target, PART)
        finally:
            with suppress(OSError):
                file.close()
            with suppress(OSError):
                partial.unlink()


def _publish(file: BinaryIO, partial: Path, target: Path) -> None:
    if partial.exists():
        file.flush()
        os.fsync(file.fileno())
        file.close()
        partial.replace(target)
    else:  # another run has finished the same output, and took this file for a killed run's
        file.seek(0)
        with partial.open("x+b") as restored:
            restored.writelines(file)
            _publish(restored, partial, target)


@contextmanager
def _writing(path: Path, fatal: bool = False) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # On a full or read-only disk, every later file would fail in the same way.
        fatal = fatal or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
        raise CannotWrite(f"cannot write {path}: {error.strerror}", fatal) from None


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _identity_at(path: Path) -> Identity | None:
    status = _status(path)
    return identity(path, status) if status else None


def _absolute(name: str) -> Path:
    return Path(os.path.abspath(name))  # noqa: PTH100 (a link keeps the name that the user knows it by)


def _common_folder(folders: set[str]) -> Path:
    try:
        return Path(os.path.commonpath([_absolute(folder) for folder in folders or {"."}]))
    except ValueError:
        raise UsageError("with --out, the inputs must be on one drive") from None
