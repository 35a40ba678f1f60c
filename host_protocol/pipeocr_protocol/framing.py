"""The frame header: `OCR1`, the length of the JSON and the length of the payload."""

import re

HEADER_BYTES = 25
MAX_LENGTH = 999_999_999

_HEADER = re.compile(rb"OCR1 (\d{9}) (\d{9})\n")


def header(json_bytes: int, payload_bytes: int) -> bytes:
    if max(json_bytes, payload_bytes) > MAX_LENGTH:
        raise ValueError("a frame's parts are limited to nine digits of length")
    return b"OCR1 %09d %09d\n" % (json_bytes, payload_bytes)


def lengths(header: bytes) -> tuple[int, int] | None:
    """The JSON and payload lengths, or None if this is not a header."""
    match = _HEADER.fullmatch(header)
    return (int(match[1]), int(match[2])) if match else None
