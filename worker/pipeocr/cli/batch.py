"""A batch: keep the crew busy a bounded way ahead, and write what comes back in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from pipeocr.export import FORMATS
from pipeocr_protocol import OcrError, Result

from .crew import Crew, Opened, Reading
from .exits import CannotWrite, Exit, exit_for
from .inputs import Document, PageRanges
from .journal import Journal
from .outputs import Destination
from .report import Report, place

T = TypeVar("T")

# Pages under way for each worker: enough that the others stay busy while a slow one holds up the output.
_AHEAD = 8
# While we wait for one page, how often we look whether a later document's pages can be started.
_LOOK_S = 0.05


@dataclass
class _Job:
    """One document on its way."""

    document: Document
    formats: list[str]
    opening: "Future[Opened]"
    # The rest is filled in when `opening` is done.
    page_count: int = 0
    pages: Sequence[int] | None = None
    journal: Journal | None = None
    # In order: the pages in the journal, those that the crew has been given, and those that it has not.
    recovered: int = 0
    reads: deque[tuple[int, "Future[Result]"]] = field(default_factory=deque)
    unread: deque[int] = field(default_factory=deque)
    failed: bool = False


class _Export(NamedTuple):
    job: _Job
    format: str
    page: int | None
    file: "Future[bytes]"


class Batch:
    def __init__(
        self, crew: Crew, reading: Reading, pages: PageRanges | None, destination: Destination, report: Report
    ) -> None:
        self._crew = crew
        self._reading = reading
        self._ranges = pages
        self._destination = destination
        self._report = report
        self._waiting = deque(document for document in destination.documents if destination.wanted(document))
        self._total = len(self._waiting)
        self._jobs: deque[_Job] = deque()
        # Files that workers are making. A job comes after its own, to be concluded when they are written.
        self._unsettled: deque[_Export | _Job] = deque()

    def run(self) -> None:
        if done := len(self._destination.documents) - self._total:
            self._report.note(f"resuming: {done:,} already done, {self._total:,} left")
        if self._total > 1:
            self._report.start(self._total)
        self._look_ahead()
        while self._jobs:
            job = self._jobs[0]
            try:
                self._write(job)
            except (OcrError, CannotWrite) as error:
                self._fail(job, error)
            self._unsettled.append(self._jobs.popleft())
            self._look_ahead()
            self._settle()
        self._settle(leave=0)
        self._destination.close()

    def _write(self, job: _Job) -> None:
        self._awaited(job.opening)
        self._plan(job)
        pages = job.pages or ()
        if self._ranges and self._ranges.highest > job.page_count:
            shortfall = f"--pages goes past the last page, which is {job.page_count}"
            if not pages:
                raise OcrError.of("invalid_request", "host", shortfall)
            self._report.note(f"{job.document.label}: {shortfall}")
        by_worker = [format for format in job.formats if FORMATS[format].needs_source]
        whole = [format for format in by_worker if not FORMATS[format].single_page]
        kept = []
        with ExitStack() as files:
            writers = [
                files.enter_context(self._destination.pages(job.document, format))
                for format in job.formats
                if format not in by_worker
            ]
            for result in self._results(job):
                self._report.page(job.document.label, result, 1 / len(pages))
                for write in writers:
                    write(result)
                for format in by_worker:
                    if format not in whole:
                        number = result.page if job.page_count > 1 else None
                        self._export(job, format, [msgspec.json.encode(result)], number)
                if whole:
                    kept.append(msgspec.json.encode(result))
        for format in whole:
            self._export(job, format, kept, None)

    def _results(self, job: _Job) -> Iterator[Result]:
        if job.journal and job.recovered:
            yield from job.journal.results()
        while job.reads or job.unread:
            self._look_ahead()
            result = self._awaited(job.reads[0][1])
            job.reads.popleft()
            if job.journal:
                job.journal.add(result)
            yield result
            self._settle()

    def _look_ahead(self) -> None:
        """Give the crew the first pages that are not yet written, whichever documents they are in."""
        room = _AHEAD * self._crew.width
        for job in self._jobs:
            if job.pages is None and job.opening.done() and not job.opening.exception():
                self._plan(job)
            while job.unread and len(job.reads) < room:
                page = job.unread.popleft()
                job.reads.append(
                    (page, self._crew.submit(partial(self._reading.read, page=page), job.document))
                )
            room -= max(1, len(job.reads))
            if room <= 0:
                return
        for _ in range(min(room, len(self._waiting))):
            document = self._waiting.popleft()
            opening = partial(self._reading.open, read_first=not (document.likely_paged or self._ranges))
            formats = self._destination.wanted(document)
            self._jobs.append(_Job(document, formats, self._crew.submit(opening, document)))

    def _plan(self, job: _Job) -> None:
        """Decide, once, which of an opened document's pages have still to be read."""
        if job.pages is not None:
            return
        job.page_count, first_page = job.opening.result()
        job.pages = self._ranges.within(job.page_count) if self._ranges else range(job.page_count)
        if job.page_count > 1 and job.pages:
            job.formats = self._destination.wanted(job.document, job.pages)
            if not job.formats:
                return
            job.journal = self._destination.journal(job.document)
            job.recovered = sum(1 for _ in job.journal.results()) if job.journal else 0
        job.unread.extend(job.pages[job.recovered :])
        if first_page and not job.recovered:
            read: Future[Result] = Future()
            read.set_result(first_page)
            job.reads.append((job.unread.popleft(), read))
        if self._total == 1 and len(job.pages) > 1:
            self._report.start(1)
            self._crew.expect(len(job.unread))

    def _export(self, job: _Job, format: str, results: list[bytes], page: int | None) -> None:
        export = partial(self._reading.export, format=format, results=results)
        self._unsettled.append(
            _Export(job, format, page, self._crew.submit(export, job.document, urgent=True))
        )

    def _settle(self, leave: int | None = None) -> None:
        """Write the files that are ready, and wait for others until only so many are left."""
        leave = _AHEAD * self._crew.width if leave is None else leave
        while self._unsettled:
            first = self._unsettled[0]
            if isinstance(first, _Job):
                self._crew.release(first.document)
                if first.journal:
                    first.journal.remove()
            elif first.file.done() or len(self._unsettled) > leave:
                try:
                    self._destination.put(first.job.document, first.format, _outcome(first.file), first.page)
                except (OcrError, CannotWrite) as error:
                    self._fail(first.job, error, first.format)
            else:
                return
            self._unsettled.popleft()

    def _awaited(self, future: "Future[T]") -> T:
        while not wait([future], _LOOK_S).done:
            self._look_ahead()
            self._settle()
        return _outcome(future)

    def _fail(self, job: _Job, error: OcrError | CannotWrite, format: str | None = None) -> None:
        """Report one document and go on, unless every other would fail in the same way."""
        if error.fatal if isinstance(error, CannotWrite) else _is_fatal(error):
            raise error
        label = job.document.label
        if format:
            label = f"{label}, as {format}"
            job.journal = (
                None  # so it is kept: every page was read, and a second try need not read them again
            )
        else:
            if job.reads and isinstance(error, OcrError):
                label = place(label, job.reads[0][0], job.page_count)
            for _, read in job.reads:
                read.cancel()
            self._report.advance((len(job.reads) + len(job.unread)) / len(job.pages) if job.pages else 1)
        if not job.failed:
            self._report.fail(
                label, error, Exit.CANNOT_WRITE if isinstance(error, CannotWrite) else exit_for(error.code)
            )
        job.failed = True


def _is_fatal(error: OcrError) -> bool:
    return error.stage == "load" or error.code in ("worker_start_failed", "unsupported_language")


def _outcome(future: "Future[T]") -> T:
    while not wait([future], _LOOK_S).done:  # Windows delivers Ctrl-C only between waits
        pass
    return future.result()
