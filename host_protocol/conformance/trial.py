"""One case's folder, its stand-ins and its pools, and the checks that follow every case."""

import itertools
import json
import os
import signal
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from .driver import PATIENCE_S, ROOT, Driver, Host, Json, Pending

T = TypeVar("T")

REAL_WORKER = ROOT / "worker" / "ocr_worker.py"
# The results that a well-behaved stand-in gives, by operation.
RESULTS: Json = json.loads(Path(__file__).with_name("results.json").read_bytes())
# A host may answer this long after a deadline. It is generous because test machines are often overloaded.
SLACK_S = 10
# A neighbour that looks like a host's own folder, for one that deletes by pattern.
_NEIGHBOURS = ("keep me.txt", "pipeocr-0123456789abcdef01234567/image")


class Skip(Exception):
    """The case cannot run on this machine."""


class Trial:
    def __init__(self, host: Host, driver: Driver, folder: Path) -> None:
        self.host, self.driver = host, driver
        self.folder = folder / "图像 and spaces"
        self.temporary = self.folder / "临时 files"
        (self.folder / "logs").mkdir(parents=True)
        for name in _NEIGHBOURS:
            (self.temporary / name).parent.mkdir(parents=True, exist_ok=True)
            (self.temporary / name).write_text(name)
        self._before = set(self.temporary.rglob("*"))
        self._names = itertools.count()
        self._pools: list[str] = []
        self._own_driver = False
        self.plan()

    def plan(self, *start: Json, **results: object) -> None:
        """What stand-ins do when they start from now on, and their results if not the usual ones."""
        # Waits for readers, because Windows cannot replace a file that is open.
        draft = self.folder / "plan.draft"
        draft.write_text(json.dumps({"start": start, "results": RESULTS | results}))

        def replaced() -> Path | None:
            with suppress(PermissionError):
                return draft.replace(self.folder / "plan.json")
            return None

        self.until(replaced, "the plan could not be written")

    def use_real_worker(self, *before: Json) -> None:
        self.plan(*before, {"do": "real", "script": str(REAL_WORKER)})

    def use_own_driver(self, prefix: Sequence[str] = ()) -> None:
        self.driver, self._own_driver = Driver(self.host, prefix), True

    def config(self, **settings: object) -> Json:
        return {
            "python": sys.executable,
            "script": str(Path(__file__).with_name("stand_in.py")),
            "models": str(self.folder),
            "temporary_parent": str(self.temporary),
            **settings,
        }

    def file(self, data: bytes, kind: str = "bytes", **details: object) -> Json:
        path = self.folder / f"扫描 {next(self._names)}.png"
        path.write_bytes(data)
        return {"kind": kind, "path": str(path), **details}

    def image(self, *steps: Json, kind: str = "bytes", size: int = 0) -> Json:
        """A source that tells a stand-in what to do. No two are alike, and each has every byte value."""
        data = b"%s\n%d\r\n%s" % (json.dumps(steps).encode(), next(self._names), bytes(range(256)))
        return self.file(data.ljust(size, b"\x1a"), kind)

    def pool(self, workers: int = 1, queue: int = 8, config: Json | None = None, **settings: object) -> Json:
        """Open a pool. What it returns, like `one_shot`, is the part of a command that says where it goes."""
        name = f"{self.folder.parent.name}-{next(self._names)}"
        config = self.config(**config or {})
        self.send("open", pool=name, config=config, workers=workers, queue=queue, **settings).result()
        self._pools.append(name)
        return {"pool": name}

    def one_shot(self, config: Json | None = None) -> Json:
        return {"config": self.config(**config or {})}

    def send(self, do: str, **fields: object) -> Pending:
        return self.driver.send(do, **fields)

    def read(self, where: Json, source: Json, **fields: object) -> Pending:
        return self.send("read", **where, source=source, **fields)

    def reads_well(self, where: Json) -> None:
        source = self.image()
        assert self.read(where, source).result()["text"] == text_of(source), "it got another's reply"

    def open_gate(self, name: str = "gate") -> None:
        (self.folder / name).touch()

    def events(self, kind: str) -> list[Json]:
        lines = (
            line for log in (self.folder / "logs").iterdir() for line in log.read_bytes().split(b"\n")[:-1]
        )
        return sorted(
            (e for e in map(json.loads, lines) if e["event"] == kind), key=lambda event: event["at"]
        )

    def requests(self, op: str = "read") -> list[Json]:
        return [event for event in self.events("request") if event["request"].get("op", "read") == op]

    def arrival(self, source: Json) -> Json:
        """Wait until a stand-in has this image, and return its log entry."""
        crc = int(text_of(source))
        return self.until(
            lambda: [e for e in self.requests() if e["crc"] == crc], "the request never arrived"
        )[0]

    def until(self, poll: Callable[[], T | None], otherwise: str, within: float = PATIENCE_S) -> T:
        give_up = time.monotonic() + within
        while not (value := poll()):
            assert time.monotonic() < give_up, otherwise
            time.sleep(0.03)
        return value

    def alive(self) -> list[int]:
        return [int(log.stem) for log in (self.folder / "logs").iterdir() if _in_use(log)]

    def litter(self) -> set[Path]:
        with suppress(FileNotFoundError):  # deleted while it was being listed
            return set(self.temporary.rglob("*")) - self._before
        return {self.temporary}

    def check_nothing_is_left(self) -> None:
        for name in self._pools:
            if self.driver.process.poll() is None:
                self.send("close", pool=name).result()
        self.until(lambda: not self.alive(), "a process was left", SLACK_S)
        assert not self.litter(), f"files were left: {sorted(path.name for path in self.litter())}"
        assert all((self.temporary / name).read_text() == name for name in _NEIGHBOURS)

    def tidy(self) -> None:
        for pid in self.alive():
            kill(pid)
        if self._own_driver:
            self.driver.close()


def text_of(source: Json) -> str:
    """The text that a stand-in reads in this image."""
    return str(zlib.crc32(Path(source["path"]).read_bytes()[source.get("skip", 0) :]))


def kill(pid: int) -> None:
    with suppress(OSError):
        os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def contains(got: Any, expected: Any, at: str = "") -> None:
    """Assert that every field of `expected` is in `got`."""
    if isinstance(expected, dict) and isinstance(got, dict):
        for name, value in expected.items():
            contains(got.get(name), value, f"{at}.{name}")
    elif isinstance(expected, list) and isinstance(got, list) and len(got) == len(expected):
        for index, value in enumerate(expected):
            contains(got[index], value, f"{at}[{index}]")
    else:
        assert got == expected, f"{at} should be {expected!r}, and is {got!r}"


def _in_use(log: Path) -> bool:
    """Whether the log's writer lives. Unlike a process id, this is not fooled by zombies or by reuse."""
    try:
        if sys.platform == "win32":
            log.rename(log)
        else:
            import fcntl

            with log.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (PermissionError, BlockingIOError):
        return True
    return False
