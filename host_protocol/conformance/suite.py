"""Runs cases against one host, several at a time."""

import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from .driver import Driver, Host
from .scenarios import Case
from .trial import Skip, Trial

# Most of a case is spent waiting, so this is more than the cores of a small machine.
JOBS = 8
MUTATIONS = 150


class Verdict(NamedTuple):
    case: str
    outcome: Literal["passed", "failed", "skipped"]
    seconds: float
    reason: str = ""


def run(host: Host, cases: Mapping[str, Case], jobs: int = JOBS) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory(prefix="conformance-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        (folder / "build").mkdir()
        host = host.built(folder / "build")
        driver = Driver(host)
        try:
            with ThreadPoolExecutor(jobs) as threads:
                yield from threads.map(
                    lambda number, name: _try(name, cases[name], Trial(host, driver, folder / str(number))),
                    range(len(cases)),
                    cases,
                )
        finally:
            driver.close()


def _try(name: str, case: Case, trial: Trial) -> Verdict:
    started = time.monotonic()
    try:
        case(trial)
        trial.check_nothing_is_left()
    except Skip as reason:
        return Verdict(name, "skipped", 0, str(reason))
    except Exception:
        return Verdict(name, "failed", time.monotonic() - started, traceback.format_exc(limit=-3))
    finally:
        trial.tidy()
    return Verdict(name, "passed", time.monotonic() - started)
