"""The runner's side of the driver contract."""

import itertools
import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
# For what takes milliseconds on an idle machine. Only a failing case ever waits this long.
PATIENCE_S = 40


class Host(NamedTuple):
    """A `driver.json`."""

    folder: Path
    name: str
    command: list[str]
    build: list[str] | None = None
    needs: str | None = None

    @classmethod
    def at(cls, file: Path) -> Self:
        return cls(file.absolute().parent, **json.loads(file.read_bytes()))

    @property
    def missing(self) -> str | None:
        return self.needs if self.needs and not shutil.which(self.needs) else None

    def built(self, into: Path) -> Self:
        """This host with a command that is ready to run."""

        def filled(command: list[str]) -> list[str]:
            return [
                part.replace("{python}", sys.executable).replace("{build}", str(into)) for part in command
            ]

        if self.build:
            done = subprocess.run(filled(self.build), cwd=self.folder, capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"the {self.name} driver did not build:\n{done.stdout}{done.stderr}")
        return self._replace(command=filled(self.command), build=None)


def hosts() -> dict[str, Host]:
    found = map(Host.at, sorted(ROOT.glob("host_protocol/*/*/driver.json")))
    return {host.name: host for host in found}


class Pending(NamedTuple):
    id: int
    future: "Future[Json]"

    def answer(self, within: float = PATIENCE_S) -> Json:
        try:
            return self.future.result(within)
        except TimeoutError:
            raise AssertionError(f"the host gave no answer within {within:g} s") from None

    def result(self) -> Any:
        answer = self.answer()
        assert answer["ok"], f"expected a result, got {str(answer['error'])[:600]}"
        return answer.get("result")

    def error(self, *codes: str, within: float = PATIENCE_S) -> Json:
        answer = self.answer(within)
        error: Json = answer.get("error") or {"code": "success"}
        assert error["code"] in codes, f"expected {' or '.join(codes)}, got {str(error)[:600]}"
        return error


class Driver:
    """A running driver. Any number of threads may send it commands."""

    def __init__(self, host: Host, prefix: Sequence[str] = ()) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*prefix, *host.command], cwd=host.folder, stdin=pipe, stdout=pipe)
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Json]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, do: str, **fields: object) -> Pending:
        assert self.process.stdin
        with self._lock:
            pending = Pending(next(self._ids), Future())
            self._waiting[pending.id] = pending.future
            self.process.stdin.write(json.dumps({"id": pending.id, "do": do, **fields}).encode() + b"\n")
            self.process.stdin.flush()
        return pending

    def close(self) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                answer = json.loads(line)
                self._waiting.pop(answer["id"]).set_result(answer)
        for future in list(self._waiting.values()):
            future.set_exception(AssertionError("the driver ended without answering"))
