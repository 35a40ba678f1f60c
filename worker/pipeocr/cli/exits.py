"""How a command ends: its exit code, and what it says on stderr."""

import sys
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    NOT_SET_UP = 3
    CANNOT_WRITE = 4
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_STDOUT = 141


class UsageError(Exception):
    """The arguments parse, but do not make sense together."""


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
    print(f"pipeocr: {message}", file=sys.stderr)
