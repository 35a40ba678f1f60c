"""How a command ends: its exit code, and what it says on stderr."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    NOT_SET_UP = 3
    CANNOT_WRITE = 4
    # As a shell reports SIGINT, SIGPIPE and SIGTERM.
    INTERRUPTED = 130
    CLOSED_STDOUT = 141
    TERMINATED = 143


class UsageError(Exception):
    """The arguments parse, but do not make sense together."""


class CannotWrite(Exception):
    """An output was not written. It is `fatal` if no other could be either."""

    def __init__(self, message: str, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


_EXITS = {
    "unsupported_language": Exit.USAGE,
    "unavailable": Exit.NOT_SET_UP,
    "model_not_found": Exit.NOT_SET_UP,
    "model_integrity_failed": Exit.NOT_SET_UP,
    "worker_start_failed": Exit.NOT_SET_UP,
}


def exit_for(code: str) -> Exit:
    """The exit code for one of the protocol's error codes."""
    return _EXITS.get(code, Exit.FAILED)


def complain(message: object) -> None:
    # With stderr closed, `print` would fall back on stdout, which holds nothing but results.
    if sys.stderr:
        print(f"pipeocr: {message}", file=sys.stderr)


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to a pipe that nobody reads as EINVAL. For a bad path, it names the path too."""
    return isinstance(error, BrokenPipeError) or (
        sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    )


@contextmanager
def writing_stdout() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_closed_pipe(error):
            raise
        discard_stdout()
        raise CannotWrite(f"cannot write to stdout: {error.strerror}", fatal=True) from None


def discard_stdout() -> None:
    """After a failed write. Otherwise Python fails again, aloud, when it flushes on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
