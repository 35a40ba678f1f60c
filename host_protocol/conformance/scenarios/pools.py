"""What a pool promises."""

import os
import time
from itertools import pairwise

from ..driver import Json, Pending
from ..trial import SLACK_S, Trial, kill, text_of


def _occupy(trial: Trial, pool: Json) -> tuple[Pending, int]:
    """A call that holds a worker until the gate opens, and that worker's process id."""
    source = trial.image({"do": "gate"}, {"do": "reply"})
    return trial.read(pool, source), trial.arrival(source)["pid"]


def many_calls_each_get_their_own_reply(trial: Trial) -> None:
    pool = trial.pool(workers=2, queue=60)
    sources = [trial.image(size=2000 * n) for n in range(60)]
    calls = [trial.read(pool, source) for source in sources]
    assert [call.result()["text"] for call in calls] == list(map(text_of, sources))
    assert len(trial.events("started")) <= 2


def a_full_queue_refuses(trial: Trial) -> None:
    pool = trial.pool(queue=2)
    running, _ = _occupy(trial, pool)
    calls = [trial.read(pool, trial.image()) for _ in range(3)]
    (refused,) = trial.until(lambda: [call for call in calls if call.future.done()], "nothing was refused")
    refused.error("busy")
    trial.open_gate()
    for call in {running, *calls} - {refused}:
        call.result()
    trial.reads_well(pool)


def the_queue_is_served_in_order(trial: Trial) -> None:
    pool = trial.pool()
    _occupy(trial, pool)
    sources, calls = [trial.image() for _ in range(4)], []
    for source in sources:
        calls.append(trial.read(pool, source))
        time.sleep(0.3)
    trial.open_gate()
    for call in calls:
        call.result()
    assert [str(event["crc"]) for event in trial.requests()[1:]] == list(map(text_of, sources))


def the_deadline_counts_time_in_the_queue(trial: Trial) -> None:
    pool = trial.pool()
    running, _ = _occupy(trial, pool)
    patient_source = trial.image()
    patient = trial.read(pool, patient_source, limits={"timeout_ms": 60_000})
    trial.read(pool, trial.image(), limits={"timeout_ms": 1000}).error("deadline_exceeded", within=SLACK_S)
    trial.open_gate()
    running.result()
    patient.result()
    assert trial.arrival(patient_source)["request"]["limits"]["timeout_ms"] <= 59_500
    assert len(trial.requests()) == 2, "the request that had expired was sent"
    assert len(trial.events("started")) == 1, "a deadline in the queue cost a worker"


def cancelling_a_waiting_call_frees_its_place(trial: Trial) -> None:
    pool = trial.pool(queue=1)
    running, _ = _occupy(trial, pool)
    waiting = trial.read(pool, trial.image())
    trial.send("cancel", call=waiting.id)
    waiting.error("cancelled")
    following = trial.read(pool, trial.image())
    trial.open_gate()
    running.result()
    following.result()
    assert len(trial.requests()) == 2


def cancelling_a_running_call_kills_its_worker(trial: Trial) -> None:
    pool = trial.pool()
    running, pid = _occupy(trial, pool)
    waiting = trial.read(pool, trial.image())
    trial.send("cancel", call=running.id)
    running.error("cancelled")
    waiting.result()
    trial.until(lambda: pid not in trial.alive(), "the work went on", SLACK_S)


def a_killed_worker_fails_only_its_own_request(trial: Trial) -> None:
    pool = trial.pool()
    running, pid = _occupy(trial, pool)
    waiting = [trial.read(pool, trial.image()) for _ in range(3)]
    kill(pid)
    running.error("worker_crashed")
    for call in waiting:
        call.result()


def a_worker_killed_while_idle_costs_no_request(trial: Trial) -> None:
    pool = trial.pool()
    trial.reads_well(pool)
    (pid,) = trial.alive()
    kill(pid)
    trial.until(lambda: pid not in trial.alive(), "it would not die")
    time.sleep(1)  # for the host to hear of it
    trial.reads_well(pool)


def a_second_reply_reaches_nobody(trial: Trial) -> None:
    pool = trial.pool()
    trial.read(pool, trial.image({"do": "reply"}, {"do": "reply"})).error("success", "protocol_violation")
    source = trial.image()
    following = trial.read(pool, source)
    if following.error("success", "protocol_violation", "worker_crashed")["code"] == "success":
        assert following.result()["text"] == text_of(source)
    trial.reads_well(pool)


def failed_starts_back_off_and_then_recover(trial: Trial) -> None:
    failure = '{"ok":false,"error":{"code":"model_not_found","stage":"load","message":"fetch it"}}'
    trial.plan({"do": "await_request"}, {"do": "reply", "json_text": failure}, {"do": "exit", "code": 1})
    pool = trial.pool()
    assert "fetch it" in trial.send("warm", **pool).error("model_not_found")["message"]
    while len(starts := trial.events("started")) < 5:
        trial.read(pool, trial.image()).error("model_not_found")
        time.sleep(0.01)
    gaps = [later["at"] - earlier["at"] for earlier, later in pairwise(starts)]
    assert gaps[-1] > 0.3, f"starts came {gaps} s apart"
    trial.plan()
    trial.until(lambda: trial.read(pool, trial.image()).answer()["ok"], "the pool never recovered")


def idle_workers_are_let_go(trial: Trial) -> None:
    pool = trial.pool(idle_ms=200)
    trial.reads_well(pool)
    trial.until(lambda: not trial.alive(), "the idle worker stayed")
    running, _ = _occupy(trial, pool)
    time.sleep(0.6)  # a busy worker is not idle
    trial.open_gate()
    running.result()


def workers_times_threads_fit_the_cores(trial: Trial) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for name, settings in enumerate([{}, {"threads": cores}]):
        pool = {"pool": f"{trial.folder}{name}"}
        opening = trial.send("open", **pool, config=trial.config(**settings), workers=min(2, cores), queue=0)
        # A host may lower what is asked for, or refuse it.
        if settings and opening.error("success", "bad_argument")["code"] != "success":
            continue
        opening.result()
        trial.send("warm", **pool).result()
        live = [event for event in trial.events("started") if event["pid"] in trial.alive()]
        trial.send("close", **pool).result()
        assert 1 <= sum(int(event["flags"]["--threads"]) for event in live) <= cores


def closing_is_bounded_and_can_be_repeated(trial: Trial) -> None:
    pool = trial.pool()
    source = trial.image({"do": "ignore_signals"}, {"do": "hang"})
    running = trial.read(pool, source)
    trial.arrival(source)
    others = [trial.read(pool, trial.image()), trial.send("pages", **pool, source=trial.image(kind="stream"))]
    for closing in [trial.send("close", **pool) for _ in range(2)]:
        closing.error("success", within=2 * SLACK_S)
    for call in (running, *others):
        call.error("engine_closed", "cancelled")
    trial.send("close", **pool).result()
    trial.read(pool, trial.image()).error("engine_closed")
