"""Where a batch writes: stdout, or a folder in which a file is whole or absent."""

import errno
import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from pipeocr.export import FORMATS, Writer, writer
from pipeocr_protocol import Result

from .exits import CannotWrite, UsageError, discard_stdout
from .inputs import Document, Identity, Inputs, identity
from .journal import Journal
from .report import Report


class Destination(Protocol):
    documents: list[Document]

    def wanted(self, document: Document, pages: Sequence[int] | None = None) -> list[str]:
        """The formats still to write. `pages` is given once a document is known to have several."""

    def pages(self, document: Document, format: str) -> AbstractContextManager[Callable[[Result], None]]:
        """Takes a document's results one by one, for a format that needs no source."""

    def put(self, document: Document, format: str, data: bytes, page: int | None) -> None:
        """Takes a whole file: for the document, or for one page of several."""

    def journal(self, document: Document) -> Journal | None:
        """Where to keep the pages read so far, if a later run could take them up."""

    def close(self) -> None: ...


class Stdout:
    """One format, with the pages of every document in one stream."""

    def __init__(self, formats: Sequence[str], inputs: Inputs, report: Report) -> None:
        if len(formats) > 1:
            raise UsageError("several formats cannot share stdout: add --out DIR")
        if sys.stdout is None:
            raise CannotWrite("stdout is closed", fatal=True)
        (self._format,) = formats
        if FORMATS[self._format].needs_source and len(inputs.documents) > 1:
            raise UsageError(f"--format {self._format} makes a file for each input: add --out DIR")
        if FORMATS[self._format].needs_source and sys.stdout.isatty():
            raise UsageError(f"--format {self._format} is binary: redirect stdout, or add --out DIR")
        self.documents = inputs.documents
        self._report = report
        self._writer: Writer | None = None

    def wanted(self, document: Document, pages: Sequence[int] | None = None) -> list[str]:
        if FORMATS[self._format].single_page and pages and len(pages) > 1:
            raise UsageError(f"--format {self._format} makes a file for each page: add --out DIR or --pages")
        return [self._format]

    @contextmanager
    def pages(self, document: Document, format: str) -> Iterator[Callable[[Result], None]]:
        yield self._add

    def put(self, document: Document, format: str, data: bytes, page: int | None) -> None:
        self._write(data)

    def journal(self, document: Document) -> None:
        return None

    def close(self) -> None:
        if self._writer:
            self._write(self._writer.tail())

    def _add(self, result: Result) -> None:
        if not self._writer:
            self._writer = writer(self._format)
            self._write(self._writer.head())
        self._write(self._writer.page(result))

    def _write(self, data: bytes) -> None:
        try:
            with self._report.bar_hidden():
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            discard_stdout()
            raise CannotWrite(f"cannot write to stdout: {error.strerror}", fatal=True) from None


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
        self._protected = {document.identity for document in inputs.documents}
        self.documents = self._sources(inputs.documents)
        with _writing(out, fatal=True):
            out.mkdir(parents=True, exist_ok=True)
            if not os.access(out, os.W_OK):
                raise OSError(errno.EACCES, "the folder is read-only")

    def _sources(self, documents: Sequence[Document]) -> list[Document]:
        """Each document once. An input that lies where an output goes is an earlier run's, on resuming."""
        unique = {self._name(document): document for document in documents}.values()
        taken: set[Identity] = set()
        for document in unique:
            for format in self._formats:
                target = self._target(document, format)
                if (status := _status(target)) and identity(status) in self._protected:
                    if not self._resume:
                        raise UsageError(
                            f"{target} is an input, and the output for {document.label} would replace it: "
                            "choose another --out, or add --resume to keep it as that output"
                        )
                    taken.add(identity(status))
        return [document for document in unique if document.identity not in taken]

    def wanted(self, document: Document, pages: Sequence[int] | None = None) -> list[str]:
        if not self._resume or document.data is not None:
            return list(self._formats)
        missing = [format for format in self._formats if not self._is_done(document, format, pages)]
        if not missing:
            self.journal(document).remove()
        return missing

    @contextmanager
    def pages(self, document: Document, format: str) -> Iterator[Callable[[Result], None]]:
        pages = writer(format)
        with self._file(self._target(document, format)) as write:
            write(pages.head())
            yield lambda result: write(pages.page(result))
            write(pages.tail())

    def put(self, document: Document, format: str, data: bytes, page: int | None) -> None:
        with self._file(self._target(document, format, page)) as write:
            write(data)

    def journal(self, document: Document) -> Journal:
        version = f"{document.size} {document.modified_ns} {self._settings}"
        path = _hidden(self._out / self._name(document), "pages")
        return Journal(path, version, self._resume and document.data is None)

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
        return all(_is_current(self._target(document, format, number), document) for number in numbers)

    @contextmanager
    def _file(self, target: Path) -> Iterator[Callable[[bytes], None]]:
        if (status := _status(target)) and identity(status) in self._protected:
            raise CannotWrite(f"{target} is an input or another's output, and was left as it is")
        # The same name every time, so that what a killed run leaves is cleared by the next.
        partial = _hidden(target, "part")

        def write(data: bytes) -> None:
            with _writing(target):
                file.write(data)

        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            file = partial.open("xb")
        try:
            yield write
            with _writing(target):
                file.flush()
                os.fsync(file.fileno())
                file.close()
                partial.replace(target)
                self._protected.add(identity(target.stat()))
        finally:
            with suppress(OSError):
                file.close()
            with suppress(OSError):
                partial.unlink()


@contextmanager
def _writing(path: Path, fatal: bool = False) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # On a full or read-only disk, every later file would fail in the same way.
        fatal = fatal or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
        raise CannotWrite(f"cannot write {path}: {error.strerror}", fatal) from None


def _hidden(beside: Path, kind: str) -> Path:
    # A digest, because the name itself may already be as long as a name can be.
    return beside.with_name(f".pipeocr-{hashlib.sha256(os.fsencode(beside.name)).hexdigest()[:16]}.{kind}")


def _is_current(target: Path, document: Document) -> bool:
    """False too for an old file that a killed run was about to replace."""
    status = _status(target)
    return bool(
        status and status.st_mtime_ns >= document.modified_ns and not _status(_hidden(target, "part"))
    )


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _absolute(name: str) -> Path:
    return Path(os.path.abspath(name))  # noqa: PTH100 (a link keeps the name that the user knows it by)


def _common_folder(folders: set[str]) -> Path:
    try:
        return Path(os.path.commonpath([_absolute(folder) for folder in folders or {"."}]))
    except ValueError:
        raise UsageError("with --out, the inputs must be on one drive") from None
