"""What a worker answers. Hosts ignore fields that they do not know."""

from typing import Generic, TypeVar

import msgspec

from .errors import Failure

PROTOCOL_VERSION = 1

T = TypeVar("T")


class ModelInfo(msgspec.Struct, frozen=True):
    """One loaded model."""

    sha256: str
    precision: str
    requested_provider: str
    provider: str


class Info(msgspec.Struct, frozen=True):
    """The result of `info`."""

    version: str
    protocol: int
    # The versions of Python and of the libraries that affect results.
    libraries: dict[str, str]
    bundle: str
    detector: ModelInfo
    recogniser: ModelInfo
    threads: int
    languages: tuple[str, ...]
    # Shaped like `Limits`, but open to limits that a newer worker adds.
    limits: dict[str, int | tuple[str, ...]]


class Inspection(msgspec.Struct, frozen=True):
    """The result of `inspect`."""

    format: str
    page_count: int


class Exported(msgspec.Struct, frozen=True):
    """The result of `export`. The file itself is the reply's payload."""

    format: str
    media_type: str


class Reply(msgspec.Struct, Generic[T], frozen=True, omit_defaults=True, kw_only=True):
    """`result` if `ok`, else `error`. The type of `result` follows the request's `op`."""

    id: int | str | None = None
    ok: bool
    result: T | None = None
    error: Failure | None = None
