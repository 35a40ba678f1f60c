"""OCR inside the caller's process: the lifecycle and the one admission slot."""

import copy
import math
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

import msgspec

from pipeocr.bundles import DEFAULT_BUNDLE, Precision
from pipeocr.loaded import MOST_THREADS, LoadedBundle, Settings, contained
from pipeocr.runtime.guard import Guard
from pipeocr.runtime.validation import validated
from pipeocr_protocol import Image, Info, Inspection, Limits, OcrError, Options, Result

if TYPE_CHECKING:
    from pipeocr.imaging.sources import File, Source


class _Arguments(msgspec.Struct, frozen=True):
    threads: Annotated[int, msgspec.Meta(ge=1, le=MOST_THREADS)] | None
    precision: Precision | None
    provider: str
    limits: Limits | None
    options: Options | None


class _Keywords(msgspec.Struct, frozen=True):
    timeout: Annotated[float, msgspec.Meta(ge=0, le=1e9)] | None
    limits: Limits | None
    options: Options | None = None
    image: Image = Image()
    channels: Literal["rgb", "bgr"] = "rgb"


class Engine:
    """A verified bundle with its sessions warm. It reads one image at a time, and fails with `OcrError`."""

    def __init__(
        self,
        bundle: str | os.PathLike[str] = DEFAULT_BUNDLE,
        *,
        models: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        precision: Precision | None = None,
        provider: str = "cpu",
        limits: Limits | None = None,
        options: Options | None = None,
    ) -> None:
        with contained("load"):
            given = validated(_Arguments(threads, precision, provider, limits, options), _Arguments)
            self._settings = Settings(
                bundle=os.fspath(bundle),
                models=None if models is None else Path(models),
                threads=given.threads,
                precision=given.precision,
                provider=given.provider,
                limits=given.limits or Limits(),
                options=given.options or Options(),
            )
            loaded = LoadedBundle(self._settings)
            try:
                loaded.options_for(Options())
                self._info = loaded.warm()
            except BaseException:
                loaded.close()
                raise
        self._loaded: LoadedBundle | None = loaded
        self._closing = False
        self._slot = threading.Lock()
        _engines.add(self)

    @property
    def info(self) -> Info:
        """The versions, models and limits, as they were at creation. It outlives `close`."""
        return copy.deepcopy(self._info)

    def read(
        self,
        image: "Source",
        options: Options | None = None,
        *,
        page: int | None = None,
        dpi: float | None = None,
        apply_exif: bool = True,
        channels: Literal["rgb", "bgr"] = "rgb",
        timeout: float | None = None,
        limits: Limits | None = None,
        cancel: threading.Event | None = None,
        password: str | None = None,
    ) -> Result:
        """Read a path, a file's bytes, a binary stream, a Pillow image, a NumPy array or `RawPixels`.

        `page` counts from 0, and `dpi` and `password` are for PDF. `channels` is an array's order.
        `timeout`, in seconds, and `limits` can only lower the engine's. Setting `cancel` stops the call.
        """
        with self._admitted() as loaded:
            from pipeocr.imaging import sources

            wanted = Image(page=page, dpi=dpi, apply_exif=apply_exif, password=password)
            given = validated(_Keywords(timeout, limits, options, wanted, channels), _Keywords)
            guard = _guard(loaded, given, cancel)
            merged = loaded.options_for(given.options or Options())
            with guard.stage("decode"):
                decoded = sources.decode(image, given.image, given.channels, guard, merged)
            return loaded.read(decoded, merged, guard)

    def inspect(
        self,
        file: "File",
        *,
        timeout: float | None = None,
        limits: Limits | None = None,
        password: str | None = None,
    ) -> Inspection:
        """The format and page count of a file, with no OCR."""
        with self._admitted() as loaded:
            from pipeocr.imaging import inspect, sources

            given = validated(_Keywords(timeout, limits, image=Image(password=password)), _Keywords)
            guard = _guard(loaded, given, None)
            with guard.stage("decode"):
                return inspect(sources.path_or_bytes(file, guard), given.image, guard)

    def close(self) -> None:
        """Refuse new calls, wait for the one in progress and free the models. It can be repeated."""
        self._closing = True
        with self._slot, contained("request"):
            loaded, self._loaded = self._loaded, None
            if loaded:
                loaded.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _admitted(self) -> Iterator[LoadedBundle]:
        slot = self._slot
        has_slot = slot.acquire(blocking=False)
        try:
            if self._closing:
                raise OcrError.of("engine_closed", "request", "the engine is closed")
            if not has_slot:
                raise OcrError.of("busy", "request", "the engine is reading another image")
            with contained("request"):
                self._loaded = self._loaded or LoadedBundle(self._settings)
                yield self._loaded
        finally:
            if has_slot:
                slot.release()

    def _leave_to_parent(self) -> None:
        """A forked child has none of the models' threads, so its first call loads the models again."""
        import ctypes

        # Never freed, even at exit: freeing a session waits for its threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._loaded))
        self._loaded, self._slot = None, threading.Lock()


_engines: weakref.WeakSet[Engine] = weakref.WeakSet()


def _after_fork() -> None:
    for engine in _engines:
        engine._leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _guard(loaded: LoadedBundle, given: _Keywords, cancel: threading.Event | None) -> Guard:
    timeout = Limits(timeout_ms=None if given.timeout is None else math.ceil(given.timeout * 1000))
    return Guard(loaded.limits.lowered_by(given.limits or Limits()).lowered_by(timeout), cancel)
