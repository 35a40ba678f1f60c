"""A stand-in worker that misbehaves to order.

`--models` names a case's folder. There, `plan.json` says how to start, and the stand-in leaves a log. The
first line of each image is JSON too: it names the behaviour for that request, and gives its arguments.
"""

import json
import os
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

Json = dict[str, Any]

# Nothing here outlives a run that went wrong by more than this.
LIFE_S = 150
FLAGS = dict(zip(sys.argv[1::2], sys.argv[2::2], strict=False))
CASE = Path(FLAGS["--models"])
PLAN: Json = json.loads((CASE / "plan.json").read_bytes())
# Held open and locked for life, which is how the runner knows that this process is alive.
LOG = (CASE / "logs" / f"{os.getpid()}.jsonl").open("a", encoding="utf-8")

BEHAVIOURS: dict[str, Callable[..., None]] = {}


def behaviour(function: Callable[..., None]) -> Callable[..., None]:
    BEHAVIOURS[function.__name__] = function
    return function


def main() -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(LOG, fcntl.LOCK_EX)
    if "--grandchild" in FLAGS:
        log("grandchild")
        hang()
    log("started", flags=FLAGS, no_bytecode=sys.flags.dont_write_bytecode)
    act(PLAN.get("start", []), {})
    while header := sys.stdin.buffer.read(25):
        request = json.loads(sys.stdin.buffer.read(int(header[5:14])))
        act(receive_image(request, sys.stdin.buffer.read(int(header[15:24]))), request)
    log("finished")


def receive_image(request: Json, payload: bytes) -> list[Json]:
    """Log the request with what can be seen of its image, and return the steps that the image asks for."""
    path = request.get("image", {}).get("path")
    data = Path(path).read_bytes() if path else payload
    folder_mode = Path(path).parent.stat().st_mode & 0o777 if path else None
    log("request", request=request, payload=len(payload), crc=zlib.crc32(data), folder_mode=folder_mode)
    request["crc"] = zlib.crc32(data)
    steps: list[Json] = json.loads(data.partition(b"\n")[0]) if data.startswith(b"[") else []
    return steps or [{"do": "reply"}]


def act(steps: list[Json], request: Json) -> None:
    for step in steps:
        BEHAVIOURS[step["do"]](request, **{name: value for name, value in step.items() if name != "do"})


def log(event: str, **details: object) -> None:
    print(
        json.dumps({"event": event, "pid": os.getpid(), "at": time.time(), **details}), file=LOG, flush=True
    )


def send(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def good_reply(request: Json) -> str:
    """The plan's result for this operation. A page's text is the checksum of the image that arrived."""
    text = json.dumps({"id": "$ID", "ok": True, "result": PLAN["results"][request.get("op", "read")]})
    page = request.get("image", {}).get("page") or 0
    return text.replace('"$PAGE"', str(page)).replace("$CRC", str(request.get("crc")))


@behaviour
def reply(
    request: Json,
    json_text: str | None = None,
    edit: tuple[str, str] | None = None,
    payload: int = 0,
    cut: int | None = None,
    drip: bool = False,
) -> None:
    """One frame: a good reply or `json_text` (a character for each byte), after `edit`, up to byte `cut`."""
    text = good_reply(request) if json_text is None else json_text
    if edit:
        assert edit[0] in text
        text = text.replace(*edit)
    body = text.replace('"$ID"', json.dumps(request.get("id"))).encode("latin-1")
    file = bytes(range(256)) * 4096 if request.get("op") == "export" else bytes(payload)
    frame = (b"OCR1 %09d %09d\n" % (len(body), len(file)) + body + file)[:cut]
    for part in (frame[at : at + 1] for at in range(len(frame))) if drip else [frame]:
        send(part)


@behaviour
def write(request: Json, text: str) -> None:
    send(text.encode("latin-1"))


@behaviour
def hang(request: Json | None = None) -> NoReturn:
    time.sleep(LIFE_S)
    os._exit(1)


@behaviour
def exit(request: Json, code: int, page: int | None = None) -> None:
    if page is None or page == request["image"].get("page"):
        os._exit(code)


@behaviour
def await_request(request: Json) -> None:
    sys.stdin.buffer.read(25)


@behaviour
def gate(request: Json, name: str = "gate", page: int | None = None) -> None:
    """Wait until the runner makes this file."""
    if page is not None and page != request["image"].get("page"):
        return
    give_up = time.monotonic() + LIFE_S
    while not (CASE / name).exists() and time.monotonic() < give_up:
        time.sleep(0.02)


@behaviour
def flood(request: Json, descriptor: int, text: str = "x", megabytes: int | None = None) -> None:
    """Without `megabytes`, for ever. The pauses keep a slow machine usable by the other cases."""
    chunk = text.encode() * ((1 << 20) // len(text.encode()))
    with open(descriptor, "wb", closefd=False) as stream:
        for _ in range(megabytes or LIFE_S * 50):
            stream.write(chunk)
            time.sleep(0 if megabytes else 0.02)


@behaviour
def complain(request: Json, text: str) -> None:
    os.write(2, text.encode("latin-1"))


@behaviour
def close(request: Json, descriptor: int) -> None:
    os.close(descriptor)


@behaviour
def ignore_signals(request: Json) -> None:
    import signal

    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)


@behaviour
def grandchild(request: Json, escape: bool = False) -> None:
    """Start a process that holds all three pipes. With `escape`, it leaves the process group."""
    import subprocess

    command = [sys.executable, "-B", __file__, "--models", str(CASE), "--grandchild", "yes"]
    subprocess.Popen(command, stdin=0, stdout=1, stderr=2, start_new_session=escape)
    while not any(b'"grandchild", "pid"' in log.read_bytes() for log in (CASE / "logs").iterdir()):
        time.sleep(0.02)


@behaviour
def run(request: Json, command: list[str]) -> None:
    import subprocess

    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, check=True)


@behaviour
def real(request: Json, script: str) -> None:
    """Become the real worker, with the same arguments but for the model folder."""
    import runpy

    del FLAGS["--models"]
    sys.argv = [script, *(part for pair in FLAGS.items() for part in pair)]
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
