"""How a worker starts and how it ends."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import psutil
import pytest

from support.drawing import encoded, page_of
from support.toolchains import ROOT
from support.wire import COMMAND, PATIENCE, Wire, frame, run

pytestmark = pytest.mark.usefixtures("models")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and descriptors")

PNG = encoded(page_of("Total"))


def with_prelude(code):
    """A worker that first runs `code`, to stand in for a library that misbehaves."""
    launch = (
        f"import runpy, sys; sys.argv[0] = {COMMAND[-1]!r}; runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    return [*COMMAND[:-1], "-c", f"{code}\n{launch}"]


def patched_decoder(body):
    return with_prelude(
        "import ctypes, os, time\nfrom pipeocr import imaging\nreal = imaging.decode\n"
        f"def decode(*arguments):\n    {body}\n    return real(*arguments)\nimaging.decode = decode"
    )


def test_the_shell_recipe_works_from_a_plain_copy(tmp_path):
    for folder in ("worker", "host_protocol/pipeocr_protocol", "host_protocol/pipeocr_system", "models"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "page.png").write_bytes(PNG)
    before = set(tmp_path.rglob("*"))
    # -S leaves out the editable installation, so only the requirements can be imported.
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = [sys.executable, "-B", "-S", "worker/ocr_worker.py"]
    done = run(b'\xef\xbb\xbf{"image":{"path":"page.png"}}', command=command, cwd=tmp_path, env=environment)
    assert (done.returncode, done.stderr, done.stdout.count(b"\n")) == (0, b"", 1)
    assert json.loads(done.stdout)["result"]["text"] == "Total"
    assert set(tmp_path.rglob("*")) == before


def test_every_request_received_is_answered_in_order_before_a_clean_exit():
    done = run(b"".join(frame({"id": id}, PNG[: None if id % 2 else 60]) + b"\r\n" for id in range(4)))
    assert [(reply["id"], reply["ok"]) for reply in done.replies] == [
        (0, False),
        (1, True),
        (2, False),
        (3, True),
    ]
    assert done.returncode == 0


def test_no_input_is_no_reply():
    done = run(b"")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"OCR2 000000002 000000000\n{}", "invalid_request"),
        (frame({}, PNG)[:-1], "invalid_request"),
        (b"OCR1 999999999 000000000\n", "resource_limit_exceeded"),
        (b"OCR1 000000002 999999999\n{}", "resource_limit_exceeded"),
    ],
    ids=["header", "short", "long JSON", "long payload"],
)
def test_broken_framing_is_a_reply_and_then_a_failure(data, code):
    done = run(frame({"op": "inspect"}, PNG) + data)
    assert [reply.get("error", {}).get("code") for reply in done.replies] == [None, code]
    assert done.returncode == 1


def test_flags_set_the_limits_and_a_request_cannot_raise_them():
    flags = ["--threads", "1", "--max-pixels", "100", "--max-side", "99999", "--max-input-bytes", "20000"]
    raw = {"image": {"pixels": {"format": "gray8", "width": 200, "height": 200}}}
    requests = (
        frame({"op": "info"}) + frame({"limits": {"max_pixels": 10**9}}, PNG) + frame(raw, bytes(40000))
    )
    info, refused, fatal = run(requests, *flags, "--formats", "png,pdf").replies
    limits = info["result"]["limits"]
    assert (info["result"]["threads"], limits["max_side"], limits["formats"]) == (1, 99999, ["png", "pdf"])
    assert (refused["error"]["limit"], refused["error"]["allowed"]) == ("max_pixels", 100)
    assert fatal["error"]["limit"] == "max_pixels"


def test_raw_pixels_go_by_max_pixels_and_not_max_input_bytes():
    raw = {"image": {"pixels": {"format": "gray8", "width": 40, "height": 40}}}
    assert run(frame(raw, bytes(1600)), "--max-input-bytes", "100").replies[0]["ok"]


@pytest.mark.parametrize("flags", [["--max-pixels", "0"], ["--formats", "psd"], ["--host-folder", "x"]])
def test_a_bad_flag_is_a_usage_error_with_nothing_on_stdout(flags):
    done = run(b"", *flags)
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--models", "nowhere"], "model_not_found"),
        (["--provider", "nothing"], "unavailable"),
        (["--provider", "cuda", "--precision", "int8"], "unavailable"),
    ],
)
def test_a_failure_to_load_is_the_reply_to_the_first_request(flags, code):
    with Wire(*flags) as wire:
        reply = wire.ask({"id": 7}, bytes(5_000_000))  # more than the pipe holds, so the write may fail
        assert (reply["id"], reply["error"]["code"], reply["error"]["stage"]) == (7, code, "load")
        assert wire.wait() == 1


def test_a_missing_requirement_is_named():
    done = run(frame({}, PNG), command=with_prelude("import sys; sys.modules['cv2'] = None"))
    assert done.replies[0]["error"]["code"] == "unavailable"
    assert "cv2" in done.replies[0]["error"]["message"]


def test_a_library_can_neither_write_to_stdout_nor_read_stdin():
    noisy = """
