"""Requests in and replies out, in either framing. Every length is checked before it is allocated."""

from io import BufferedReader, BufferedWriter
from typing import NamedTuple

from pipeocr_protocol import Limits, OcrError, framing

_BETWEEN_REQUESTS = b" \t\r\n"
_BOM = b"\xef\xbb\xbf"


class Envelope(NamedTuple):
    """A request's JSON, and the length of the payload that is still to be read."""

    json: bytes
    payload_bytes: int


class Channel:
    """An `OcrError` from a method here means that the stream's place is lost for good."""

    def __init__(self, requests: BufferedReader, replies: BufferedWriter) -> None:
        self._requests = requests
        self._replies = replies
        # A reply takes the framing of its request.
        self.framed = True

    def receive(self, limits: Limits) -> Envelope | None:
        """The next request, or None at the end of input."""
        first = self._first_byte()
        if not first:
            return None
        if first == b"{":
            self.framed = False
            assert limits.max_request_bytes is not None
            line = (first + self._requests.readline(limits.max_request_bytes + 1)).rstrip(b"\r\n")
            limits.check(
                "max_request_bytes", len(line), "request", "the request's line has at least {} bytes"
            )
            return Envelope(line, 0)
        if first == b"O":
            self.framed = True
            header = first + self._requests.readline(framing.HEADER_BYTES - 1)
            if header.endswith(b"\r"):
                header = header[:-1] + self._requests.read(1)
            if lengths := framing.lengths(header):
                limits.check("max_request_bytes", lengths[0], "request", "the request's JSON has {} bytes")
                return Envelope(self.take(lengths[0]), lengths[1])
        raise _broken(
            "a request starts with { or with a header such as 'OCR1 000000041 000000000' and a newline"
        )

    def take(self, count: int) -> bytes:
        data = self._requests.read(count)
        if len(data) < count:
            raise _broken(f"the input ended {count - len(data):,} bytes before the end of the frame")
        return data

    def send(self, json: bytes, payload: bytes = b"") -> None:
        parts = (framing.header(len(json), len(payload)), json, payload) if self.framed else (json, b"\n")
        self._replies.writelines(parts)
        self._replies.flush()

    def _first_byte(self) -> bytes:
        while first := self._requests.read(1):
            if first not in _BETWEEN_REQUESTS and (first != _BOM[:1] or self._requests.read(2) != _BOM[1:]):
                break
        return first


def _broken(message: str) -> OcrError:
    return OcrError.of("invalid_request", "request", message)
