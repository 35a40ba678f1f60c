"""What is particular to Python: threads, futures, tasks, Ctrl-C, fork and the garbage collector."""

import asyncio
import concurrent.futures
import gc
import io
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import pipeocr_host
from conformance.trial import kill, text_of
from pipeocr_host import Limits, OcrError, Pool, Worker, WorkerConfig, WorkerExited

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
HANG = {"do": "hang"}


def data(source):
    return Path(source["path"]).read_bytes()


def test_threads_and_tasks_share_a_pool(trial, stand_in):
    sources = [trial.image() for _ in range(40)]

    async def mixed(pool):
        in_tasks = [pool.aread(data(source)) for source in sources[:20]]
        in_threads = [asyncio.to_thread(pool.read, data(source)) for source in sources[20:]]
        return await asyncio.gather(*in_tasks, *in_threads)

    with Pool(stand_in, workers=2) as pool:
        assert [result.text for result in asyncio.run(mixed(pool))] == list(map(text_of, sources))
        assert (pool.status().running, pool.status().waiting) == (0, 0)


def test_cancelling_a_running_future_kills_the_worker(trial, stand_in):
    source = trial.image(HANG)
    with Worker(stand_in) as worker:
        future = worker.submit(data(source))
        trial.arrival(source)
        assert future.cancel()
        assert concurrent.futures.wait([future], timeout=30).done
        assert not trial.alive()


@pytest.mark.parametrize("use", ["aread", "apages"])
def test_a_cancelled_task_ends_after_its_clean_up(trial, stand_in, use):
    source = trial.image(HANG)

    async def cancelled():
        async with Worker(stand_in) as worker:
            uses = {
                "aread": lambda: pipeocr_host.aread(data(source), config=stand_in),
                "apages": lambda: anext(worker.apages(data(source))),
            }
            task = asyncio.ensure_future(uses[use]())
            await asyncio.to_thread(trial.until, lambda: trial.events("request"), "no request")
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert not trial.alive() and not trial.litter()

    asyncio.run(cancelled())


@posix
def test_ctrl_c_leaves_nothing(trial, stand_in):
    source = trial.image(HANG)
    main = threading.get_ident()
    threading.Thread(
        target=lambda: trial.arrival(source) and signal.pthread_kill(main, signal.SIGINT)
    ).start()
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            pipeocr_host.read(data(source), config=stand_in)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert not trial.alive()


def test_status_counts_and_a_slow_queue_is_busy(trial, stand_in):
    source = trial.image({"do": "gate"}, {"do": "reply"})
    with Worker(stand_in, queue=1, queue_timeout=1) as worker:
        assert worker.status().ready == 0
        worker.warm()
        running = worker.submit(data(source))
        pid = trial.arrival(source)["pid"]
        waiting = worker.submit(b"second")
        status = worker.status()
        assert (status.ready, status.running, status.waiting, status.pids) == (1, 1, 1, (pid,))
        with pytest.raises(OcrError, match="busy: the pool"):
            worker.submit(b"third")
        assert "busy: no worker came free" in str(waiting.exception())
        trial.open_gate()
        assert running.result().text == text_of(source)


def test_a_warm_pool_replaces_a_dead_worker_unasked(trial, stand_in):
    with Worker(stand_in) as worker:
        worker.start()
        worker.warm()
        (first,) = worker.status().pids
        kill(first)
        trial.until(lambda: worker.status().started == 2 and worker.status().ready, "it was not replaced")
        worker.release_idle()
        assert not trial.alive()
        assert worker.read(b"image").page == 0


def test_warming_during_a_first_request_waits_for_it(trial, stand_in):
    with Worker(stand_in) as worker:
        future = worker.submit(b"image")
        worker.warm()
        assert future.result().page == 0


def test_a_worker_that_dies_at_its_start_is_told_from_one_that_an_image_kills(trial, stand_in):
    poison = data(trial.image({"do": "exit", "code": 9}))
    with Worker(stand_in) as worker:
        for _ in range(2):
            with pytest.raises(WorkerExited, match=r"worker_crashed.*code 9"):
                worker.read(poison)
        trial.plan({"do": "complain", "text": "no msgspec"}, {"do": "exit", "code": 1})
        for code in ("worker_crashed", "worker_start_failed"):
            with pytest.raises(WorkerExited) as caught:
                worker.read(b"image")
            assert (caught.value.code, caught.value.stderr) == (code, "no msgspec")


def test_short_deadlines_do_not_keep_a_slow_start_from_finishing(trial, stand_in):
    trial.plan({"do": "gate"})
    with Worker(stand_in) as worker:
        for _ in range(3):
            with pytest.raises(OcrError, match="deadline_exceeded"):
                worker.read(b"image", timeout=0.2)
        trial.open_gate()
        assert worker.read(b"image").page == 0
        assert worker.status().started <= 2


