"""The request loop: one reply for each request, in order."""

import gc
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from pipeocr.loaded import LoadedBundle, Settings, contained
from pipeocr.runtime.guard import Guard
from pipeocr.runtime.validation import parsed, refusal
from pipeocr_protocol import DEFAULT_LIMITS, Exported, OcrError, Reply, RequestId, Result, Stage, framing

from . import intake
from .channel import Channel, Envelope
from .codecs import confined, limit_pillow
from .intake import Incoming


def serve(channel: Channel, settings: Settings, warm_with_page: bool) -> int:
    """Answer until the input ends, and return the exit status."""
    envelope = None
    try:
        with contained("request"):
            try:
                loaded = LoadedBundle(settings)
                with contained("load"):
                    limit_pillow(loaded.limits)
            except OcrError as error:
                if not (envelope := channel.receive(DEFAULT_LIMITS)):
                    _log(error)
                    return 0
                raise
            gc.freeze()
            gc.enable()
            while envelope := channel.receive(loaded.limits):
                _answer(channel, loaded, envelope, warm_with_page)
                envelope, warm_with_page = None, False
    except OcrError as error:
        with suppress(OcrError):
            channel.send(_failure(intake.id_of(envelope) if envelope else None, error))
        _log(error)
        return 1
    return 0


def _log(error: OcrError) -> None:
    with suppress(OSError):
        print(f"ocr_worker: {error}", file=sys.stderr)


def _answer(channel: Channel, loaded: LoadedBundle, envelope: Envelope, warm_with_page: bool) -> None:
    """Send one reply. An error that escapes from here ends the worker."""
    try:
        request = intake.request_in(envelope)
    except OcrError as error:
        intake.check_payload_length(envelope, None, loaded.limits)
        channel.skip(envelope.payload_bytes)
        reply = _failure(intake.id_of(envelope), error), b""
    else:
        intake.check_payload_length(envelope, request, loaded.limits)
        if warm_with_page and request.op == "info":
            from .warm_up import read_a_page

            with contained("load"):
                read_a_page(loaded)
        reply = _Task(channel, loaded, request, channel.take(envelope.payload_bytes)).reply()
    loaded.wait()  # a bundle that fails to load is the reply to the first request, whatever that was
    channel.send(*reply)


def _failure(id: RequestId | None, error: OcrError) -> bytes:
    return msgspec.json.encode(Reply(id=id, ok=False, error=error.failure))


class _Task:
    """One well-formed request, and a method for each operation."""

    def __init__(self, channel: Channel, loaded: LoadedBundle, request: Incoming, payload: bytes) -> None:
        self._channel, self._loaded, self._request = channel, loaded, request
        self._source = payload if request.image.path is None else Path(request.image.path)
        self._guard = Guard(loaded.limits.lowered_by(request.limits))

    def reply(self) -> tuple[bytes, bytes]:
        """The JSON and the payload."""
        operation: Callable[[], tuple[bytes, bytes]] = getattr(self, f"_{self._request.op}")
        try:
            with contained("request"):
                return operation()
        except OcrError as error:
            return _failure(self._request.id, error), b""

    def _read(self) -> tuple[bytes, bytes]:
        from pipeocr import imaging

        options = self._loaded.options_for(self._request.options)
        with self._guard.stage("decode"), self._confined("decode"):
            page = imaging.decode(self._source, self._request.image, self._guard, options)
        self._source = b""  # a payload may be as large as its pixels
        json = self._success(self._loaded.read(page, options, self._guard))
        self._guard.limits.check("max_output_bytes", len(json), "reply", "the reply has {} bytes")
        return json, b""

    def _info(self) -> tuple[bytes, bytes]:
        return self._success(self._loaded.warm()), b""

    def _inspect(self) -> tuple[bytes, bytes]:
        from pipeocr import imaging

        with self._guard.stage("decode"), self._confined("decode"):
            return self._success(imaging.inspect(self._source, self._request.image, self._guard)), b""

    def _export(self) -> tuple[bytes, bytes]:
        from pipeocr.export import FORMATS, export

        request = self._request
        if request.format is None or request.results is None:
            raise refusal("export needs format and results")
        if not self._channel.is_framed:
            raise refusal("export needs a framed request, since the file is the reply's payload")
        results = (parsed(result, Result) for result in request.results)
        with self._confined("export"):
            file = export(
                request.format,
                results,
                self._source or None,
                request.image,
                self._guard,
                break_signatures=request.break_signatures,
            )
        if len(file) > framing.MAX_LENGTH:
            raise OcrError.over_limit("export", "max_export_bytes", framing.MAX_LENGTH, len(file), "{} bytes")
        return self._success(Exported(request.format, FORMATS[request.format].media_type)), file

    def _success(self, result: object) -> bytes:
        return msgspec.json.encode(Reply(id=self._request.id, ok=True, result=result))

    def _confined(self, stage: Stage) -> AbstractContextManager[None]:
        return confined(
            self._guard, stage, lambda error: self._channel.send(_failure(self._request.id, error))
        )
