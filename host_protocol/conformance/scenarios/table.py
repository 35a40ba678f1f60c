"""Runs the rows of `cases.toml`."""

import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..driver import Json
from ..trial import SLACK_S, Trial, text_of


def cases() -> dict[str, Callable[[Trial], None]]:
    rows = tomllib.loads((Path(__file__).parents[1] / "cases.toml").read_text("utf-8"))
    modes = ("one_shot", "pool")
    return {f"{mode}.{name}": partial(_run, row, mode) for name, row in rows.items() for mode in modes}


def _run(row: Json, mode: str, trial: Trial) -> None:
    trial.plan(*row.get("start", ()))
    where = trial.pool() if mode == "pool" else trial.one_shot()
    steps = [{"do": "reply", "edit": row["edit"]}] if "edit" in row else row.get("steps", ())
    source = trial.image(*steps, size=row.get("size", 0))
    expected = [row["expect"]] if isinstance(row["expect"], str) else row["expect"]
    # So long that a host which waits for it, when it should have seen the fault, fails the case.
    limits = {"timeout_ms": 30_000} | row.get("limits", {})

    call = trial.read(where, source, limits=limits)
    call.error(*expected, within=limits["timeout_ms"] / 1000 + SLACK_S)
    if call.answer()["ok"]:
        assert call.result()["text"] == text_of(source), "the image did not arrive whole"
    if mode == "pool" and "start" not in row:
        trial.reads_well(where)
