"""The host's public face: `Pool` and `Worker`."""

import weakref
from collections.abc import AsyncGenerator, Generator, Iterable
from typing import TYPE_CHECKING, Self, Unpack

from msgspec.structs import replace

from pipeocr_protocol import ExportFormat, Info, Inspection, Options, Result
from pipeocr_system import usable_cpus

from . import documents
from .call import Call, awaited, combined, in_thread
from .config import WorkerConfig
from .exports import ExportedFile, Results
from .operations import Operations
from .settings import CallSettings, ExportSettings, FileSettings, ImageSettings, ReadSettings
from .sources import Source
from .status import Status
from .worker_set import WorkerSet

if TYPE_CHECKING:
    from concurrent.futures import Future


class Pool:
    """Warm workers behind a bounded queue, safe to share between threads and tasks.

    Workers start when they are first needed, or on `warm`. `workers` and `config.threads` are lowered
    until their product fits the cores. Past `queue` waiting requests, a call fails at once with `busy`,
    as does one that has had no worker after `queue_timeout` seconds.
    A worker that has been idle for `idle_timeout` seconds is let go.
    With `fresh_workers`, each worker serves one request, and the next is started ahead of need.
    """

    def __init__(
        self,
        config: WorkerConfig | None = None,
        *,
        workers: int | None = None,
        queue: int = 64,
        queue_timeout: float | None = None,
        idle_timeout: float | None = None,
        fresh_workers: bool = False,
    ) -> None:
        if (
            (workers is not None and workers < 1)
            or queue < 0
            or (idle_timeout is not None and idle_timeout <= 0)
        ):
            raise ValueError("workers and idle_timeout must be positive, and queue must not be negative")
        self.workers, self.config = self._share_cores(workers, config or WorkerConfig())
        self.queue = queue
        self._worker_set = WorkerSet(
            self.config, self.workers, queue, queue_timeout, idle_timeout, fresh_workers
        )
        self._operations = Operations(self.config, self._worker_set, one_shot=False)
        # Unfinished calls hold `_operations`, so a pool that nobody closes ends after the last of them.
        weakref.finalize(self._operations, self._worker_set.close)

    @staticmethod
    def _share_cores(workers: int | None, config: WorkerConfig) -> tuple[int, WorkerConfig]:
        cores = usable_cpus()
        # Two threads a worker, unless told otherwise: half the memory of one each, at nearly the throughput.
        workers = min(workers or max(1, cores // (config.threads or 2)), cores)
        return workers, replace(config, threads=min(config.threads or cores, cores // workers))

    def read(self, image: Source, options: Options | None = None, **settings: Unpack[ReadSettings]) -> Result:
        """Read one image or page, from a path, bytes, a binary stream or `RawPixels`."""
        return self._operations.read(image, options, settings).work()

    async def aread(
        self, image: Source, options: Options | None = None, **settings: Unpack[ReadSettings]
    ) -> Result:
        return await awaited(*self._operations.read(image, options, settings))

    def submit(
        self, image: Source, options: Options | None = None, **settings: Unpack[ReadSettings]
    ) -> "Future[Result]":
        """`read` as a future. A full queue raises here. Cancelling the future stops the work at any point."""
        return in_thread(*self._operations.read(image, options, settings))

    def pages(
        self,
        image: Source,
        options: Options | None = None,
        *,
        pages: Iterable[int] | None = None,
        **settings: Unpack[ImageSettings],
    ) -> Generator[Result, None, None]:
        """Read every page of a file, or the given ones (from 0), in order, on all the workers."""
        yield from documents.pages(self._operations, Call(), image, options, pages, settings)

    async def apages(
        self,
        image: Source,
        options: Options | None = None,
        *,
        pages: Iterable[int] | None = None,
        **settings: Unpack[ImageSettings],
    ) -> AsyncGenerator[Result, None]:
        whole = Call()
        results = documents.pages(self._operations, whole, image, options, pages, settings)
        try:
            while result := await awaited(whole, lambda: next(results, None)):
                yield result
        finally:
            # A task that is cancelled twice leaves it running, and it then closes itself.
            if not results.gi_running:  # type: ignore[attr-defined]
                await awaited(whole, results.close)

    def convert(
        self,
        image: Source,
        format: ExportFormat,
        options: Options | None = None,
        *,
        pages: Iterable[int] | None = None,
        **settings: Unpack[ExportSettings],
    ) -> ExportedFile:
        """Read a whole document on all the workers, and return it as a searchable PDF, Markdown and so on."""
        return documents.convert(self._operations, Call(), image, format, options, pages, settings)

    async def aconvert(
        self,
        image: Source,
        format: ExportFormat,
        options: Options | None = None,
        *,
        pages: Iterable[int] | None = None,
        **settings: Unpack[ExportSettings],
    ) -> ExportedFile:
        whole = Call()
        return await awaited(
            whole, lambda: documents.convert(self._operations, whole, image, format, options, pages, settings)
        )

    def inspect(self, image: Source, **settings: Unpack[FileSettings]) -> Inspection:
        """A file's format and number of pages, with no OCR."""
        return self._operations.inspect(image, settings).work()

    async def ainspect(self, image: Source, **settings: Unpack[FileSettings]) -> Inspection:
        return await awaited(*self._operations.inspect(image, settings))

    def submit_inspect(self, image: Source, **settings: Unpack[FileSettings]) -> "Future[Inspection]":
        return in_thread(*self._operations.inspect(image, settings))

    def export(
        self,
        format: ExportFormat,
        results: Results,
        image: Source | None = None,
        **settings: Unpack[ExportSettings],
    ) -> ExportedFile:
        """The results as a file. `pdf` and `overlay` need the `image` that they were read from."""
        return self._operations.export(format, results, image, settings).work()

    async def aexport(
        self,
        format: ExportFormat,
        results: Results,
        image: Source | None = None,
        **settings: Unpack[ExportSettings],
    ) -> ExportedFile:
        return await awaited(*self._operations.export(format, results, image, settings))

    def submit_export(
        self,
        format: ExportFormat,
        results: Results,
        image: Source | None = None,
        **settings: Unpack[ExportSettings],
    ) -> "Future[ExportedFile]":
        return in_thread(*self._operations.export(format, results, image, settings))

    def info(self, **settings: Unpack[CallSettings]) -> Info:
        """A worker's versions, bundle, digests, languages and limits."""
        return self._operations.info(settings).work()

    async def ainfo(self, **settings: Unpack[CallSettings]) -> Info:
        return await awaited(*self._operations.info(settings))

    def start(self) -> None:
        """Start the workers and return at once, so that they load while the caller does something else."""
        self._worker_set.start_all()

    def warm(self, *, wait: bool = True) -> None:
        """Start every worker now, and from now on replace a dead one without waiting for a request.

        With `wait`, return once all are ready, or raise the error of one that cannot start.
        """
        if wait:
            self._worker_set.wait_until_warm(Call())
        else:
            self._worker_set.keep_warm()

    async def awarm(self) -> None:
        call = Call()
        await awaited(call, lambda: self._worker_set.wait_until_warm(call))

    def status(self) -> Status:
        """How many workers are ready and how many requests wait. It never blocks."""
        return self._worker_set.status()

    def release_idle(self) -> None:
        """Stop the workers that have nothing to do. Later requests start new ones."""
        self._worker_set.release_idle()

    def close(self) -> None:
        """Stop every worker within a few seconds. Unfinished calls fail with `engine_closed`."""
        self._worker_set.close()

    async def aclose(self) -> None:
        await awaited(Call(), self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, failure: BaseException | None, _traceback: object) -> None:
        try:
            self.close()
        except Exception as second:
            raise combined(failure, second) from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _type: object, failure: BaseException | None, _traceback: object) -> None:
        await awaited(Call(), lambda: self.__exit__(_type, failure, _traceback))


class Worker(Pool):
    """One warm worker: a pool of one, with the threads that its configuration asks for."""

    def __init__(
        self,
        config: WorkerConfig | None = None,
        *,
        queue: int = 64,
        queue_timeout: float | None = None,
        idle_timeout: float | None = None,
        fresh_workers: bool = False,
    ) -> None:
        super().__init__(
            config,
            workers=1,
            queue=queue,
            queue_timeout=queue_timeout,
            idle_timeout=idle_timeout,
            fresh_workers=fresh_workers,
        )

    @staticmethod
    def _share_cores(workers: int | None, config: WorkerConfig) -> tuple[int, WorkerConfig]:
        return 1, config
