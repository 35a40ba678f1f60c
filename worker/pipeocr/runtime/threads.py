"""The threads of an engine, and how work is shared among them.

A task is a generator. It yields a round of jobs, which run side by side, and is sent their outcomes. Jobs should
spend their time outside Python. Tasks take turns, since NumPy and OpenCV let go of the GIL in every small call,
and two threads that hand it back and forth at each are slower than one that waits for the other.
"""

import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Task = Generator[Iterable[Callable[[], Any]], list[Any], Outcome]

# So many tasks are under way at once: the jobs of the others fill the threads while one is between rounds.
_UNDER_WAY = 4


class Threads:
    def __init__(self, count: int) -> None:
        self._others = count - 1
        self._pool = ThreadPoolExecutor(max(1, self._others), "pipeocr-read")

    def run(self, tasks: Sequence[Task[Outcome]]) -> list[Outcome]:
        """The outcomes in order, or the earliest failure. The caller works too, and no work outlives it."""
        return _Schedule(tasks, self._pool, self._others).outcomes() if tasks else []

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        def one_round() -> Task[list[Outcome]]:
            return (yield [partial(work, item) for item in items])

        return self.run([one_round()])[0]

    def close(self) -> None:
        self._pool.shutdown()


class _Schedule:
    def __init__(self, tasks: Sequence[Task[Any]], pool: ThreadPoolExecutor, others: int) -> None:
        self._tasks, self._pool, self._others = tasks, pool, others
        self._unstarted = iter(range(len(tasks)))
        self._helpers: list[Future[None]] = []
        # Work, after the task and the job that it is for. None sends the threads home.
        self._queue: SimpleQueue[tuple[int, int, Callable[[], None]] | None] = SimpleQueue()
        self._turn = threading.Lock()
        self._outcomes: dict[int, Any] = {}
        self._failures: dict[tuple[int, int], BaseException] = {}

    def outcomes(self) -> list[Any]:
        self._queue.put((0, -1, partial(self._start, _UNDER_WAY)))
        self._work()
        with self._turn:  # a task that is still in its turn may call more helpers
            self._others = 0
        wait([helper for helper in self._helpers if not helper.cancel()])
        if self._failures:
            raise self._failures[min(self._failures)]
        return [self._outcomes[index] for index in range(len(self._tasks))]

    def _work(self) -> None:
        work = None
        try:
            while not self._failures and (work := self._queue.get()):
                work[2]()
        except BaseException as failure:
            self._failures[work[:2] if work else (0, -1)] = failure
        self._queue.put(None)

    def _start(self, tasks: int) -> None:
        for _, index in zip(range(tasks), self._unstarted, strict=False):
            self._resume(index, None)

    def _resume(self, index: int, sent: Any) -> None:
        outcomes: list[Any] = []
        finished, last = count(), -1

        def finish() -> None:
            if next(finished) == last:
                self._resume(index, outcomes)

        def do(at: int, job: Callable[[], Any]) -> None:
            outcomes[at] = job()
            finish()

        with self._turn:
            try:
                jobs = self._tasks[index].send(sent)
            except StopIteration as stop:
                self._outcomes[index] = stop.value
                is_last = len(self._outcomes) == len(self._tasks)
                self._queue.put(None if is_last else (index, -1, partial(self._start, 1)))
                return
            for at, job in enumerate(jobs):  # the first jobs run while the later ones are made
                outcomes.append(None)
                self._queue.put((index, at, partial(do, at, job)))
                if len(self._helpers) < self._others:
                    self._helpers.append(self._pool.submit(self._work))
        last = len(outcomes)
        finish()
