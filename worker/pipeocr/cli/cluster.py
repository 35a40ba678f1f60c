"""An executor on a Dask cluster. Dask schedules and retries; each of its threads keeps one warm OCR worker."""

import logging
import threading
import time
import uuid
import warnings
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import distributed
from msgspec.structs import replace

from pipeocr_host import Worker, WorkerConfig
from pipeocr_protocol import Failure, OcrError

from .executor import Source, Work, ensure_installed, perform
from .inputs import Document
from .report import Report

T = TypeVar("T")
# Dask's own future, whose methods have no types.
Task = Any

# Workers join and leave, so the cluster's size is asked for again this often.
_RECOUNT_S = 2
_LOST = "the Dask scheduler was lost; with --out, --resume takes the batch up again"

_thread = threading.local()


class ClusterExecutor:
    def __init__(
        self, address: str, config: WorkerConfig, offline: bool, shared_files: bool, report: Report
    ) -> None:
        # Every failure reaches us through a future, and is reported once, in our own words.
        logging.disable()
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError):
            raise _stopped(f"no Dask scheduler answers at {address}") from None
        self._config = replace(config, threads=config.threads or 1)
        self._offline = offline
        self._shared_files = shared_files
        self._report = report
        self._sent: dict[Document, Task] = {}
        self._threads, self._counted = -1, 0.0

    @property
    def width(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_S:
            try:
                threads = sum(self._connected().nthreads().values())
            except OSError:
                raise _stopped(_LOST) from None
            if self._threads and not threads:
                self._report.note("waiting for a Dask worker to join the cluster")
            self._threads, self._counted = threads, time.monotonic()
        return max(1, self._threads)

    def submit(self, work: Work[T], document: Document, *, urgent: bool = False) -> "Future[T]":
        outcome: Future[T] = Future()
        try:
            source = self._source(document)
        except OcrError as error:
            outcome.set_exception(error)
            return outcome
        task = self._submit(_on_worker, work, source, self._config, self._offline, priority=int(urgent))
        # The callback's reference keeps the task alive on the scheduler until its outcome is here.
        task.add_done_callback(lambda _: _hand_over(task, outcome))
        return outcome

    def expect(self, pages: int) -> None:
        pass

    def release(self, document: Document) -> None:
        self._sent.pop(document, None)

    def close(self) -> None:
        self._client.close()

    def _source(self, document: Document) -> Source | Task:
        if document in self._sent:
            return self._sent[document]
        source = document.source
        if isinstance(source, Path):
            if self._shared_files:
                return source
            self._config.effective_limits.check(
                "max_input_bytes", document.size, "host", "the file has {} bytes"
            )
            try:
                source = source.read_bytes()
            except OSError as error:
                raise OcrError.of("input_not_found", "host", f"cannot be read: {error.strerror}") from None
        if not document.likely_paged and document.data is None:
            return source
        # Sent once for all its pages. As a task, and not scattered, it survives the loss of any worker.
        sent = self._sent[document] = self._submit(bytes, source)
        return sent

    def _submit(self, *call: object, priority: int = 0) -> Task:
        # Earlier pages go first, so that the output, which is in order, is never held up by later ones.
        return self._connected().submit(
            *call, key=f"pipeocr-{uuid.uuid4().hex}", priority=priority, fifo_timeout="0ms"
        )

    def _connected(self) -> Any:
        if self._client.status != "running":
            raise _stopped(_LOST)
        return self._client


def _hand_over(task: Task, outcome: "Future[Any]") -> None:
    if not outcome.set_running_or_notify_cancel():
        return
    try:
        value = task.result()
    except distributed.KilledWorker:
        value = Failure("worker_crashed", "host", "one Dask worker after another died on it")
    except BaseException as error:
        failed = f"a task failed with {type(error).__name__}; has every machine this version of pipeocr?"
        value = _stopped(failed if task.status == "error" else _LOST).failure
    if isinstance(value, Failure):
        outcome.set_exception(OcrError(value))
    else:
        outcome.set_result(value)


def _stopped(message: str) -> OcrError:
    """At the stage `load`, which ends a batch."""
    return OcrError.of("unavailable", "load", message)


def _on_worker(work: Work[T], source: Source, config: WorkerConfig, offline: bool) -> T | Failure:
    """Runs on a Dask worker. Its OCR worker stays warm for later batches, and dies with it."""
    try:
        if getattr(_thread, "config", None) != config:
            ensure_installed(config, offline)
            if hasattr(_thread, "worker"):
                _thread.worker.close()
            _thread.worker, _thread.config = Worker(config), config
        return perform(work, _thread.worker, source)
    except OcrError as error:
        # Returned, because Dask logs the arguments of a task that raises.
        return error.failure
