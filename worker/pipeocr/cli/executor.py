"""Who does a batch's work: the three things that a batch asks, and this machine's workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, cast

import msgspec

from pipeocr_host import Pool, WorkerConfig
from pipeocr_host.settings import ImageSettings
from pipeocr_protocol import ExportFormat, OcrError, Options, Result
from pipeocr_system import usable_cpus

from .inputs import Document

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
Source = Path | bytes
Work = Callable[[Pool, Source], T]


class Opened(NamedTuple):
    page_count: int
    first_page: Result | None


@dataclass(frozen=True)
class PageTasks:
    """How every page is read. Its methods, with their keywords bound, are the work that an executor is given."""

    options: Options
    dpi: float | None
    apply_exif: bool
    # The repr names a journal's settings, and neither of these changes what is read.
    password: str | None = field(default=None, repr=False)
    break_signatures: bool = field(default=False, repr=False)

    @property
    def _image(self) -> ImageSettings:
        return {"dpi": self.dpi, "apply_exif": self.apply_exif, "password": self.password}

    def open(self, pool: Pool, source: Source, *, read_first: bool) -> Opened:
        """Counts the pages. A result has the count too, so a picture costs one request and not two."""
        if not read_first:
            return Opened(pool.inspect(source, password=self.password).page_count, None)
        result = self.read(pool, source, page=0)
        return Opened(result.page_count, result)

    def read(self, pool: Pool, source: Source, *, page: int) -> Result:
        return pool.read(source, self.options, page=page, **self._image)

    def export(self, pool: Pool, source: Source, *, format: str, results: Sequence[bytes]) -> bytes:
        encoded = map(msgspec.Raw, results)
        return pool.export(
            cast(ExportFormat, format), encoded, source, break_signatures=self.break_signatures, **self._image
        )


def perform(work: Work[T], pool: Pool, source: Source) -> T:
    """A worker can be killed through no fault of its page, so the page gets one more try."""
    try:
        return work(pool, source)
    except OcrError as error:
        if error.code != "worker_crashed":
            raise
    return work(pool, source)


def ensure_installed(config: WorkerConfig, offline: bool) -> bool:
    """Fetch the bundle on first use. True if it had to."""
    from pipeocr.bundles import DEFAULT_BUNDLE, install

    return install.ensure(config.bundle or DEFAULT_BUNDLE, config.models, offline, config.precision)


class Executor(Protocol):
    @property
    def width(self) -> int:
        """How many pages it works on at once."""

    def submit(self, work: Work[T], document: Document, *, urgent: bool = False) -> "Future[T]":
        """Work is taken in order, except that `urgent` work goes first."""

    def expect(self, pages: int) -> None:
        """Told, while it is idle, how many pages are left in the whole batch."""

    def release(self, document: Document) -> None:
        """No more work will name this document."""

    def close(self) -> None:
        """Abandon whatever is unfinished."""


class LocalExecutor:
    """The cores, shared out by the work: all of them for one page, and one a worker for many."""

    def __init__(
        self, config: WorkerConfig, offline: bool, workers: int | None, documents: Sequence[Document]
    ) -> None:
        self._config = config
        self._most = min(workers or usable_cpus(), max(1, usable_cpus() // (config.threads or 1)))
        many_pages = len(documents) > 1 and any(document.likely_paged for document in documents)
        self._start(self._most if many_pages else min(self._most, len(documents)))
        try:
            from .bytecode import ensure_compiled

            ensure_compiled()
            # The workers started first, since the models are nearly always there. If not, they start again.
            if ensure_installed(config, offline):
                self.close()
                self._start(self.width)
        except BaseException:
            self.close()
            raise

    @property
    def width(self) -> int:
        return self._pool.workers

    def submit(self, work: Work[T], document: Document, *, urgent: bool = False) -> "Future[T]":
        return (self._urgent if urgent else self._ordinary).submit(perform, work, self._pool, document.source)

    def expect(self, pages: int) -> None:
        if (workers := min(self._most, pages)) > self.width:
            self.close()
            self._start(workers)

    def release(self, document: Document) -> None:
        pass

    def close(self) -> None:
        self._ordinary.shutdown(wait=False, cancel_futures=True)
        self._urgent.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    def _start(self, workers: int) -> None:
        self._pool = Pool(self._config, workers=workers, queue=workers)
        self._pool.start()

        from concurrent.futures import ThreadPoolExecutor

        # Pages wait here and not in the pool, where waiting would count against their deadline.
        self._ordinary = ThreadPoolExecutor(workers)
        self._urgent = ThreadPoolExecutor(workers)
