"""Takes a multipart form off the wire, within bounds of size and time."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import python_multipart  # noqa: F401 (Starlette would miss it only at the first upload)
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from pipeocr_protocol import Limits, OcrError

from . import temporary

T = TypeVar("T")

# Room in a body for the other fields and the boundaries.
_FORM_BYTES = 1 << 20
_JSON_FIELDS = ("options", "regions", "exclude")
# Each holds a megabyte of memory at most, and the rest in a temporary file that has no name.
_MOST_UPLOADS = 128
# An upload claims a place for only this long, so that slow senders cannot keep the others out.
_CLAIM_S = 2


class Admission:
    """Lets in only as many uploads as there are places, so that overload is refused before it is parsed."""

    def __init__(self) -> None:
        self._started: list[float] = []

    @contextmanager
    def admitted(self, free_places: int) -> Iterator[None]:
        now = time.monotonic()
        claims = sum(now - started < _CLAIM_S for started in self._started)
        if claims >= free_places or len(self._started) >= _MOST_UPLOADS:
            raise OcrError.of("busy", "host", "the server is busy, and its queue is full")
        self._started.append(now)
        try:
            yield
        finally:
            self._started.remove(now)


async def receive_form(request: Request, kind: type[T], limits: Limits, timeout: float) -> tuple[bytes, T]:
    """The field `file`, and the others as `kind`."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise _invalid("send multipart/form-data, with the image as the field `file`")
    _check_length(int(request.headers.get("content-length", 0)), limits)
    parser = MultiPartParser(request.headers, _body(request, limits), max_files=16, max_fields=100)
    temporary.restore()
    try:
        async with asyncio.timeout(timeout):
            form = await parser.parse()
    except TimeoutError:
        raise HTTPException(408, f"the upload took more than {timeout:g} s") from None
    except OSError as error:
        raise temporary.unwritable(error) from None
    except (MultiPartException, ValueError):
        raise _invalid("the form is malformed, or has too many or too long fields") from None
    try:
        files = form.getlist("file")
        if len(files) != 1 or not isinstance(files[0], UploadFile):
            raise _invalid("send one whole image as the field `file`, with a filename")
        if not files[0].size:
            raise _invalid("the file is empty")
        fields = await _fields(form, kind)
        return await files[0].read(), fields
    finally:
        await form.close()


async def _body(request: Request, limits: Limits) -> AsyncGenerator[bytes, None]:
    length = 0
    async for chunk in request.stream():
        length += len(chunk)
        _check_length(length, limits)
        yield chunk


def _check_length(length: int, limits: Limits) -> None:
    if length > (limits.max_input_bytes or 0) + _FORM_BYTES:
        limits.check("max_input_bytes", length, "request", "the upload has at least {} bytes")


async def _fields(form: FormData, kind: Any) -> Any:
    fields: dict[str, object] = {}
    for name in kind.__struct_fields__:
        value = form.get(name)
        # `curl -F options=@file.json` and a browser's Blob both arrive as files.
        text = (
            (await value.read(_FORM_BYTES)).decode(errors="replace")
            if isinstance(value, UploadFile)
            else value
        )
        if text:
            fields[name] = _value(name, text)
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid(str(error)[:300]) from None


def _value(name: str, text: str) -> object:
    if name == "rotate" and text.isdecimal() and len(text) <= 3:
        return int(text)
    try:
        return msgspec.json.decode(text) if name in _JSON_FIELDS else text
    except (msgspec.DecodeError, RecursionError):
        raise _invalid(f"the field `{name}` is not valid JSON") from None


def _invalid(message: str) -> OcrError:
    return OcrError.of("invalid_request", "request", message)
