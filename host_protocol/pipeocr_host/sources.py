"""Turns a path, bytes, a stream or pixels into what a worker takes: a path or a payload."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, cast

from pipeocr_protocol import Image, Limits, OcrError, Pixels, RawPixels

from .call import Call
from .config import StrPath
from .process import Payload
from .spool import BudgetedWriter, Spool, writing

_CHUNK_BYTES = 1 << 20


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


Source = StrPath | bytes | bytearray | memoryview | Stream | RawPixels
# The caller's own decoder: it reads the image from its first argument and writes a PNG to its second.
Normaliser = Callable[[IO[bytes], IO[bytes]], object]


class Prepared(NamedTuple):
    image: Image
    payload: Payload = b""


class Preparer(NamedTuple):
    call: Call
    spool: Spool
    limits: Limits
    max_intermediate_bytes: int

    @contextmanager
    def prepared(self, source: Source, normaliser: Normaliser | None, *, by_path: bool) -> Iterator[Prepared]:
        """`by_path` spools bytes and streams to a file, which lasts until the block ends."""
        with ExitStack() as opened:
            if isinstance(source, str | os.PathLike) and (normaliser or not _fits_json(source)):
                source = opened.enter_context(_open_regular(Path(source)))
            if isinstance(source, RawPixels):
                if normaliser:
                    raise ValueError("raw pixels need no normaliser")
                pixels = Pixels(source.format, source.width, source.height, source.stride)
                yield Prepared(Image(pixels=pixels), _flat(source.data))
            elif isinstance(source, str | os.PathLike):
                yield Prepared(Image(path=str(Path(source).absolute())))
            elif not (isinstance(source, bytes | bytearray | memoryview) or hasattr(source, "read")):
                raise TypeError(
                    f"expected a path, bytes, a binary stream or RawPixels, not {type(source).__name__}"
                )
            elif normaliser:
                encoded = io.BytesIO(self._in_memory(source))
                with self.spool.file() as path:
                    with writing(path, "max_intermediate_bytes", self.max_intermediate_bytes) as png:
                        self.call.run_abandonably(lambda: normaliser(encoded, cast(IO[bytes], png)))
                    yield Prepared(Image(path=str(path), apply_exif=False, format="png"))
            elif by_path:
                with self.spool.file() as path:
                    with writing(path, *self._input_budget) as file:
                        self._copy(source, file)
                    yield Prepared(Image(path=str(path)))
            else:
                yield Prepared(Image(), self._in_memory(source))

    @property
    def _input_budget(self) -> tuple[str, int]:
        assert self.limits.max_input_bytes
        return "max_input_bytes", self.limits.max_input_bytes

    def _in_memory(self, source: bytes | bytearray | memoryview | Stream) -> Payload:
        if isinstance(source, bytes | bytearray | memoryview):
            data = _flat(source)
            self.limits.check("max_input_bytes", len(data), "host", "the image has {} bytes")
            return data
        memory = io.BytesIO()
        self._copy(source, BudgetedWriter(memory, *self._input_budget))
        return memory.getvalue()

    def _copy(self, source: bytes | bytearray | memoryview | Stream, sink: BudgetedWriter) -> None:
        if isinstance(source, bytes | bytearray | memoryview):
            sink.write(_flat(source))
            return

        def copy() -> None:
            while (chunk := source.read(_CHUNK_BYTES)) != b"":
                if chunk is None or isinstance(chunk, str):
                    raise TypeError("the stream must be binary and blocking")
                self.call.checkpoint()
                sink.write(chunk)

        self.call.run_abandonably(copy)


def _flat(buffer: Any) -> Payload:
    view = memoryview(buffer)
    return view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()


def _fits_json(path: StrPath) -> bool:
    """False for a name that is not valid Unicode. Such a file goes to the worker by its contents."""
    return not any("\ud800" <= character <= "\udfff" for character in str(Path(path).absolute()))


def _open_regular(path: Path) -> IO[bytes]:
    try:
        if path.is_file():  # opening a FIFO would block
            return path.open("rb")
    except OSError as error:
        raise OcrError.of("input_not_found", "host", f"the image cannot be read: {error.strerror}") from error
    raise OcrError.of("input_not_found", "host", "the image's path does not name a regular file")