@posix
def test_a_program_that_dies_of_sigpipe_survives_a_dead_worker(trial):
    trial.plan({"do": "exit", "code": 1})
    program = f"""
import signal
from pipeocr_host import *
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
Worker(WorkerConfig(**{trial.config()!r})).read(bytes(1_000_000))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert "WorkerExited" in done.stderr.splitlines()[-1]


def test_a_pool_that_is_dropped_finishes_its_calls_and_stops(trial, stand_in):
    future = Worker(stand_in).submit(data(trial.image({"do": "gate"}, {"do": "reply"})))
    gc.collect()
    trial.open_gate()
    assert future.result().page == 0
    trial.until(lambda: not trial.alive(), "the worker stayed")


@posix
def test_calls_leak_no_thread_or_descriptor(trial, stand_in):
    me, threads = psutil.Process(), set(threading.enumerate())
    descriptors = me.num_fds()
    for steps in ([], [{"do": "exit", "code": 1}], [{"do": "write", "text": "garbage"}, HANG]):
        with Pool(stand_in, idle_timeout=60) as pool:
            pool.submit(io.BytesIO(data(trial.image(*steps)))).exception()
    trial.until(
        lambda: set(threading.enumerate()) <= threads and me.num_fds() <= descriptors, "something leaked"
    )


@posix
def test_a_forked_child_cannot_use_or_close_its_parents_pool(trial):
    program = f"""
import os, sys
from pipeocr_host import *
worker = Worker(WorkerConfig(**{trial.config()!r}))
worker.warm()
if not os.fork():
    try:
        worker.read(b"image")
    except OcrError as error:
        sys.exit(print(error.code))
os.wait()
print(worker.read(b"image").page, worker.status().started)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["engine_closed", "0", "1"], done.stderr


@posix
def test_a_forked_child_leaves_its_parents_document_alone(trial):
    source = trial.image({"do": "gate", "page": 1}, {"do": "reply"})
    program = f"""
import os, signal, sys, pathlib
from pipeocr_host import *
pool = Pool(WorkerConfig(**{trial.config()!r}), workers=2)
pages = pool.pages(pathlib.Path({source["path"]!r}).read_bytes())
next(pages)
for in_child in (pool.release_idle, lambda: next(pages)):
    if not os.fork():
        signal.alarm(30)
        try:
            in_child()
        except OcrError as error:
            print(error.code)
        sys.exit()
    print(os.wait()[1], flush=True)
pathlib.Path({str(trial.folder / "gate")!r}).touch()
print(*(page.page for page in pages), pool.status().started <= 2)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["0", "engine_closed", "0", "1", "2", "3", "4", "True"], done.stderr


def test_a_one_shot_timeout_may_pass_the_default(trial, stand_in):
    pipeocr_host.read(b"image", config=stand_in, timeout=600)
    assert trial.events("started")[0]["flags"]["--timeout-ms"] == "600000"
    assert trial.requests()[0]["request"]["limits"]["timeout_ms"] > 500_000


def test_a_normaliser_cannot_hide_that_it_passed_its_budget(trial):
    def careless(image, png):
        try:
            png.write(bytes(11))
        except Exception:
            return

    config = WorkerConfig(**trial.config(max_intermediate_bytes=10))
    with pytest.raises(OcrError, match="max_intermediate_bytes"):
        pipeocr_host.read(b"image", config=config, normaliser=careless)


def test_mistakes_are_named(trial, stand_in):
    with Worker(stand_in) as worker:
        with pytest.raises(TypeError, match="not int"):
            worker.read(7)
        with pytest.raises(TypeError, match="binary"):
            worker.read(io.StringIO("text"))
        with pytest.raises(TypeError, match="timeot"):
            worker.read(b"image", timeot=1)
        assert worker.status().started == 0
    with pytest.raises(ValueError, match="max_pixels"):
        WorkerConfig(limits=Limits(max_pixels=0))


def test_another_python_brings_its_own_script(tmp_path, monkeypatch):
    for name in ("python", "ocr_worker.py"):
        (tmp_path / name).touch()
    monkeypatch.setenv("PIPEOCR_PYTHON", str(tmp_path / "python"))
    assert WorkerConfig().command() == [str(tmp_path / "python"), "-B", str(tmp_path / "ocr_worker.py")]
    assert WorkerConfig(python=sys.executable).command()[0] == sys.executable
    (tmp_path / "ocr_worker.py").unlink()
    with pytest.raises(OcrError, match="worker_start_failed"):
        pipeocr_host.read(b"image")
