"""A pool with fresh workers: no process sees two requests, and the next is ready before it is needed."""

import time

from ..trial import SLACK_S, Trial, text_of


def _spare(trial: Trial) -> int:
    """Wait until the only live worker is one that has been asked for `info` and nothing else."""

    def found() -> int | None:
        asked = {event["pid"] for event in trial.requests("info")} - {e["pid"] for e in trial.requests()}
        alive = trial.alive()
        return alive[0] if len(alive) == 1 and alive[0] in asked else None

    return trial.until(found, "no worker was started and verified ahead, or a used one stayed")


def the_next_worker_is_started_and_verified_ahead(trial: Trial) -> None:
    pool = trial.pool(fresh=True)
    trial.send("warm", **pool).result()
    refusal = '{"id":"$ID","ok":false,"error":{"code":"invalid_image","stage":"decode","message":"m"}}'
    for step, outcome in (
        ({"do": "reply"}, "success"),
        ({"do": "reply", "json_text": refusal}, "invalid_image"),
        ({"do": "exit", "code": 3}, "worker_crashed"),
    ):
        spare, source = _spare(trial), trial.image(step)
        trial.read(pool, source).error(outcome)
        assert trial.arrival(source)["pid"] == spare
    _spare(trial)
    assert len(trial.events("started")) == 4
    assert all(event["flags"]["--warm-up"] == "page" for event in trial.events("started"))


def no_two_requests_share_a_process(trial: Trial) -> None:
    pool = trial.pool(workers=2, fresh=True)
    sources = [trial.image() for _ in range(4)]
    calls = [trial.read(pool, source) for source in sources]
    trial.send("convert", **pool, source=trial.image(), format="md").result()
    assert [call.result()["text"] for call in calls] == list(map(text_of, sources))
    pids = [event["pid"] for op in ("read", "inspect", "export") for event in trial.requests(op)]
    assert len(set(pids)) == len(pids) == 4 + 1 + 5 + 1
    trial.until(lambda: len(trial.alive()) <= 2, "it keeps more workers than it was given")


def it_recovers_from_a_spare_that_cannot_start(trial: Trial) -> None:
    pool = trial.pool(fresh=True)
    trial.send("warm", **pool).result()
    trial.plan({"do": "exit", "code": 1})
    trial.reads_well(pool)
    trial.until(lambda: len(trial.events("started")) > 1, "no worker was started ahead")
    trial.plan()
    trial.until(lambda: trial.read(pool, trial.image()).answer()["ok"], "the pool never recovered")


def closing_stops_a_spare_that_hangs(trial: Trial) -> None:
    pool = trial.pool(fresh=True)
    trial.send("warm", **pool).result()
    trial.plan({"do": "hang"})
    trial.reads_well(pool)
    trial.until(lambda: len(trial.events("started")) > 1, "no worker was started ahead")
    trial.send("close", **pool).error("success", within=SLACK_S)


def an_idle_spare_is_let_go(trial: Trial) -> None:
    pool = trial.pool(fresh=True, idle_ms=300)
    trial.reads_well(pool)
    trial.until(lambda: trial.requests("info") and not trial.alive(), "the idle worker stayed")
    time.sleep(0.6)
    assert len(trial.events("started")) == 2
