"""One call's deadline and cancellation, and the three ways to wait for it: here, by future, by await."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from pipeocr_protocol import OcrError

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

# Windows delivers Ctrl-C only between waits.
_LONGEST_WAIT_S = 0.5


class Call:
    """Every wait goes through `wait_for`, so none can outlast the deadline or miss a cancellation."""

    def __init__(self, timeout: float = math.inf) -> None:
        self._timeout = timeout
        self._started = time.monotonic()
        self._woken = threading.Event()
        self._abort: OcrError | None = None
        self._part: Call | None = None

    @property
    def seconds_left(self) -> float:
        return self._timeout - self.seconds_spent

    @property
    def seconds_spent(self) -> float:
        return time.monotonic() - self._started

    def wake(self) -> None:
        """Have the call look again at what it is waiting for."""
        self._woken.set()

    def abort(self, error: OcrError) -> None:
        self._abort = self._abort or error
        self.wake()
        if self._part:
            self._part.abort(error)

    def cancel(self) -> None:
        self.abort(OcrError.of("cancelled", "host", "the request was cancelled"))

    def include(self, part: "Call") -> "Call":
        """Have `part`, a step with a deadline of its own, aborted along with this call."""
        self._part = part
        self.checkpoint()
        return part

    def checkpoint(self, grace: float = 0) -> None:
        if self._abort:
            raise self._abort
        if self.seconds_left + grace <= 0:
            message = f"the request took more than {round(self._timeout * 1000):,} ms"
            raise OcrError.of("deadline_exceeded", "host", message)

    def wait_for(self, poll: Callable[[], T | None], grace: float = 0, look_at: float = math.inf) -> T:
        """Call `poll` now, after each `wake` and at `look_at` seconds, until it returns something."""
        while True:
            self._woken.clear()
            self.checkpoint(grace)
            if (value := poll()) is not None:
                return value
            self._woken.wait(min(self.seconds_left + grace, look_at - self.seconds_spent, _LONGEST_WAIT_S))

    def run_abandonably(self, work: Callable[[], T]) -> T:
        """Run the caller's own code, which may block for ever, in a thread that can be abandoned."""
        future = in_thread(Call(), work)
        future.add_done_callback(lambda _: self.wake())
        self.wait_for(lambda: future.done() or None)
        return future.result()


def in_thread(call: Call, work: Callable[[], T]) -> "Future[T]":
    """A future for `work`. Unlike an executor's, it can be cancelled while it runs, which cancels `call`."""
    from concurrent.futures import Future

    future: Future[T] = Future()
    future.add_done_callback(lambda done: call.cancel() if done.cancelled() else None)

    def run() -> None:
        # The future stays pending until the end, because a running one refuses to be cancelled.
        try:
            value = work()
        except BaseException as error:
            if future.set_running_or_notify_cancel():
                future.set_exception(error)
        else:
            if future.set_running_or_notify_cancel():
                future.set_result(value)

    threading.Thread(target=run, name="pipeocr-call", daemon=True).start()
    return future


async def awaited(call: Call, work: Callable[[], T]) -> T:
    """Await `work`. A cancelled task ends once its worker is dead and its files are gone."""
    import asyncio

    outcome = asyncio.wrap_future(in_thread(call, work))
    # Marks the error as seen even if the task is cancelled twice and never comes back for it.
    outcome.add_done_callback(lambda done: done.exception())
    try:
        await asyncio.wait([outcome])
    except asyncio.CancelledError:
        call.cancel()
        await asyncio.wait([outcome])
        if isinstance(failures := outcome.exception(), ExceptionGroup):
            raise failures from None
        raise
    return outcome.result()


@contextmanager
def cleaning_up(clean_up: Callable[[], object]) -> Iterator[None]:
    """Like `finally`, except that when the work and the clean-up both fail, both are reported."""
    try:
        yield
    except GeneratorExit:
        clean_up()
        raise
    except BaseException as failure:
        try:
            clean_up()
        except Exception as second:
            raise combined(failure, second) from None
        raise
    clean_up()


def combined(failure: BaseException | None, clean_up: Exception) -> BaseException:
    if failure is None:
        return clean_up
    return BaseExceptionGroup("the call failed, and so did its clean-up", [failure, clean_up])