import os, sys
def on_import(event, details):
    if event == "import" and details[0] == "numpy":
        os.write(1, b"noise"), os.read(0, 99)
sys.addaudithook(on_import)"""
    done = run(frame({}, PNG), command=with_prelude(noisy))
    assert done.replies[0]["result"]["text"] == "Total"
    assert done.stdout.startswith(b"OCR1 ")
    assert b"noise" in done.stderr


def test_a_decoder_that_never_returns_still_gets_a_reply():
    with Wire(command=patched_decoder("time.sleep(600)")) as wire:
        assert wire.error({"limits": {"timeout_ms": 500}}, PNG)["code"] == "deadline_exceeded"
        assert wire.wait() == 1


def test_a_crash_in_a_decoder_leaves_no_partial_reply_and_no_core_file(tmp_path):
    done = run(frame({}, PNG), command=patched_decoder("ctypes.string_at(0)"), cwd=tmp_path)
    assert done.returncode != 0
    assert (done.stdout, list(tmp_path.iterdir())) == (b"", [])


@posix
@pytest.mark.parametrize("redirection", [">&-", "| true"])
def test_a_closed_stdout_is_one_clear_line(redirection):
    script = f'{{ "$@"; echo "status $?" >&2; }} {redirection}'
    done = run(frame({"op": "inspect"}, PNG), command=["sh", "-c", script, "sh", *COMMAND])
    message, status = done.stderr.decode().splitlines()
    assert ("stdout is closed" in message, status) == (True, "status 1")


@posix
def test_a_closed_stderr_does_no_harm():
    done = run(frame({}, PNG) + b"junk", command=["sh", "-c", '"$@" 2>&-', "sh", *COMMAND])
    assert [reply["ok"] for reply in done.replies] == [True, False]
    assert b"ocr_worker" not in done.stdout


@posix
def test_an_interrupt_prints_no_traceback():
    with Wire(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as wire:
        wire.result({"op": "inspect"}, PNG)
        wire.process.send_signal(signal.SIGINT)
        assert (wire.wait(), wire.stderr) == (-signal.SIGINT, b"")


HOST = """
import os, subprocess, sys, time
flags = ["--host-pid", str(os.getpid()), "--host-folder", sys.argv[1]]
worker = subprocess.Popen([*sys.argv[3:], *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
worker.stdin.write(b'{}\\n' + sys.argv[2].encode())
worker.stdin.flush()
worker.stdout.readline()
print(worker.pid, flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize(
    ("pending", "command"),
    [
        ("", COMMAND),
        ('{"image":{"path":"x"}}\n', patched_decoder("time.sleep(600)")),
        ("", with_prelude("import os; vars(os).pop('pidfd_open', None)")),
    ],
    ids=["idle", "in the middle of a request", "by polling"],
)
def test_the_worker_follows_its_host_and_removes_the_folder(tmp_path, pending, command):
    (folder := tmp_path / "spool").mkdir()
    (folder / "image").write_bytes(PNG)
    (tmp_path / "neighbour").touch()
    with subprocess.Popen(
        [sys.executable, "-c", HOST, folder, pending, *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as host:
        worker = psutil.Process(int(host.stdout.readline()))
        host.kill()
        try:
            host.communicate(timeout=PATIENCE)  # the worker holds the same stderr until it exits
        except subprocess.TimeoutExpired:
            worker.kill()
            raise
    assert [path.name for path in tmp_path.iterdir()] == ["neighbour"]


def test_a_living_host_keeps_its_folder(tmp_path):
    done = run(b"", "--host-pid", str(os.getpid()), "--host-folder", str(tmp_path))
    assert (done.returncode, tmp_path.exists()) == (0, True)


def test_the_worker_imports_no_installer_front_end_or_network_client():
    report = """
import os, sys
os._exit = lambda status, leave=os._exit: (print(*sys.modules, flush=True), leave(status))"""
    done = run(frame({}, PNG), command=with_prelude(report))
    modules = set(done.stderr.decode().split())
    assert "onnxruntime" in modules
    unwanted = {
        "onnx",
        "pip",
        "http.client",
        "ssl",
        "pipeocr.cli",
        "pipeocr.export",
        "pipeocr_host",
        "pypdfium2",
    }
    assert not modules & unwanted


def test_warming_up_with_a_page_changes_no_result_and_ignores_low_limits(models):
    image = frame({}, encoded(page_of("Total 4.50")))
    info, warmed = run(frame({"op": "info"}) + image, "--warm-up", "page", "--max-side", "900").replies
    assert info["ok"]
    assert warmed == run(image).replies[0]
