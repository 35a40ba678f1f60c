"""The request loop: one reply for each request, in order."""

from pathlib import Path

import msgspec

from pipeocr.guard import Guard
from pipeocr.reader import Reader, Settings
from pipeocr_protocol import DEFAULT_LIMITS, Exported, OcrError, Reply, Request

from .channel import Channel


def serve(channel: Channel, settings: Settings) -> int:
    """Answer until the input ends, and return the exit status."""
    try:
        try:
            reader = Reader(settings)
            reader.wait()
        except OcrError:
            if not channel.receive(DEFAULT_LIMITS):
                return 0
            raise
        while envelope := channel.receive(reader.limits):
            payload = channel.take(envelope.payload_bytes)
            id = None
            try:
                request = msgspec.json.decode(envelope.json, type=Request)
                id = request.id
                result, file = _perform(reader, request, payload)
                channel.send(msgspec.json.encode(Reply(id=id, ok=True, result=result)), file)
            except msgspec.DecodeError as error:
                failure = OcrError.of("invalid_request", "request", str(error)).failure
                channel.send(msgspec.json.encode(Reply(ok=False, error=failure)))
            except OcrError as error:
                channel.send(msgspec.json.encode(Reply(id=id, ok=False, error=error.failure)))
    except OcrError as error:
        channel.send(msgspec.json.encode(Reply(ok=False, error=error.failure)))
        return 1
    return 0


def _perform(reader: Reader, request: Request, payload: bytes) -> tuple[object, bytes]:
    from pipeocr import imaging

    guard = Guard(reader.limits.lowered_by(request.limits))
    source = payload if request.image.path is None else Path(request.image.path)
    if request.op == "info":
        return reader.warm(), b""
    if request.op == "export":
        from pipeocr import export

        assert request.format and request.results
        with guard.stage("export"):
            data = source.read_bytes() if isinstance(source, Path) else source
            file = export.export(request.format, request.results, data or None)
        return Exported(request.format, export.FORMATS[request.format].media_type), file
    options = reader.options_for(request.options)
    with guard.stage("decode"):
        if request.op == "inspect":
            return imaging.inspect(source, request.image, guard), b""
        page = imaging.decode(source, request.image, guard)
    return reader.read(page, options, guard), b""
