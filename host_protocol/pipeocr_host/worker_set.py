"""Lets calls into a pool, lends each a worker in its turn, and closes. `lifecycle.py` keeps the processes."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pipeocr_protocol import OcrError, Reply, Request

from .call import Call
from .call_queue import CallQueue
from .config import WorkerConfig
from .lifecycle import Lifecycle
from .process import EXIT_GRACE_S, KILL_GRACE_S, Payload, WorkerProcess
from .spool import Spool
from .status import Status


class WorkerSet:
    def __init__(
        self,
        config: WorkerConfig,
        size: int,
        queue: int,
        queue_timeout: float | None = None,
        idle_timeout: float | None = None,
        fresh_workers: bool = False,
    ) -> None:
        self.spool = Spool(config.temporary_parent)
        self.size = size
        self._queue, self._fresh_workers = queue, fresh_workers
        self._queue_timeout = math.inf if queue_timeout is None else queue_timeout
        self._owner = os.getpid()
        self._calls = CallQueue()
        self._workers = Lifecycle(
            config, self.spool.folder, size, self._calls, idle_timeout or math.inf, fresh_workers
        )
        self._changed = self._workers.changed

    @property
    def inherited(self) -> bool:
        """True in a forked child, where the workers are still the parent's and the threads do not exist."""
        return os.getpid() != self._owner

    def status(self) -> Status:
        """Takes no lock, so that a health check never waits."""
        live, running, starts = self._workers.live(), len(self._workers.lent), self._workers.starts
        return Status(
            ready=sum(process.verified for process in live),
            running=running,
            waiting=max(0, len(self._calls.admitted) - running),
            started=starts.count,
            pids=tuple(process.pid for process in live),
            failure=starts.failure.failure if starts.failure else None,
        )

    def admit(self, call: Call, *, bounded: bool = True) -> None:
        """Give the call its place in the queue, until `dismiss`."""
        self._require_open()
        with self._changed:
            if bounded and len(self._calls.admitted) >= self.size + self._queue:
                raise OcrError.of("busy", "host", f"the pool's queue of {self._queue} is full")
            self._calls.admitted.append(call)

    def dismiss(self, call: Call) -> None:
        with self._changed:
            self._calls.admitted.remove(call)
            if self._workers.closed:
                self._changed.notify_all()

    def exchange(self, call: Call, request: Request, payload: Payload) -> tuple[Reply[Any], bytes]:
        """Wait for a worker and have it answer."""
        # `info` shows a worker nothing of the caller's.
        with self._lease(call, last=self._fresh_workers and request.op != "info") as process:
            if (request.image.path or "").startswith(str(self.spool.folder)):
                process.outlive_host()
            try:
                reply, file = process.exchange(call, request, payload)
            except OcrError:
                # The image, a short deadline or the start may be at fault. The next start will tell.
                self._workers.starts.verify_first |= not (process.verified or process.usable)
                raise
            self._workers.record(process, reply)
            return reply, file

    def start_all(self) -> None:
        self._require_open()
        with self._changed:
            self._workers.start_all()

    def keep_warm(self) -> None:
        self._require_open()
        with self._changed:
            self._workers.kept_warm = self.size
            self._workers.notify()

    def wait_until_warm(self, call: Call) -> None:
        """Return when every worker is ready; raise if a start fails meanwhile."""
        starts = self._workers.starts
        earlier = starts.failure

        def warm() -> bool | None:
            self._require_open()
            if starts.failure and starts.failure is not earlier:
                raise starts.failure
            return self.status().ready >= self._workers.kept_warm or None

        self._calls.warming.add(call)
        try:
            self.keep_warm()
            call.wait_for(warm)
        finally:
            self._calls.warming.discard(call)

    def release_idle(self) -> None:
        if self.inherited:
            return
        with self._changed:
            self._workers.release()
            leaving = [process for process in self._workers.processes if not process.usable]
        for process in leaving:
            process.join(EXIT_GRACE_S + KILL_GRACE_S)

    def close(self) -> None:
        if self.inherited:
            return
        with self._changed:
            self._workers.closed = True
            for call in self._calls.admitted:
                call.abort(_closed())
            self._workers.release()
            for process in self._workers.live():
                process.kill()
            self._workers.notify()
            give_up = time.monotonic() + EXIT_GRACE_S + KILL_GRACE_S
            self._changed.wait_for(lambda: not self._calls.admitted, give_up - time.monotonic())
            processes = list(self._workers.processes)
        ended = [process.join(give_up - time.monotonic()) for process in processes]
        self.spool.clear()
        if not all(ended):
            raise OcrError.of("internal_error", "host", "a worker was killed and has not exited")

    def require_own_process(self) -> None:
        if self.inherited:
            raise OcrError.of("engine_closed", "host", "a pool does not survive fork; make one in the child")

    def _require_open(self) -> None:
        self.require_own_process()
        if self._workers.closed:
            raise _closed()

    @contextmanager
    def _lease(self, call: Call, *, last: bool) -> Iterator[WorkerProcess]:
        """Lend a worker. If this is its `last` request, it is then stopped and replaced."""
        lent: WorkerProcess | None = None

        def lend() -> WorkerProcess | None:
            nonlocal lent
            with self._changed:
                self._require_open()
                if call is self._calls.first_in_line() and (lent := self._workers.lend(call.seconds_left)):
                    self._calls.asking.remove(call)
                    self._workers.notify()
            if not lent and call.seconds_spent >= self._queue_timeout:
                raise OcrError.of("busy", "host", f"no worker came free within {self._queue_timeout:g} s")
            return lent

        try:
            with self._changed:
                self._calls.asking.add(call)
            yield call.wait_for(lend, look_at=self._queue_timeout)
        finally:
            with self._changed:
                self._calls.asking.discard(call)
                if lent and last:
                    self._workers.replace(lent)
                self._workers.take_back(lent)


def _closed() -> OcrError:
    return OcrError.of("engine_closed", "host", "the pool is closed")
