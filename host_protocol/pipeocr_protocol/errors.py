"""The closed list of failures, and the one exception that carries them."""

from typing import Literal, Self

import msgspec

ErrorCode = Literal[
    "invalid_request",
    "input_not_found",
    "input_changed",
    "invalid_image",
    "unsupported_format",
    "encrypted_document",
    "unsupported_language",
    "resource_limit_exceeded",
    "busy",
    "deadline_exceeded",
    "cancelled",
    "unavailable",
    "model_not_found",
    "model_integrity_failed",
    "inference_failed",
    "postprocess_failed",
    "engine_closed",
    "internal_error",
    # Only hosts raise these three.
    "worker_start_failed",
    "worker_crashed",
    "protocol_violation",
]

Stage = Literal["load", "request", "decode", "detect", "recognise", "arrange", "export", "reply", "host"]


class Failure(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why a request failed. It never holds pixels, recognised text, metadata or paths."""

    # Plain strings, because a host must tolerate codes and stages newer than itself.
    code: str
    stage: str
    message: str
    limit: str | None = None
    allowed: int | None = None
    actual: int | None = None


class OcrError(Exception):
    """Raised for every failure, by `Engine` and by the Python host alike."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    @classmethod
    def of(cls, code: ErrorCode, stage: Stage, message: str) -> Self:
        return cls(Failure(code, stage, message))

    @classmethod
    def over_limit(cls, stage: Stage, limit: str, allowed: int, actual: int, subject: str) -> Self:
        """`subject` holds one `{}` for the amount, as in "the image has {} pixels"."""
        message = f"{subject.format(f'{actual:,}')}; {limit} is {allowed:,}"
        return cls(Failure("resource_limit_exceeded", stage, message, limit, allowed, actual))

    @classmethod
    def missing_extra(cls, extra: str, stage: Stage) -> Self:
        return cls.of("unavailable", stage, f'this needs the {extra} extra: pip install "pipeocr[{extra}]"')

    @property
    def code(self) -> str:
        return self.failure.code

    @property
    def stage(self) -> str:
        return self.failure.stage

    def __str__(self) -> str:
        return f"{self.failure.code}: {self.failure.message}"
