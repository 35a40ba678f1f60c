"""The threads on which an engine reads its lines.

They take turns at everything but the model. NumPy and OpenCV let go of the GIL in every small call, and
two threads that hand it back and forth at each are slower than one that waits for the other.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_turn: ContextVar[threading.Semaphore | None] = ContextVar("turn", default=None)


class Threads:
    def __init__(self, count: int) -> None:
        self._others = count - 1
        self._pool = ThreadPoolExecutor(max(1, self._others), "pipeocr-read")

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """The outcomes in order, or the earliest failure. The caller works too, and no work outlives it."""
        waiting = iter(range(len(items)))
        outcomes: dict[int, Outcome] = {}
        failures: dict[int, BaseException] = {}
        turn = threading.Semaphore()  # a lock would raise if Ctrl-C broke off the wait for it

        def drain() -> None:
            with turn:
                _turn.set(turn)
                while not failures and (index := next(waiting, None)) is not None:
                    try:
                        outcomes[index] = work(items[index])
                    except BaseException as failure:
                        failures[index] = failure
                _turn.set(None)

        helpers = [self._pool.submit(drain) for _ in range(min(self._others, len(items) - 1))]
        drain()
        wait(helpers)
        if failures:
            raise failures[min(failures)]
        return [outcomes[index] for index in range(len(items))]

    def close(self) -> None:
        self._pool.shutdown()


@contextmanager
def out_of_turn() -> Iterator[None]:
    """Let another thread work meanwhile."""
    turn = _turn.get()
    if turn:
        turn.release()
    try:
        yield
    finally:
        if turn:
            turn.acquire()
