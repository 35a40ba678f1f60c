"""Talks to a real worker through its pipes, sharing no code with it."""

import json
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress

from .toolchains import ROOT

COMMAND = [sys.executable, "-B", str(ROOT / "worker/ocr_worker.py")]
PATIENCE = 120  # seconds; only a hung worker takes this long


def frame(request, payload=b""):
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    return b"OCR1 %09d %09d\n" % (len(body), len(payload)) + body + payload


def next_reply(stream):
    """The JSON and payload of a reply in either framing, or None at the end."""
    line = stream.readline()
    if not line.startswith(b"OCR1 "):
        return (line, b"") if line else None
    assert len(line) == 25
    return stream.read(int(line[5:14])), stream.read(int(line[15:24]))


def run(data, *flags, command=COMMAND, **popen):
    """Feed a fresh worker all of `data`. The finished process also has the parsed `replies`."""
    done = subprocess.run([*command, *flags], input=data, capture_output=True, timeout=PATIENCE, **popen)
    with tempfile.SpooledTemporaryFile() as out:
        out.write(done.stdout)
        out.seek(0)
        done.replies = [json.loads(reply[0]) for reply in iter(lambda: next_reply(out), None)]
    return done


class Wire:
    """A worker that stays up between requests."""

    def __init__(self, *flags, command=COMMAND, **popen):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*command, *flags], stdin=pipe, stdout=pipe, stderr=self._stderr, **popen
        )

    def exchange(self, data):
        """The reply's JSON and payload as bytes, or None if the worker has gone."""
        with self._killed_if_stuck():
            with suppress(BrokenPipeError):
                self.process.stdin.write(data)
                self.process.stdin.flush()
            return next_reply(self.process.stdout)

    def ask(self, request, payload=b""):
        return json.loads(self.exchange(frame(request, payload))[0])

    def result(self, request, payload=b""):
        reply = self.ask(request, payload)
        assert reply["ok"], reply
        return reply["result"]

    def error(self, request, payload=b""):
        reply = self.ask(request, payload)
        assert not reply["ok"], reply
        return reply["error"]

    @property
    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read()

    def wait(self):
        return self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self._stderr):
            with suppress(BrokenPipeError):
                stream.close()

    @contextmanager
    def _killed_if_stuck(self):
        (timer := threading.Timer(PATIENCE, self.process.kill)).start()
        try:
            yield
        finally:
            timer.cancel()
