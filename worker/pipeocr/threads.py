"""The threads on which an engine reads its lines."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Threads:
    def __init__(self, count: int) -> None:
        self._others = count - 1
        self._pool = ThreadPoolExecutor(max(1, self._others), "pipeocr-read")

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """The outcomes in order, or the earliest failure. The caller works too, and no work outlives it."""
        waiting = iter(range(len(items)))
        outcomes: dict[int, Outcome] = {}
        failures: dict[int, BaseException] = {}
        turn = threading.Lock()

        def drain() -> None:
            while not failures:
                with turn:
                    index = next(waiting, None)
                if index is None:
                    return
                try:
                    outcomes[index] = work(items[index])
                except BaseException as failure:
                    failures[index] = failure

        helpers = [self._pool.submit(drain) for _ in range(min(self._others, len(items) - 1))]
        drain()
        wait(helpers)
        if failures:
            raise failures[min(failures)]
        return [outcomes[index] for index in range(len(items))]

    def close(self) -> None:
        self._pool.shutdown()
