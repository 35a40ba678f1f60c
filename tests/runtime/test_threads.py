import threading

import pytest

from pipeocr.runtime.threads import Threads, out_of_turn


def test_outcomes_keep_their_order_though_the_work_is_shared():
    both = threading.Barrier(2, timeout=30)

    def work(item):
        with out_of_turn():
            both.wait()
        return item * 2

    threads = Threads(2)
    assert threads.map(work, range(6)) == [0, 2, 4, 6, 8, 10]
    threads.close()


def test_the_earliest_failure_is_raised_and_the_rest_is_not_started():
    started = []

    def work(item):
        started.append(item)
        raise ValueError(item)

    threads = Threads(3)
    with pytest.raises(ValueError, match=r"^0$"):
        threads.map(work, range(100))
    threads.close()
    assert len(started) <= 3
