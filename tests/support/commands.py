"""Runs the `pipeocr` command as a user would, on documents that say which page they are."""

import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from .drawing import page_of
from .toolchains import ROOT, SCRIPTS

PIPEOCR = SCRIPTS / "pipeocr"
RECEIPT = ROOT / "examples/receipt.png"
PATIENCE_S = 120


def pipeocr(*arguments, status=0, **settings):
    """The finished process, with `out` and `err` as text."""
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
    done = subprocess.run([PIPEOCR, *map(str, arguments)], timeout=PATIENCE_S, **settings)
    done.out, done.err = ((data or b"").decode(errors="replace") for data in (done.stdout, done.stderr))
    assert done.returncode == status, done.err
    assert "Traceback" not in done.err
    return done


@contextmanager
def running(*command, **settings):
    """A process that is gone afterwards, with all its children."""
    with psutil.Popen([*map(str, command)], **settings) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return not any(map(alive, processes))


def sheets(count, word="Sheet"):
    return [f"{word} {number}" for number in range(101, 101 + count)]


def write_scan(path, *texts):
    """An image of one text, or a PDF or TIFF with a page for each."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (page_of(text, mode="L", margin=16) for text in texts)
    first.save(path, dpi=(150, 150), **({"save_all": True, "append_images": rest} if rest else {}))
    return path


def texts(output):
    """The text of each page of `--format text`."""
    return [page.strip() for page in output.split("\f")]


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
