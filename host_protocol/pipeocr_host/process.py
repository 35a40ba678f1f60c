"""One worker process. Each pipe has its own thread, so that none of them, full or silent, can hang a call."""

import codecs
import math
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import msgspec

from pipeocr_protocol import Failure, OcrError, Reply, Request, framing

from . import replies
from .call import Call
from .config import WorkerConfig
from .process_tree import ProcessTree
from .replies import RawReply

Payload = bytes | memoryview

# How long past the deadline a worker has to report it itself, which spares a restart.
_DEADLINE_GRACE_S = 0.5
# How long a worker has to exit once its stdin is closed, or its stdout is.
EXIT_GRACE_S = 1.0
# A killed process can linger in the kernel, on a dead disk for instance.
KILL_GRACE_S = 5.0
_CHUNK_BYTES = 1 << 18


class WorkerExited(OcrError):
    """A worker ended without replying. Its stderr may name paths, so it stays out of the message."""

    exit_code: int | None = None
    stderr = ""


class WorkerProcess:
    """Serves one `exchange` at a time. `on_exit` is called from another thread when it has ended."""

    def __init__(self, config: WorkerConfig, flags: list[str], on_exit: Callable[[], None]) -> None:
        command = [*config.command(), *flags, "--host-pid", str(os.getpid())]
        try:
            self._tree = ProcessTree(command, {**os.environ, **config.environment})
        except OSError as error:
            message = f"the worker's Python could not be started: {error.strerror}"
            raise OcrError.of("worker_start_failed", "host", message) from error
        self.pid = self._tree.root.pid
        # Whether it has shown, by replying, that its bundle loaded.
        self.verified = False
        self._config = config
        self._on_exit = on_exit
        self._retired = False
        self.replies = 0
        self._call: Call | None = None
        self._asked: Request | None = None
        self._frame: RawReply | None = None
        self._violation: OcrError | None = None
        self._stderr = ""
        self._outbox: queue.SimpleQueue[Payload | None] = queue.SimpleQueue()
        self._tree_lock = threading.Lock()
        self._reaped = threading.Event()
        self._ended = threading.Event()
        self._pumps = [_daemon(pump) for pump in (self._write, self._read, self._drain)]
        _daemon(self._watch)

    @property
    def usable(self) -> bool:
        return not self._retired and not self._reaped.is_set()

    @property
    def ended(self) -> bool:
        return self._ended.is_set()

    def exchange(self, call: Call, request: Request, payload: Payload = b"") -> tuple[Reply[Any], bytes]:
        """Send a request whose `limits` are all set. Unless it replies, the worker is dead afterwards."""
        call.checkpoint()
        limits = msgspec.structs.replace(
            request.limits, timeout_ms=max(1, math.ceil(call.seconds_left * 1000))
        )
        request = msgspec.structs.replace(request, id=self.replies + 1, limits=limits)
        json = msgspec.json.encode(request)
        limits.check("max_request_bytes", len(json), "host", "the request has {} bytes of JSON")
        if (largest := max(len(json), len(payload))) > framing.MAX_LENGTH:
            raise OcrError.over_limit(
                "host", "frame_bytes", framing.MAX_LENGTH, largest, "a frame has {} bytes"
            )
        try:
            self._call, self._asked = call, request
            self._outbox.put(framing.header(len(json), len(payload)) + json)
            self._outbox.put(payload)
            frame = call.wait_for(self._take_frame, _DEADLINE_GRACE_S)
            reply = replies.decode(frame, request)
        except BaseException:
            self.kill()
            self.join(KILL_GRACE_S)
            raise
        finally:
            self._call = self._frame = None
        self.replies += 1
        self.verified |= not (reply.error and failed_to_load(reply.error))
        if reply.error and _is_last_reply(reply.error):
            self.finish()
        return reply, frame.payload

    def outlive_host(self) -> None:
        with self._tree_lock:
            if not self._reaped.is_set():
                self._tree.outlive_host()

    def finish(self) -> None:
        """Close stdin; the tree is killed if the worker has not exited shortly afterwards."""
        if not self.replies:
            self.kill()  # it may still be loading, and would be slow to notice
        elif not self._retired:
            self._retired = True
            self._outbox.put(None)
            _daemon(self._kill_unless_it_exits)

    def kill(self) -> None:
        self._retired = True
        with self._tree_lock:
            # Once it has been reaped, its id may belong to another process.
            if not self._reaped.is_set():
                self._tree.kill()

    def join(self, timeout: float) -> bool:
        return self._ended.wait(timeout)

    def _take_frame(self) -> RawReply | None:
        ended = self.ended  # first, because the last frame arrives before the end
        if self._frame is None and self._violation:
            raise self._violation
        if self._frame is None and ended:
            raise self._exit_error()
        return self._frame

    def _exit_error(self) -> WorkerExited:
        code = self._tree.root.returncode
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        hint = "" if self.verified or code < 0 else "; `pipeocr doctor` checks the installation"
        error = WorkerExited.of("worker_crashed", "host", f"the worker {how} before it had replied{hint}")
        error.exit_code, error.stderr = code, self._stderr
        return error

    def _kill_unless_it_exits(self) -> None:
        self._reaped.wait(EXIT_GRACE_S)
        self.kill()

    def _wake(self) -> None:
        if call := self._call:
            call.wake()

    def _write(self) -> None:
        assert self._tree.root.stdin
        self._tree.expect_broken_pipe()
        # A worker that stops reading may still have said why, so a failed write is not the error.
        with suppress(OSError), self._tree.root.stdin as pipe:
            while (data := self._outbox.get()) is not None:
                left = memoryview(data)
                while left and self._tree.ready(pipe.fileno(), writing=True):
                    left = left[os.write(pipe.fileno(), left[:_CHUNK_BYTES]) :]
                del data, left  # an idle worker must not pin the caller's buffer

    def _read(self) -> None:
        assert self._tree.root.stdout
        with self._tree.root.stdout as pipe:
            try:
                while True:
                    self._frame = replies.read_frame(lambda size: self._receive(pipe, size), self._take_asked)
                    self._wake()
            except EOFError:
                self._retired = True
                self._kill_unless_it_exits()
            except OcrError as violation:
                self._violation = violation
                self.kill()

    def _take_asked(self) -> Request | None:
        request, self._asked = self._asked, None
        return request

    def _drain(self) -> None:
        assert self._tree.root.stderr
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with suppress(EOFError), self._tree.root.stderr as pipe:
            while not self.ended:
                text = decoder.decode(self._receive(pipe, _CHUNK_BYTES))
                self._stderr = (self._stderr + text)[-self._config.max_stderr_characters :]

    def _receive(self, pipe: IO[bytes], size: int) -> bytes:
        data = os.read(pipe.fileno(), min(size, _CHUNK_BYTES)) if self._tree.ready(pipe.fileno()) else b""
        if not data:
            raise EOFError
        return data

    def _watch(self) -> None:
        """However the worker ends, its descendants go with it, and then the pipes' threads."""
        self._tree.root.wait()
        with self._tree_lock:
            self._tree.kill()
            self._reaped.set()
        self._tree.hang_up()
        self._outbox.put(None)
        for pump in self._pumps:
            pump.join(EXIT_GRACE_S)
        self._ended.set()
        self._wake()
        self._on_exit()
        for pump in self._pumps:
            pump.join()
        self._tree.close()


def failed_to_load(failure: Failure) -> bool:
    return failure.stage == "load" and failure.code not in ("deadline_exceeded", "cancelled")


def _is_last_reply(failure: Failure) -> bool:
    """A worker exits after it fails to load, and after refusing a frame whose bytes it has not read."""
    return failed_to_load(failure) or (failure.stage, failure.code) == ("request", "resource_limit_exceeded")


def _daemon(run: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=run, name=f"pipeocr{run.__name__}", daemon=True)
    thread.start()
    return thread
