"""Requests in and replies out, in either framing. Every length is checked before it is allocated."""

from typing import BinaryIO, NamedTuple

from pipeocr.runtime.validation import refusal
from pipeocr_protocol import Limits, OcrError, framing

_BETWEEN_REQUESTS = b" \t\r\n"
_BOM = b"\xef\xbb\xbf"
_BLOCK = 1 << 20


class Envelope(NamedTuple):
    """A request's JSON, and the length of the payload that is still to be read."""

    json: bytes | bytearray
    payload_bytes: int = 0


class Channel:
    """An `OcrError` from a method here means that the place in the stream is lost for good."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        # A reply takes the framing of its request.
        self.is_framed = True

    def receive(self, limits: Limits) -> Envelope | None:
        """The next request, or None at the end of input."""
        first = self._first_byte()
        if not first:
            return None
        if first == b"{":
            self.is_framed = False
            return Envelope(self._unframed(first, limits))
        if first == b"O":
            self.is_framed = True
            header = first + self._requests.readline(framing.HEADER_BYTES - 1)
            if header.endswith(b"\r"):
                header = header[:-1] + self._requests.read(1)
            if lengths := framing.lengths(header):
                limits.check("max_request_bytes", lengths[0], "request", "the request's JSON has {} bytes")
                return Envelope(self.take(lengths[0]).removeprefix(_BOM), lengths[1])
        raise refusal(
            "a request is a JSON object on one line, in UTF-8, "
            "or starts with a header such as 'OCR1 000000041 000000000' and a newline"
        )

    def take(self, count: int) -> bytes:
        data = self._requests.read(count)
        if len(data) < count:
            raise refusal("the input ended in the middle of a frame")
        return data

    def skip(self, count: int) -> None:
        while count:
            count -= len(self.take(min(count, _BLOCK)))

    def send(self, json: bytes, payload: bytes = b"") -> None:
        parts = (framing.header(len(json), len(payload)), json, payload) if self.is_framed else (json, b"\n")
        try:
            self._replies.writelines(parts)
            self._replies.flush()
        except OSError:
            raise OcrError.of("unavailable", "reply", "stdout is closed or full") from None

    def _first_byte(self) -> bytes:
        while first := self._requests.read(1):
            if first not in _BETWEEN_REQUESTS and (first != _BOM[:1] or self._requests.read(2) != _BOM[1:]):
                break
        return first

    def _unframed(self, first: bytes, limits: Limits) -> bytearray:
        """One line. Or indented JSON, as jq writes it: from a lone `{` to the line that starts with `}`."""
        json = bytearray(first)
        self._finish_line(json, limits)
        if json.rstrip() == first:
            start = 0
            while start < len(json) and not json.startswith(b"}", start):
                start = len(json)
                self._finish_line(json, limits)
        return json

    def _finish_line(self, json: bytearray, limits: Limits) -> None:
        while block := self._requests.readline(_BLOCK):
            json += block
            length = len(json) - (len(block) - len(block.rstrip(b"\r\n")))
            limits.check("max_request_bytes", length, "request", "the request's JSON has at least {} bytes")
            if block.endswith(b"\n"):
                return
