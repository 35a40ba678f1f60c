"""From an envelope to a request that makes sense, before a byte of its payload is read."""

from contextlib import suppress

import msgspec

from pipeocr.runtime.validation import parsed, refusal
from pipeocr_protocol import Image, Limits, OcrError, Request, RequestId

from .channel import Envelope


class Incoming(Request, frozen=True):
    """A request whose results stay as JSON until each is needed, so a long export takes little memory."""

    results: tuple[msgspec.Raw, ...] | None = None  # type: ignore[assignment]


class _Identified(msgspec.Struct):
    id: RequestId | None = None


def id_of(envelope: Envelope) -> RequestId | None:
    """The id of a request that may be wrong in every other way."""
    with suppress(OcrError):
        return parsed(envelope.json, _Identified).id
    return None


def request_in(envelope: Envelope) -> Incoming:
    request = parsed(envelope.json, Incoming)
    image, has_payload = request.image, envelope.payload_bytes > 0
    if image.path is not None and (has_payload or image.pixels):
        raise refusal("give image.path or a payload, not both")
    if request.op != "export" and (request.format is not None or request.results is not None):
        raise refusal("format and results belong to export; a file's own format is image.format")
    if request.break_signatures and request.op != "export":
        raise refusal("break_signatures belongs to export")
    if request.op == "info" and (has_payload or image != Image()):
        raise refusal("info takes no image")
    if request.op == "inspect" and image.pixels:
        raise refusal("inspect takes a file, not raw pixels")
    if image.pixels and image.format:
        raise refusal("image.format is for a file; raw pixels have image.pixels.format")
    if request.op in ("read", "inspect") and image.path is None and not has_payload:
        raise refusal("there is no image: give image.path, or a payload of at least one byte")
    return request


def check_payload_length(envelope: Envelope, request: Incoming | None, limits: Limits) -> None:
    """Encoded files go by `max_input_bytes`. Raw pixels may also have four bytes for each of `max_pixels`."""
    pixels = request.image.pixels if request else None
    if request is None or pixels:
        assert limits.max_pixels
        if envelope.payload_bytes <= 4 * limits.max_pixels:
            return
    if pixels:
        limits.check("max_pixels", pixels.width * pixels.height, "request", "the image has {} pixels")
    limits.check("max_input_bytes", envelope.payload_bytes, "request", "the payload has {} bytes")
