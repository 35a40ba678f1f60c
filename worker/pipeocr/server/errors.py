"""Every failure as `{"error": ...}`, with the status that makes a client retry only when that can help."""

import asyncio
import re
from http import HTTPStatus

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from pipeocr_protocol import Failure, OcrError

from .messages import Error

# As nginx logs a client that left before its answer.
CLIENT_LEFT = 499

_STATUSES = {
    "invalid_request": 400,
    "invalid_image": 400,
    "unsupported_format": 400,
    "encrypted_document": 400,
    "unsupported_language": 400,
    "resource_limit_exceeded": 413,
    "busy": 429,
    "unavailable": 503,
    "model_not_found": 503,
    "model_integrity_failed": 503,
    "worker_start_failed": 503,
    "engine_closed": 503,
    "deadline_exceeded": 504,
}


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


class ErrorResponse(JsonResponse):
    def __init__(self, failure: BaseException) -> None:
        status, error = _described(failure)
        headers = dict(failure.headers or {}) if isinstance(failure, HTTPException) else {}
        if status in (429, 503):
            headers["Retry-After"] = "1"
        super().__init__(error, status, headers)
        self.code = error.code


def _described(failure: BaseException) -> tuple[int, Error]:
    match failure:
        case OcrError(code="unavailable", stage="decode" | "export"):  # an extra is missing: do not retry
            return 400, _error(failure.failure)
        case OcrError(stage="load"):  # such a message advises the owner, and can name a folder
            return 503, Error("a worker could not load its models", failure.code)
        case OcrError():
            return _STATUSES.get(failure.code, 500), _error(failure.failure)
        case HTTPException():
            return failure.status_code, Error(failure.detail, HTTPStatus(failure.status_code).name.lower())
        case ClientDisconnect():
            return CLIENT_LEFT, Error("the client left", "cancelled")
        case asyncio.CancelledError():
            return 503, Error("the server is shutting down", "engine_closed")
    # Only the kind: an unforeseen message could hold anything.
    return 500, Error(f"the server failed with {type(failure).__name__}", "internal_error")


def _error(failure: Failure) -> Error:
    # A worker names the fields of its own protocol.
    message = re.sub(r"\bimage\.(\w+)", r"the field `\1` of /ocr/analyze", failure.message)
    return Error(message, failure.code, failure.limit, failure.allowed)
