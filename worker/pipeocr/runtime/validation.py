"""Turns what a caller got wrong into `invalid_request`, naming the field and never quoting its value."""

import re
from typing import TypeVar

import msgspec

from pipeocr_protocol import OcrError

T = TypeVar("T")

_LONGEST_MESSAGE = 300  # a field's name is the caller's own, and may be of any length


def refusal(message: str) -> OcrError:
    return OcrError.of("invalid_request", "request", message)


def parsed(json: bytes | bytearray | msgspec.Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(json, type=kind)
    except msgspec.DecodeError as error:
        message = re.sub(r"(?s)^Invalid enum value .* - at ", "Not one of the choices - at ", str(error))
        if message == "Input data was truncated":
            message = "the JSON is truncated; unless it is framed, a request must be all on one line"
        raise refusal(message[:_LONGEST_MESSAGE]) from None
    except UnicodeError:
        raise refusal("the request is not valid UTF-8") from None
    except RecursionError:
        raise refusal("the request's JSON is nested too deeply") from None


def validated(value: object, kind: type[T]) -> T:
    """A struct that is built in Python has had no check at all. This gives it those of the wire."""
    try:
        json = msgspec.json.encode(value, enc_hook=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise refusal("a setting holds a value that JSON cannot express") from None
    return parsed(json, kind)
