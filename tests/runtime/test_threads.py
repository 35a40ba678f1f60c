import threading
from functools import partial

import pytest

from pipeocr.runtime.threads import Threads


@pytest.fixture
def threads():
    threads = Threads(3)
    yield threads
    threads.close()


def test_outcomes_keep_their_order_though_the_work_is_shared(threads):
    everyone = threading.Barrier(3, timeout=30)
    assert threads.map(lambda item: (everyone.wait(), item * 2)[1], range(6)) == [0, 2, 4, 6, 8, 10]


def test_the_earliest_failure_is_raised_and_the_rest_is_not_started(threads):
    started = []

    def work(item):
        started.append(item)
        raise ValueError(item)

    with pytest.raises(ValueError, match=r"^0$"):
        threads.map(work, range(100))
    assert len(started) <= 3


def test_each_task_gets_its_own_rounds_back_and_few_are_under_way(threads):
    under_way, counts = set(), []

    def task(number):
        under_way.add(number)
        total = 0
        for size in range(number % 4):
            total += sum((yield (partial(int, number) for _ in range(size))))
            counts.append(len(under_way))
        under_way.remove(number)
        return total

    assert threads.run([task(it) for it in range(40)]) == [it * (0, 0, 1, 3)[it % 4] for it in range(40)]
    assert max(counts) <= 4


def test_a_job_runs_while_its_task_makes_the_next(threads):
    has_run = threading.Event()

    def jobs():
        yield has_run.set
        yield partial(bool, has_run.wait(30))

    def task():
        return (yield jobs())

    assert threads.run([task()]) == [[None, True]]


def test_a_task_that_fails_stops_the_others_and_the_threads_go_on(threads):
    def task(fails):
        while True:
            yield [int, int]
            if fails:
                raise KeyError

    with pytest.raises(KeyError):
        threads.run([task(False), task(True)])
    assert threads.map(abs, [-1, -2]) == [1, 2]
