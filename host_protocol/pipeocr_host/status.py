"""What a pool knows about its own health."""

import time

import msgspec

from pipeocr_protocol import Failure, OcrError

# After a failed start, the wait before the next one doubles from the first of these to the second.
_FIRST_BACK_OFF_S, _LONGEST_BACK_OFF_S = 0.1, 5.0


class Status(msgspec.Struct, frozen=True):
    """A pool at one moment."""

    # Live workers, busy or idle, that have verified and loaded their models.
    ready: int
    # Requests that hold a worker, and requests that have been admitted and do not.
    running: int
    waiting: int
    # Processes started so far, replacements included.
    started: int
    pids: tuple[int, ...]
    # Why the latest start failed, until one succeeds.
    failure: Failure | None


class Starts:
    """Whether workers are starting well and, if they are not, when to try again."""

    def __init__(self) -> None:
        self.count = 0
        self.failure: OcrError | None = None
        # While set, a new worker must answer `info` before a request is risked on it.
        self.verify_first = False
        self.not_before = 0.0
        self._back_off = 0.0

    def succeeded(self) -> None:
        self.failure, self.verify_first, self._back_off = None, False, 0

    def failed(self, error: OcrError) -> None:
        self.failure, self.verify_first = error, True
        self._back_off = min(2 * self._back_off or _FIRST_BACK_OFF_S, _LONGEST_BACK_OFF_S)
        self.not_before = time.monotonic() + self._back_off
