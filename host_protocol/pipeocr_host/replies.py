"""Reads a reply and checks it. A worker has seen untrusted input, so nothing it says is taken on trust."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from pipeocr_protocol import Exported, Info, Inspection, Limits, Line, OcrError, Quad, Reply, Request, Result
from pipeocr_protocol.framing import HEADER_BYTES, header, lengths

# However low `max_output_bytes` is set, the error that names it must still fit.
_ROOM_FOR_AN_ERROR = 65_536
_REPLIES = {
    "read": Reply[Result],
    "info": Reply[Info],
    "inspect": Reply[Inspection],
    "export": Reply[Exported],
}


class RawReply(NamedTuple):
    json: bytes
    payload: bytes


def violation(what: str) -> OcrError:
    return OcrError.of("protocol_violation", "host", f"the worker {what}")


def read_frame(read: Callable[[int], bytes], asked: Callable[[], Request | None]) -> RawReply:
    """`read(n)` gives 1 to n bytes or raises EOFError. `asked()` is the request that awaits a reply."""
    start = b""
    while len(start) < HEADER_BYTES:
        start += read(HEADER_BYTES - len(start))
        # Completing it with a good header's end shows up garbage at its first wrong byte.
        claimed = lengths(start + header(0, 0)[len(start) :])
        if claimed is None:
            raise violation("wrote something other than a frame to stdout")
    assert claimed is not None
    request = asked()
    if request is None:
        raise violation("replied when nothing was asked")
    json_bytes, payload_bytes = claimed
    if json_bytes > max(request.limits.max_output_bytes or 0, _ROOM_FOR_AN_ERROR):
        raise violation(f"announced {json_bytes:,} bytes of JSON, which is past max_output_bytes")
    if payload_bytes > ((request.limits.max_export_bytes or 0) if request.op == "export" else 0):
        raise violation(f"announced a payload of {payload_bytes:,} bytes, which is more than was asked for")
    return RawReply(_exactly(read, json_bytes), _exactly(read, payload_bytes))


def _exactly(read: Callable[[int], bytes], size: int) -> bytes:
    """Memory follows the bytes that arrive, not the size that was claimed."""
    chunks = []
    while size:
        chunks.append(read(size))
        size -= len(chunks[-1])
    return b"".join(chunks)


def decode(frame: RawReply, request: Request) -> Reply[Any]:
    """The reply, which then holds either a checked result or an error."""
    try:
        reply: Reply[Any] = msgspec.json.decode(frame.json, type=_REPLIES[request.op])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # msgspec's own message may quote the reply, and so the text.
        raise violation("sent JSON that is not a valid reply") from None
    # A worker that could not parse the request has no id to echo.
    if reply.id != request.id and (reply.ok or reply.id is not None):
        raise violation("answered another request")
    if (reply.result is not None, reply.error is None) != (reply.ok, reply.ok):
        raise violation("sent a reply that is neither a result nor an error")
    if isinstance(reply.result, Result):
        _within(request.limits, "max_output_bytes", len(frame.json))
        _check_result(reply.result, request)
    elif isinstance(reply.result, Inspection) and reply.result.page_count < 1:
        raise violation("found a file of no pages")
    return reply


def _check_result(result: Result, request: Request) -> None:
    limits, lines = request.limits, result.lines
    width, height = result.width, result.height
    if width < 1 or height < 1:
        raise violation("returned an image of no size")
    if (pixels := request.image.pixels) and (pixels.width, pixels.height) != (width, height):
        raise violation("returned a size other than that of the pixels")
    if result.page != (request.image.page or 0) or result.page >= result.page_count:
        raise violation("returned another page")
    _within(limits, "max_side", max(width, height))
    _within(limits, "max_pixels", width * height)
    _within(limits, "max_regions", len(lines))
    for text in (result.text, "".join(line.text for line in lines)):
        _within(limits, "max_text_units", len(text.encode("utf-16-le")) // 2)
    for block in result.blocks:
        if any(index >= len(block.lines) for row in block.rows or () for index in row):
            raise violation("returned a row with a line that its block lacks")
    for quad in _quads(result, lines):
        for x, y in quad:
            if x > width or y > height:
                raise violation("returned a corner outside the image")


def _within(limits: Limits, name: str, actual: int) -> None:
    if actual > getattr(limits, name):
        raise violation(f"returned a result that is past {name}")


def _quads(result: Result, lines: tuple[Line, ...]) -> Iterator[Quad]:
    if result.diagnostics:
        lines += result.diagnostics.rejected
        yield from (tile.quad for tile in result.diagnostics.tiles)
    yield from (block.quad for block in result.blocks)
    for line in lines:
        yield line.quad
        for word in line.words:
            yield word.quad
            if word.characters:
                yield from (character.quad for character in word.characters)
    for warning in result.warnings:
        yield from warning.quads
    for table in result.tables or ():
        yield table.quad
        yield from (cell.quad for row in table.rows for cell in row)
