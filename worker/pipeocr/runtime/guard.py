"""What every stage of one request answers to: its limits, its deadline and its cancellation."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pipeocr_protocol import DEFAULT_LIMITS, Limits, OcrError, Stage


class Guard:
    def __init__(self, limits: Limits = DEFAULT_LIMITS, cancel: threading.Event | None = None) -> None:
        self.limits = limits
        self.timings_ms: dict[str, float] = {}
        self._cancel = cancel
        self._started = time.monotonic()
        self._held_bytes = 0

    def checkpoint(self, stage: Stage) -> None:
        """Stop here if the caller has cancelled or, failing that, if time is up."""
        if self._cancel is not None and self._cancel.is_set():
            raise OcrError.of("cancelled", stage, "the request was cancelled")
        timeout_ms = self.limits.timeout_ms
        if timeout_ms is not None and (time.monotonic() - self._started) * 1000 > timeout_ms:
            raise OcrError.of("deadline_exceeded", stage, f"the request took more than {timeout_ms:,} ms")

    def afford(self, size: int, stage: Stage) -> None:
        """Call before allocating `size` bytes for a moment, beside what the request already holds."""
        self.limits.check("max_temporary_bytes", self._held_bytes + size, stage, "the request needs {} bytes")

    def hold(self, size: int, stage: Stage) -> None:
        """Call before allocating `size` bytes that live until the request ends."""
        self.afford(size, stage)
        self._held_bytes += size

    @contextmanager
    def stage(self, stage: Stage) -> Iterator[None]:
        """Check in, time the stage, and give any stray exception a stable code and a safe message."""
        self.checkpoint(stage)
        started = time.perf_counter()
        try:
            yield
        except OcrError:
            raise
        except MemoryError:
            raise OcrError.of("resource_limit_exceeded", stage, "the process ran out of memory") from None
        except Exception as error:
            raise OcrError.of("internal_error", stage, f"unexpected {type(error).__name__}") from None
        elapsed_ms = (time.perf_counter() - started) * 1000
        self.timings_ms[stage] = round(self.timings_ms.get(stage, 0) + elapsed_ms, 3)
