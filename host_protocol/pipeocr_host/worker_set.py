"""A pool's workers and the calls that wait for them: admission, lending, replacing, letting go."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from pipeocr_protocol import OcrError, Reply, Request

from .call import Call
from .config import WorkerConfig
from .process import EXIT_GRACE_S, KILL_GRACE_S, Payload, WorkerProcess, failed_to_load
from .spool import Spool
from .status import Starts, Status

_START_TIMEOUT_S = 120
# Lets the caller have its result before a new process competes for the cores. A caller who comes straight
# back starts a worker itself, and need not wait for it to warm up.
_REPLACE_AFTER_S = 0.02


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
        self._flags = [
            "--host-folder",
            str(self.spool.folder),
            *(["--warm-up", "page"] if fresh_workers else []),
        ]
        self._config, self._queue, self._fresh_workers = config, queue, fresh_workers
        self._idle_timeout = math.inf if idle_timeout is None else idle_timeout
        self._queue_timeout = math.inf if queue_timeout is None else queue_timeout
        self._owner = os.getpid()
        self._changed = threading.Condition()
        self._closed = False
        self._calls: list[Call] = []  # in order of admission
        self._asking: set[Call] = set()
        self._warming: set[Call] = set()
        self._processes: list[WorkerProcess] = []
        self._idle: dict[WorkerProcess, float] = {}  # since when, longest first
        self._lent: dict[Call, WorkerProcess] = {}
        self._verifying: set[WorkerProcess] = set()
        self._starts = Starts()
        self._kept_warm = 0
        self._replace_at = 0.0
        self._maintenance: threading.Thread | None = None

    @property
    def inherited(self) -> bool:
        """True in a forked child, where the workers are still the parent's and the threads do not exist."""
        return os.getpid() != self._owner

    def status(self) -> Status:
        """Takes no lock, so that a health check never waits."""
        live, running = self._live(), len(self._lent)
        return Status(
            ready=sum(process.verified for process in live),
            running=running,
            waiting=max(0, len(self._calls) - running),
            started=self._starts.count,
            pids=tuple(process.pid for process in live),
            failure=self._starts.failure.failure if self._starts.failure else None,
        )

    def admit(self, call: Call, *, bounded: bool = True) -> None:
        """Give the call its place in the queue, until `dismiss`."""
        self._require_open()
        with self._changed:
            if bounded and len(self._calls) >= self.size + self._queue:
                raise OcrError.of("busy", "host", f"the pool's queue of {self._queue} is full")
            self._calls.append(call)

    def dismiss(self, call: Call) -> None:
        with self._changed:
            self._calls.remove(call)
            if self._closed:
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
                self._starts.verify_first |= not (process.verified or process.usable)
                raise
            self._record_start(process, reply)
            return reply, file

    def start_all(self) -> None:
        self._require_open()
        with self._changed:
            while not self._closed and self._places_taken() < self.size and not self._starts.failure:
                self._take_back(self._start())

    def keep_warm(self) -> None:
        self._require_open()
        with self._changed:
            self._kept_warm = self.size
            self._notify()

    def wait_until_warm(self, call: Call) -> None:
        """Return when every worker is ready; raise if a start fails meanwhile."""
        earlier = self._starts.failure

        def warm() -> bool | None:
            self._require_open()
            if self._starts.failure and self._starts.failure is not earlier:
                raise self._starts.failure
            return self.status().ready >= self._kept_warm or None

        self._warming.add(call)
        try:
            self.keep_warm()
            call.wait_for(warm)
        finally:
            self._warming.discard(call)

    def release_idle(self) -> None:
        if self.inherited:
            return
        with self._changed:
            self._release(idle_since=math.inf)
            leaving = [process for process in self._processes if not process.usable]
        for process in leaving:
            process.join(EXIT_GRACE_S + KILL_GRACE_S)

    def close(self) -> None:
        if self.inherited:
            return
        with self._changed:
            self._closed = True
            for call in self._calls:
                call.abort(_closed())
            self._release(idle_since=math.inf)
            for process in self._live():
                process.kill()
            self._notify()
            give_up = time.monotonic() + EXIT_GRACE_S + KILL_GRACE_S
            self._changed.wait_for(lambda: not self._calls, give_up - time.monotonic())
            processes = list(self._processes)
        ended = [process.join(give_up - time.monotonic()) for process in processes]
        self.spool.clear()
        if not all(ended):
            raise OcrError.of("internal_error", "host", "a worker was killed and has not exited")

    def require_own_process(self) -> None:
        if self.inherited:
            raise OcrError.of("engine_closed", "host", "a pool does not survive fork; make one in the child")

    def _require_open(self) -> None:
        self.require_own_process()
        if self._closed:
            raise _closed()

    def _live(self) -> list[WorkerProcess]:
        return [process for process in self._processes if process.usable]

    def _places_taken(self) -> int:
        """A dead worker keeps its place until it is handed back, by when any back-off has begun."""
        return len({*self._lent.values(), *self._verifying, *self._live()})

    @contextmanager
    def _lease(self, call: Call, *, last: bool) -> Iterator[WorkerProcess]:
        """Lend a worker. If this is its `last` request, it is then stopped and replaced."""

        def lend() -> WorkerProcess | None:
            lent = self._lend(call)
            if not lent and call.seconds_spent >= self._queue_timeout:
                raise OcrError.of("busy", "host", f"no worker came free within {self._queue_timeout:g} s")
            return lent

        try:
            with self._changed:
                self._asking.add(call)
            yield call.wait_for(lend, look_at=self._queue_timeout)
        finally:
            with self._changed:
                self._asking.discard(call)
                if last and call in self._lent:
                    self._kept_warm = max(self._kept_warm, self._places_taken())
                    self._replace_at = time.monotonic() + _REPLACE_AFTER_S
                    self._lent[call].finish()
                self._take_back(self._lent.pop(call, None))

    def _lend(self, call: Call) -> WorkerProcess | None:
        with self._changed:
            self._require_open()
            if call is not self._first_in_line():
                return None
            # The most recently used, so that those which the load does not need stay idle and can go.
            process = next((process for process in reversed(self._idle) if process.usable), None)
            if process := process or self._start_for(call):
                self._lent[call] = process
                self._idle.pop(process, None)
                self._asking.remove(call)
                self._notify()
            return process

    def _start_for(self, call: Call) -> WorkerProcess | None:
        """A new worker takes its first request at once, unless starts are in doubt."""
        if self._places_taken() >= self.size:
            return None
        if not self._starts.verify_first:
            return self._start()
        too_late = self._starts.not_before - time.monotonic() > call.seconds_left
        if self._starts.failure and too_late and not self._live():
            raise OcrError(self._starts.failure.failure)
        self._wake_maintenance()
        return None

    def _first_in_line(self) -> Call | None:
        return next((call for call in self._calls if call in self._asking), None)

    def _take_back(self, process: WorkerProcess | None) -> None:
        self._idle = {other: since for other, since in self._idle.items() if other.usable}
        if process and process.usable:
            self._idle[process] = time.monotonic()
        self._notify()

    def _notify(self) -> None:
        """Wake whoever may now get further."""
        with self._changed:
            for call in filter(None, (self._first_in_line(), *self._warming)):
                call.wake()
            if self._maintenance or self._kept_warm or self._idle_timeout < math.inf:
                self._wake_maintenance()

    def _start(self) -> WorkerProcess | None:
        try:
            process = WorkerProcess(self._config, self._flags, self._notify)
        except OcrError as error:
            self._start_failed(error)
            return None
        self._processes = [*(other for other in self._processes if not other.ended), process]
        self._starts.count += 1
        return process

    def _record_start(self, process: WorkerProcess, reply: Reply[Any]) -> None:
        """Learn from a reply whether workers can start."""
        with self._changed:
            if reply.error and failed_to_load(reply.error):
                self._start_failed(OcrError(reply.error))
            elif process.replies == 1:
                self._starts.succeeded()

    def _start_failed(self, error: OcrError) -> None:
        self._starts.failed(error)
        if not self._live():
            for call in self._asking:
                call.abort(error)
        self._notify()

    def _release(self, idle_since: float) -> None:
        """Let go of the workers that were already idle at that time."""
        released = [process for process, since in self._idle.items() if since <= idle_since]
        for process in released:
            del self._idle[process]
            if process.usable:
                self._kept_warm = max(0, self._kept_warm - 1)
                process.finish()

    def _wake_maintenance(self) -> None:
        if not self._maintenance:
            self._maintenance = threading.Thread(
                target=self._maintain, name="pipeocr-maintenance", daemon=True
            )
            self._maintenance.start()
        self._changed.notify_all()

    def _maintain(self) -> None:
        """What no call does: start workers ahead of need or after a failure, and retire idle ones."""
        with self._changed:
            while not self._closed:
                now = time.monotonic()
                self._release(idle_since=now - self._idle_timeout)
                due = min(self._idle.values(), default=math.inf) + self._idle_timeout
                wanted = self._kept_warm
                for unproven in [process for process in self._idle if wanted and not process.verified]:
                    self._verify_in_thread(unproven)
                if self._starts.verify_first:
                    wanted = max(wanted, min(self.size, len(self._lent) + len(self._asking)))
                if self._places_taken() < wanted:
                    start_at = max(self._starts.not_before, self._replace_at)
                    if now >= start_at:
                        if process := self._start():
                            self._verify_in_thread(process)
                        continue
                    due = min(due, start_at)
                self._changed.wait(min(due - now, threading.TIMEOUT_MAX))

    def _verify_in_thread(self, process: WorkerProcess) -> None:
        self._idle.pop(process, None)
        self._verifying.add(process)
        threading.Thread(target=self._verify, args=(process,), name="pipeocr-verify", daemon=True).start()

    def _verify(self, process: WorkerProcess) -> None:
        """Have a new worker prove itself on `info` before any request is risked on it."""
        info = Request(op="info", limits=self._config.effective_limits)
        try:
            reply, _ = process.exchange(Call(_START_TIMEOUT_S), info)
            self._record_start(process, reply)
        except OcrError as error:
            error.failure = msgspec.structs.replace(error.failure, code="worker_start_failed")
            with self._changed:
                self._start_failed(error)
        with self._changed:
            self._verifying.remove(process)
            self._take_back(process)


def _closed() -> OcrError:
    return OcrError.of("engine_closed", "host", "the pool is closed")
