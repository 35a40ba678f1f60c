"""The framing alone, with no process."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.worker import intake
from pipeocr.worker.channel import Channel, Envelope
from pipeocr_protocol import Limits, OcrError
from support.wire import frame

LIMITS = Limits(max_request_bytes=64)
quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)


class Trickle(io.RawIOBase):
    """A pipe that delivers one byte at a time."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._data.readinto(buffer[:1])


def received(data):
    channel = Channel(io.BufferedReader(Trickle(data)), io.BytesIO())
    while envelope := channel.receive(LIMITS):
        channel.skip(envelope.payload_bytes - min(envelope.payload_bytes, 1000))
        yield bytes(envelope.json).rstrip(), channel.take(min(envelope.payload_bytes, 1000))


gaps = st.sampled_from([b"", b"\n", b"\r\n", b"\n\n  \t", b"\xef\xbb\xbf"])
bodies = st.integers(0, 10**20).map(b'{"id":%d}'.__mod__)
frames = st.tuples(bodies, st.binary(max_size=40)).map(lambda parts: (parts, frame(*parts)))
lines = st.tuples(bodies, st.sampled_from([b"\n", b"\r\n"])).map(
    lambda parts: ((parts[0], b""), b"".join(parts))
)


@quick
@given(st.lists(st.tuples(gaps, frames | lines), max_size=5))
def test_any_mix_of_framings_arrives_whole(requests):
    data = b"".join(gap + wire for gap, (_, wire) in requests)
    assert list(received(data)) == [parts for _, (parts, _) in requests]


@quick
@given(
    st.lists(
        st.binary(max_size=6) | st.sampled_from([b"OCR1 ", b"000000002", b"999999999", b" ", b"\n", b"{}"])
    )
)
def test_any_bytes_end_in_requests_or_a_coded_error(pieces):
    try:
        assert all(len(json) <= 64 for json, _ in received(b"".join(pieces)))
    except OcrError as error:
        assert error.code in ("invalid_request", "resource_limit_exceeded")


def test_a_header_may_end_in_crlf_and_json_may_start_with_a_bom():
    assert list(received(b"OCR1 000000005 000000001\r\n\xef\xbb\xbf{}x")) == [(b"{}", b"x")]


@pytest.mark.parametrize("wrap", [frame, bytes, lambda body: body + b"\r\n"])
def test_max_request_bytes_is_exact_in_both_framings(wrap):
    assert len(list(received(wrap(b"{" + b" " * 62 + b"}")))) == 1
    with pytest.raises(OcrError, match="max_request_bytes"):
        list(received(wrap(b"{" + b" " * 63 + b"}")))


@quick
@given(
    st.text(max_size=30),
    st.sampled_from(['{"op":"%s"}', '{"%s":1}', '{"id":%s}', '{"image":{"path":"%s"}}', "{%s"]),
)
def test_any_json_is_a_request_or_invalid_request(text, template):
    envelope = Envelope((template % text).encode())
    assert isinstance(intake.id_of(envelope), int | str | None)
    try:
        assert intake.request_in(envelope).op in ("read", "info")
    except OcrError as error:
        assert error.code == "invalid_request"


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_indented_json_is_one_request(newline):
    indented = b'{\n  "image": {\n    "page": 1\n  }\n}'.replace(b"\n", newline)
    data = newline.join([indented, b'{"id":', indented, b"{", b'  "cut": 1'])
    assert [json for json, _ in received(data)] == [indented, b'{"id":', indented, b'{%s  "cut": 1' % newline]
    with pytest.raises(OcrError, match="max_request_bytes"):
        list(received(b"{\n" + b" \n" * 40))
