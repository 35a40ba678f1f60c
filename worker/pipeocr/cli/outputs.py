"""Where a batch writes: what it asks of a destination, and stdout. `folder.py` has the other one."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from pipeocr.export import FORMATS, Writer, writer
from pipeocr_protocol import Result

from .exits import CannotWrite, UsageError, writing_stdout
from .inputs import Document, Inputs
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
        with writing_stdout(), self._report.bar_hidden():
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
