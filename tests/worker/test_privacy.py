"""A marker in an image's text, its metadata and its path reaches no error, log or file."""

import io
import os
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pikepdf
import pytest

from soak.fuzz import mutated_file
from soak.samples import samples
from support.drawing import encoded, page_of
from support.files import typed_pdf
from support.wire import COMMAND, frame, run

MARKER = "ZEBRA7351"
LIMITS = ["max_input_bytes", "max_side", "max_pixels", "max_regions", "max_line_width", "max_text_units"]
LIMITS += ["max_output_bytes", "max_temporary_bytes", "timeout_ms"]


@pytest.fixture
def private(models, tmp_path):
    """A marked folder for the input, and settings that give a worker an empty home of its own."""
    (folder := tmp_path / MARKER).mkdir()
    (home := tmp_path / "home").mkdir()
    places = dict.fromkeys(["HOME", "TMPDIR", "TEMP", "XDG_CACHE_HOME"], str(home))
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    yield folder, {"cwd": home, "env": environment | places}
    assert list(home.iterdir()) == []


def test_no_error_or_log_holds_the_marker(private):
    folder, settings = private
    rng, requests = random.Random(0), []

    def by_path(data, image=None, **request):
        (path := folder / f"{MARKER}{len(requests)}").write_bytes(data)
        requests.append(frame(request | {"image": (image or {}) | {"path": str(path)}}))

    files = samples(MARKER, MARKER)
    for data, image in files.values():
        by_path(data[: len(data) * 3 // 4], image)
        by_path(data, {"page": 9})
        for _ in range(3):
            by_path(mutated_file(data, rng), image, limits={"max_pixels": 100_000})
    # libtiff prints its complaints about these.
    for name in ("tiff, fax", "tiff, jpeg", "tiff, pages"):
        by_path(files[name][0][:12] + b"\xff" * 60 + files[name][0][72:], {"page": 0})
    page = encoded(page_of(MARKER, MARKER).resize((900, 600)))
    for limit in LIMITS:
        by_path(page, limits={limit: 1})
    by_path(f"<svg>{MARKER}</svg>".encode())
    by_path(page, options={"language": "th"})
    by_path(page, options={"order": MARKER})
    by_path(page, op="export", format="pdf", results=[{"text": MARKER}])
    pikepdf.open(io.BytesIO(typed_pdf(MARKER))).save(
        locked := io.BytesIO(), encryption=pikepdf.Encryption(user="a")
    )
    by_path(locked.getvalue())
    requests += [frame({"image": {"path": str(path)}}) for path in (folder, folder / "missing")]
    requests += [
        frame({"image": str(folder)}),
        frame(f'{{"image":{{"path":"{folder}'.encode()),
        bytes(folder),
    ]

    done = run(b"".join(requests), **settings)
    errors = [reply["error"] for reply in done.replies if not reply["ok"]]
    assert len(done.replies) == len(requests)
    assert {error["code"] for error in errors} == {
        *("invalid_request", "input_not_found", "invalid_image", "unsupported_format", "encrypted_document"),
        *("unsupported_language", "resource_limit_exceeded", "deadline_exceeded"),
    }
    assert MARKER not in str(errors)
    assert done.stderr.decode() == f"ocr_worker: invalid_request: {errors[-1]['message']}\n"


def test_a_failure_to_load_names_no_path(private, models):
    folder, settings = private
    shutil.copytree(models, folder / "damaged", copy_function=lambda _, copy: Path(copy).touch())
    (folder / "manifest.json").write_text("{}")
    codes = set()
    for flags in (
        ["--models", folder],
        ["--models", folder / "damaged"],
        ["--bundle", folder / "manifest.json"],
    ):
        done = run(frame({"op": "info"}), *flags, **settings)
        assert MARKER.encode() not in done.stdout + done.stderr
        codes.add(done.replies[0]["error"]["code"])
    assert codes >= {"model_not_found", "model_integrity_failed"}


@pytest.mark.skipif(sys.platform != "linux", reason="strace is for Linux")
def test_the_worker_opens_no_socket_writes_no_file_and_opens_each_model_once(private, models):
    if not shutil.which("strace") and not os.environ.get("CI"):
        pytest.skip("strace is not installed")
    folder, settings = private
    requests = b"".join(frame({"image": image}, data) for data, image in samples().values()) + frame(
        {"op": "info"}
    )
    command = ["strace", "-f", "-qq", "-e", "trace=%file,%network,%process", "-o", folder / "trace", *COMMAND]
    assert all(reply["ok"] for reply in run(requests, command=command, **settings).replies)

    calls = re.findall(r"^\d+ +(\w+)\((.*)", (folder / "trace").read_text(), re.MULTILINE)
    looking = re.compile(r"(new)?f?l?stat(at|fs|x)?|f?access(at2?)?|readlink(at)?|getcwd")
    others = Counter(name for name, _ in calls if not looking.fullmatch(name))
    assert set(others) <= {"execve", "open", "openat", "clone", "clone3", "exit", "exit_group"}
    assert others["execve"] == 1
    opened = [arguments for name, arguments in calls if name.startswith("open")]
    assert [
        each for each in opened if re.search("O_WRONLY|O_RDWR|O_CREAT", each) and os.devnull not in each
    ] == []
    model_files = Counter(each.split('"')[1] for each in opened if str(models) in each)
    assert len(model_files) >= 2
    assert set(model_files.values()) == {1}
