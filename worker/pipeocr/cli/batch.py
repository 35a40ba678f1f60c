"""A batch: keep the executor busy a bounded way ahead, and write what comes back in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from pipeocr.export import FORMATS
from pipeocr_host.exports import encoded_for
from pipeocr_protocol import OcrError, Result

from .executor import Executor, PageTasks
from .exits import CannotWrite, Exit, exit_for
from .inputs import PageRanges
from .job import LOOK_S, Job
from .outputs import Destination
from .report import Report, place

T = TypeVar("T")

# Pages under way for each worker: enough that the others stay busy while a slow one holds up the output.
_AHEAD = 8


class _Export(NamedTuple):
    job: Job
    format: str
    page: int | None
    file: "Future[bytes]"


class Batch:
    def __init__(
        self,
        executor: Executor,
        tasks: PageTasks,
        pages: PageRanges | None,
        destination: Destination,
        report: Report,
    ) -> None:
        self._executor = executor
        self._tasks = tasks
        self._ranges = pages
        self._destination = destination
        self._report = report
        self._waiting = deque(document for document in destination.documents if destination.wanted(document))
        self._total = len(self._waiting)
        self._jobs: deque[Job] = deque()
        # Files that workers are making. A job comes after its own, to be concluded when they are written.
        self._pending: deque[_Export | Job] = deque()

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
            self._pending.append(self._jobs.popleft())
            self._look_ahead()
            self._write_exports()
        self._write_exports(leave=0)
        self._destination.close()

    def _write(self, job: Job) -> None:
        self._awaited(job.opening, job)
        self._plan(job)
        self._check_range(job)
        has_table = False
        with ExitStack() as files:
            takers = [files.enter_context(self._output(job, format)) for format in job.formats]
            for result in self._results(job):
                self._report.page(job.document.label, result, job.share_of(1))
                has_table |= bool(result.tables)
                for take in takers:
                    take(result)
        if "csv" in job.formats and not has_table:
            self._report.note(f"{job.document.label}: no table was found, so there is no CSV")

    def _check_range(self, job: Job) -> None:
        if self._ranges and self._ranges.highest > job.page_count:
            shortfall = f"--pages goes past the last page, which is {job.page_count}"
            if not job.pages:
                raise OcrError.of("invalid_request", "host", shortfall)
            self._report.note(f"{job.document.label}: {shortfall}")

    @contextmanager
    def _output(self, job: Job, format: str) -> Iterator[Callable[[Result], None]]:
        """Takes a document's results. A format that shows the image is made by a worker."""
        if not FORMATS[format].needs_source:
            with self._destination.pages(job.document, format) as take:
                yield take
        elif FORMATS[format].single_page:
            several = job.page_count > 1
            yield lambda page: self._export(
                job, format, [encoded_for(format, page)], page.page if several else None
            )
        else:
            kept: list[bytes] = []
            yield lambda page: kept.append(encoded_for(format, page))
            self._export(job, format, kept, None)

    def _results(self, job: Job) -> Iterator[Result]:
        if job.journal:
            yield from job.journal.recovered_results()
        while job.reads or job.unread:
            self._look_ahead()
            result = self._awaited(job.reads[0][1], job)
            job.reads.popleft()
            if job.journal:
                job.journal.add(result)
            yield result
            self._write_exports()

    def _look_ahead(self) -> None:
        """Give the executor the first pages that are not yet written, whichever documents they are in."""
        room = _AHEAD * self._executor.width
        for job in self._jobs:
            if job.pages is None and job.opening.done() and not job.opening.exception():
                self._plan(job)
            while job.unread and len(job.reads) < room:
                page = job.unread.popleft()
                read = partial(self._tasks.read, page=page)
                job.reads.append((page, self._executor.submit(read, job.document)))
            room -= max(1, len(job.reads))
            if room <= 0:
                return
        for _ in range(min(room, len(self._waiting))):
            document = self._waiting.popleft().as_it_is_now()
            opening = partial(self._tasks.open, read_first=not (document.likely_paged or self._ranges))
            formats = self._destination.wanted(document)
            self._jobs.append(Job(document, formats, self._executor.submit(opening, document)))

    def _plan(self, job: Job) -> None:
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
        recovered = job.journal.recovered if job.journal else 0
        job.unread.extend(job.pages[recovered:])
        if first_page and not recovered:
            read: Future[Result] = Future()
            read.set_result(first_page)
            job.reads.append((job.unread.popleft(), read))
        if self._total == 1 and len(job.pages) > 1:
            self._report.start(1)
            self._executor.expect(len(job.unread))

    def _export(self, job: Job, format: str, results: list[bytes], page: int | None) -> None:
        export = partial(self._tasks.export, format=format, results=results)
        file = self._executor.submit(export, job.document, urgent=True)
        self._pending.append(_Export(job, format, page, file))

    def _write_exports(self, leave: int | None = None) -> None:
        """Write the files that are ready, and wait for others until only so many are left."""
        leave = _AHEAD * self._executor.width if leave is None else leave
        while self._pending:
            first = self._pending[0]
            if isinstance(first, Job):
                self._executor.release(first.document)
                if first.journal:
                    first.journal.remove()
            elif first.file.done() or len(self._pending) > leave:
                try:
                    self._destination.put(
                        first.job.document, first.format, first.job.outcome(first.file), first.page
                    )
                except (OcrError, CannotWrite) as error:
                    self._fail(first.job, error, first.format)
            else:
                return
            self._pending.popleft()

    def _awaited(self, future: "Future[T]", job: Job) -> T:
        while not wait([future], LOOK_S).done:
            self._look_ahead()
            self._write_exports()
        return job.outcome(future)

    def _fail(self, job: Job, error: OcrError | CannotWrite, format: str | None = None) -> None:
        """Report one document and go on, unless every other would fail in the same way."""
        if _is_fatal(error):
            raise error
        label = job.document.label
        if format:
            label = f"{label}, as {format}"
            # Left on disk: the pages were read, and a second try need not read them again.
            if job.journal:
                job.journal.close()
            job.journal = None
        else:
            if job.reads and isinstance(error, OcrError):
                label = place(label, job.reads[0][0], job.page_count)
            for _, read in job.reads:
                read.cancel()
            self._report.advance(job.share_of(len(job.reads) + len(job.unread)))
        if not job.failed:
            exit = Exit.CANNOT_WRITE if isinstance(error, CannotWrite) else exit_for(error.code)
            self._report.fail(label, error, exit)
        job.failed = True


def _is_fatal(error: OcrError | CannotWrite) -> bool:
    if isinstance(error, CannotWrite):
        return error.fatal
    return error.stage == "load" or error.code in ("worker_start_failed", "unsupported_language")
