"""OCR inside the caller's process: the lifecycle and the one admission slot."""

import os
import threading
from pathlib import Path
from typing import Self

from pipeocr import imaging
from pipeocr.guard import Guard
from pipeocr.reader import Precision, Reader, Settings
from pipeocr_protocol import Image, Limits, OcrError, Options, Result


class Engine:
    def __init__(
        self,
        bundle: str | os.PathLike[str] = "ppocrv6-small",
        *,
        models: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        precision: Precision | None = None,
        provider: str = "cpu",
        limits: Limits | None = None,
        options: Options | None = None,
    ) -> None:
        self._reader = Reader(
            Settings(
                bundle=os.fspath(bundle),
                models=None if models is None else Path(models),
                threads=threads,
                precision=precision,
                provider=provider,
                limits=limits or Limits(),
                options=options or Options(),
            )
        )
        self.info = self._reader.warm()
        self._slot = threading.Lock()
        self._closed = False

    def read(
        self,
        image: object,
        options: Options | None = None,
        *,
        page: int | None = None,
        limits: Limits | None = None,
        cancel: threading.Event | None = None,
    ) -> Result:
        if self._closed:
            raise OcrError.of("engine_closed", "request", "the engine is closed")
        if not self._slot.acquire(blocking=False):
            raise OcrError.of("busy", "request", "the engine is reading another image")
        try:
            guard = Guard(self._reader.limits.lowered_by(limits or Limits()), cancel)
            merged = self._reader.options_for(options or Options())
            with guard.stage("decode"):
                if hasattr(image, "save"):
                    import io

                    image.save(file := io.BytesIO(), "PNG", compress_level=0)
                    image = file.getvalue()
                source = image if isinstance(image, bytes) else Path(image)  # type: ignore[arg-type]
                decoded = imaging.decode(source, Image(page=page), guard)
            return self._reader.read(decoded, merged, guard)
        finally:
            self._slot.release()

    def close(self) -> None:
        with self._slot:
            if not self._closed:
                self._closed = True
                self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
