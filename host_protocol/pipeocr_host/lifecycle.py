"""The life of a pool's processes: started, verified, lent, taken back, replaced and let go."""

import math
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from pipeocr_protocol import OcrError, Reply, Request

from .call import Call
from .call_queue import CallQueue
from .config import WorkerConfig
from .process import WorkerProcess, failed_to_load
from .status import Starts

_START_TIMEOUT_S = 120
# Lets the caller have its result before a new process competes for the cores. A caller who comes straight
# back starts a worker itself, and need not wait for it to warm up.
_REPLACE_AFTER_S = 0.02


class Lifecycle:
    """`changed` guards this and the queue. Hold it to call a method that does not take it itself."""

    def __init__(
        self,
        config: WorkerConfig,
        folder: Path,
        size: int,
        calls: CallQueue,
        idle_timeout: float,
        fresh: bool,
    ) -> None:
        self.changed = threading.Condition()
        self.closed = False
        self.processes: list[WorkerProcess] = []
        self.lent: set[WorkerProcess] = set()
        self.starts = Starts()
        self.kept_warm = 0
        self._config, self._size, self._calls, self._idle_timeout = config, size, calls, idle_timeout
        self._flags = ["--host-folder", str(folder), *(["--warm-up", "page"] if fresh else [])]
        self._idle: dict[WorkerProcess, float] = {}  # since when, longest first
        self._verifying: set[WorkerProcess] = set()
        self._replace_at = 0.0
        self._maintenance: threading.Thread | None = None

    def live(self) -> list[WorkerProcess]:
        return [process for process in self.processes if process.usable]

    def start_all(self) -> None:
        while not self.closed and self._places_taken() < self._size and not self.starts.failure:
            self.take_back(self._start())

    def lend(self, seconds_left: float) -> WorkerProcess | None:
        # The most recently used, so that those which the load does not need stay idle and can go.
        process = next((process for process in reversed(self._idle) if process.usable), None)
        if process := process or self._start_for_a_request(seconds_left):
            self.lent.add(process)
            self._idle.pop(process, None)
        return process

    def take_back(self, process: WorkerProcess | None) -> None:
        self.lent.discard(process)
        self._idle = {other: since for other, since in self._idle.items() if other.usable}
        if process and process.usable:
            self._idle[process] = time.monotonic()
        self.notify()

    def replace(self, lent: WorkerProcess) -> None:
        self.kept_warm = max(self.kept_warm, self._places_taken())
        self._replace_at = time.monotonic() + _REPLACE_AFTER_S
        lent.finish()

    def release(self, idle_since: float = math.inf) -> None:
        """Let go of the workers that were already idle at that time."""
        for process in [process for process, since in self._idle.items() if since <= idle_since]:
            del self._idle[process]
            if process.usable:
                self.kept_warm = max(0, self.kept_warm - 1)
                process.finish()

    def record(self, process: WorkerProcess, reply: Reply[Any]) -> None:
        """Learn from a reply whether workers can start."""
        with self.changed:
            if reply.error and failed_to_load(reply.error):
                self._start_failed(OcrError(reply.error))
            elif process.replies == 1:
                self.starts.succeeded()

    def notify(self) -> None:
        with self.changed:
            self._calls.wake()
            if self._maintenance or self.kept_warm or self._idle_timeout < math.inf:
                self._wake_maintenance()

    def _places_taken(self) -> int:
        """A dead worker keeps its place until it is handed back, by when any back-off has begun."""
        return len({*self.lent, *self._verifying, *self.live()})

    def _start_for_a_request(self, seconds_left: float) -> WorkerProcess | None:
        """A new worker takes its first request at once, unless an earlier one may have failed to start."""
        if self._places_taken() >= self._size:
            return None
        if not self.starts.verify_first:
            return self._start()
        too_late = self.starts.not_before - time.monotonic() > seconds_left
        if self.starts.failure and too_late and not self.live():
            raise OcrError(self.starts.failure.failure)
        self._wake_maintenance()
        return None

    def _start(self) -> WorkerProcess | None:
        try:
            process = WorkerProcess(self._config, self._flags, self.notify)
        except OcrError as error:
            self._start_failed(error)
            return None
        self.processes = [*(other for other in self.processes if not other.ended), process]
        self.starts.count += 1
        return process

    def _start_failed(self, error: OcrError) -> None:
        self.starts.failed(error)
        if not self.live():
            for call in self._calls.asking:
                call.abort(error)
        self.notify()

    def _wake_maintenance(self) -> None:
        if not self._maintenance:
            self._maintenance = threading.Thread(target=self._maintain, name="pipeocr-maintain", daemon=True)
            self._maintenance.start()
        self.changed.notify_all()

    def _maintain(self) -> None:
        """What no call does: start workers ahead of need or after a failure, and retire idle ones."""
        with self.changed:
            while not self.closed:
                now = time.monotonic()
                self.release(idle_since=now - self._idle_timeout)
                due = min(self._idle.values(), default=math.inf) + self._idle_timeout
                wanted = self.kept_warm
                for unproven in [process for process in self._idle if wanted and not process.verified]:
                    self._verify_in_thread(unproven)
                if self.starts.verify_first:
                    wanted = max(wanted, min(self._size, len(self.lent) + len(self._calls.asking)))
                if self._places_taken() < wanted:
                    start_at = max(self.starts.not_before, self._replace_at)
                    if now >= start_at:
                        if process := self._start():
                            self._verify_in_thread(process)
                        continue
                    due = min(due, start_at)
                self.changed.wait(min(due - now, threading.TIMEOUT_MAX))

    def _verify_in_thread(self, process: WorkerProcess) -> None:
        self._idle.pop(process, None)
        self._verifying.add(process)
        threading.Thread(target=self._verify, args=(process,), name="pipeocr-verify", daemon=True).start()

    def _verify(self, process: WorkerProcess) -> None:
        """Have a new worker prove itself on `info` before any request is risked on it."""
        info = Request(op="info", limits=self._config.effective_limits)
        try:
            reply, _ = process.exchange(Call(_START_TIMEOUT_S), info)
            self.record(process, reply)
        except OcrError as error:
            error.failure = msgspec.structs.replace(error.failure, code="worker_start_failed")
            with self.changed:
                self._start_failed(error)
        with self.changed:
            self._verifying.remove(process)
            self.take_back(process)
