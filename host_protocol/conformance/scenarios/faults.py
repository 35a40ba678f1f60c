"""When the worker, the disk or the host itself gives way."""

import random
import shutil
import struct
import subprocess
import time
import zlib

from ..driver import Json
from ..trial import SLACK_S, Skip, Trial, kill


def a_missing_python_or_script_is_named(trial: Trial) -> None:
    absent = str(trial.folder / "absent")
    for config in ({"python": absent}, {"script": absent}):
        trial.read(trial.one_shot(config), trial.image()).error("worker_start_failed", "bad_argument")


def bad_configuration_is_refused_before_any_work(trial: Trial) -> None:
    for config in ({"threads": 0}, {"max_intermediate_bytes": -1}):
        trial.read(trial.one_shot(config), trial.image()).error("bad_argument")
    trial.send("open", pool=str(trial.folder), config=trial.config(), workers=0, queue=1).error(
        "bad_argument"
    )


def stderr_is_capped_and_kept_out_of_the_message(trial: Trial) -> None:
    steps = ({"do": "flood", "descriptor": 2, "text": "secret ", "megabytes": 2}, {"do": "exit", "code": 3})
    for config, cap in (({}, 262_144), ({"max_stderr_characters": 1000}, 1000)):
        error = trial.read(trial.one_shot(config), trial.image(*steps)).error("worker_crashed")
        assert "secret" in error["stderr"] and len(error["stderr"]) <= cap
        assert "secret" not in error["message"]


def cancelling_a_one_shot_call_kills_the_tree(trial: Trial) -> None:
    call = trial.read(
        trial.one_shot(), trial.image({"do": "ignore_signals"}, {"do": "grandchild"}, {"do": "hang"})
    )
    trial.until(lambda: trial.events("grandchild"), "the request never arrived")
    trial.send("cancel", call=call.id)
    call.error("cancelled", within=SLACK_S)


def a_killed_one_shot_worker_is_a_crash(trial: Trial) -> None:
    source = trial.image({"do": "hang"})
    call = trial.read(trial.one_shot(), source)
    kill(trial.arrival(source)["pid"])
    call.error("worker_crashed")


def an_escaped_grandchild_cannot_hold_the_call(trial: Trial) -> None:
    """One that leaves its group may be beyond the host's reach. Its hold on the pipes must not matter."""
    source = trial.image({"do": "grandchild", "escape": True}, {"do": "exit", "code": 3})
    trial.read(trial.one_shot(), source).error("worker_crashed")
    for event in trial.events("grandchild"):
        if event["pid"] in trial.alive():
            kill(event["pid"])


def a_missing_temporary_folder_is_an_error(trial: Trial) -> None:
    _cannot_spool(trial, {"temporary_parent": trial.file(b"not a folder")["path"]}, "bad_argument")


def a_full_temporary_folder_is_an_error(trial: Trial) -> None:
    config = _mount(trial, "size=256k")
    _cannot_spool(trial, config)
    # There is room for this only if the failures left nothing behind.
    trial.read(trial.one_shot(config), trial.image(size=240_000)).result()


def a_read_only_temporary_folder_stops_only_spooling(trial: Trial) -> None:
    config = _mount(trial, "ro")
    _cannot_spool(trial, config)
    trial.read(trial.one_shot(config), trial.image(kind="path")).result()
    trial.reads_well(trial.pool(config=config))


def a_failed_clean_up_is_reported(trial: Trial) -> None:
    config = _mount(trial, "size=256k")
    freeze = {"do": "run", "command": ["mount", "-o", "remount,bind,ro", config["temporary_parent"]]}
    trial.read(trial.one_shot(config), trial.image(freeze, {"do": "reply"})).error("io_error", "unavailable")


def a_failed_call_and_a_failed_clean_up_are_both_reported(trial: Trial) -> None:
    config = _mount(trial, "size=256k")
    freeze = {"do": "run", "command": ["mount", "-o", "remount,bind,ro", config["temporary_parent"]]}
    error = trial.read(trial.one_shot(config), trial.image(freeze, {"do": "exit", "code": 3})).error(
        "unexpected"
    )
    work, clean_up = (inner["code"] for inner in error["errors"])
    assert work == "worker_crashed" and clean_up in ("io_error", "unavailable"), error


def _cannot_spool(trial: Trial, config: Json, *also: str) -> None:
    where, codes = trial.one_shot(config), ("unavailable", "io_error", *also)
    for kind in ("bytes", "stream"):
        trial.read(where, trial.image(kind=kind, size=1_000_000)).error(*codes)
    trial.read(where, trial.image(size=1_000_000), normaliser="reverse").error(*codes)
    assert not trial.requests(), "part of an image was sent as if it were whole"


def _mount(trial: Trial, options: str) -> Json:
    """Give the case a driver that sees a small file system of its own, which no other process does."""
    disk = trial.folder / "disk"
    disk.mkdir()
    script = f'mount -t tmpfs -o {options} none "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(disk)]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        raise Skip("it needs Linux's user namespaces")
    trial.use_own_driver(prefix)
    return {"temporary_parent": str(disk)}


def the_host_is_killed_while_its_worker_starts(trial: Trial) -> None:
    trial.use_own_driver()
    trial.use_real_worker({"do": "gate"})
    trial.read(trial.one_shot(), trial.file(_slow_page()))
    trial.until(lambda: trial.events("started") and trial.litter(), "the worker never started")
    _kill_the_host(trial)


def the_host_is_killed_during_a_request(trial: Trial) -> None:
    trial.use_own_driver()
    trial.use_real_worker()
    pool = trial.pool()
    trial.send("warm", **pool).result()
    call = trial.send("pages", **pool, source=trial.file(_slow_page(), "stream"))
    trial.until(trial.litter, "nothing was spooled")
    time.sleep(0.3)
    assert not call.future.done(), f"the page was meant to take seconds: {str(call.answer())[:300]}"
    _kill_the_host(trial)


def the_host_exits_without_closing_its_pool(trial: Trial) -> None:
    trial.use_own_driver()
    trial.reads_well(trial.pool())
    trial.driver.close()


def _kill_the_host(trial: Trial) -> None:
    trial.driver.process.kill()
    trial.driver.process.wait()
    trial.open_gate()
    trial.until(lambda: not trial.alive(), "the worker outlived its host")


def _slow_page() -> bytes:
    """A large one-bit PNG of rows of scribbles, which takes seconds to read."""
    width, height, scribble = 4000, 8000, random.Random(0)
    strokes = (0xFF, 0xFF, 0x3F, 0xCF, 0x03, 0xC3)
    rows = [bytes([0, *scribble.choices(strokes, k=width // 8)]) for _ in range(50)]
    blank = b"\0" + b"\xff" * (width // 8)
    pixels = b"".join(rows[y // 5 % 50] if y % 40 < 20 else blank for y in range(height))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(pixels),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
