"""Each operation, written once as a blocking function. `pool.py` decides which thread runs it."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypedDict, TypeVar

import msgspec
from msgspec.structs import replace

from pipeocr_protocol import (
    Exported,
    ExportFormat,
    Format,
    Image,
    Info,
    Inspection,
    Limits,
    OcrError,
    Options,
    Request,
    Result,
)

from .call import Call, cleaning_up, in_thread
from .config import WorkerConfig
from .sources import Normaliser, Prepared, Preparer, Source
from .worker_set import WorkerSet

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
# A long document's results take far less memory as JSON, which `msgspec.Raw` passes on as it is.
Results = Result | Iterable[Result | msgspec.Raw]


class CallSettings(TypedDict, total=False):
    """The keywords of every operation. Each can lower what the configuration allows, and never raise it."""

    # Seconds, time in the queue included.
    timeout: float | None
    limits: Limits | None


class FileSettings(CallSettings, total=False):
    # For an encrypted PDF.
    password: str | None


class ImageSettings(FileSettings, total=False):
    # The resolution at which to render a PDF page.
    dpi: float | None
    apply_exif: bool


class ExportSettings(ImageSettings, total=False):
    # Let the pdf export change a signed PDF, whose signatures then no longer hold.
    break_signatures: bool


class ReadSettings(ImageSettings, total=False):
    # Which page of a PDF or TIFF, from 0.
    page: int | None
    normaliser: Normaliser | None
    # What the file is expected to be. One that is not is refused.
    format: Format | None
    width: int | None
    height: int | None


class _Settings(msgspec.Struct, frozen=True):
    """The keywords with their defaults. Building it refuses a misspelt one."""

    timeout: float | None = None
    limits: Limits | None = None
    dpi: float | None = None
    apply_exif: bool = True
    page: int | None = None
    normaliser: Normaliser | None = None
    format: Format | None = None
    width: int | None = None
    height: int | None = None
    password: str | None = None
    break_signatures: bool = False

    def applied_to(self, image: Image) -> Image:
        return replace(
            image,
            page=self.page,
            dpi=self.dpi,
            apply_exif=image.apply_exif and self.apply_exif,
            format=image.format or self.format,
            width=self.width,
            height=self.height,
            password=self.password,
        )


class ExportedFile(bytes):
    """The file that `export` made."""

    format: str
    media_type: str


class Admitted(NamedTuple, Generic[T]):
    """A call that holds a place in the queue. `work` must be run, once."""

    call: Call
    work: Callable[[], T]


class Operations:
    def __init__(self, config: WorkerConfig, worker_set: WorkerSet, *, one_shot: bool) -> None:
        self._config, self._worker_set, self._one_shot = config, worker_set, one_shot
        self._limits = config.effective_limits

    def read(self, image: Source, options: Options | None, settings: ReadSettings) -> Admitted[Result]:
        return self._admit(Request(options=options or Options()), image, _Settings(**settings))

    def info(self, settings: CallSettings) -> Admitted[Info]:
        return self._admit(Request(op="info"), None, _Settings(**settings))

    def inspect(self, image: Source, settings: FileSettings) -> Admitted[Inspection]:
        return self._admit(Request(op="inspect"), image, _Settings(**settings))

    def export(
        self,
        format: ExportFormat,
        results: Results,
        image: Source | None,
        settings: ExportSettings,
    ) -> Admitted[ExportedFile]:
        listed: Any = (results,) if isinstance(results, Result) else tuple(results)
        given = _Settings(**settings)
        request = Request(op="export", format=format, results=listed, break_signatures=given.break_signatures)
        return self._admit(request, image, given)

    def pages(
        self,
        whole: Call,
        image: Source,
        options: Options | None,
        numbers: Iterable[int] | None,
        ahead: int,
        settings: ImageSettings,
    ) -> Generator[Result, None, None]:
        """The pages in order, from one copy, with `ahead` of them in work. Each has its own deadline."""
        each = _Settings(**settings)
        request = Request(options=options or Options())
        started: deque[tuple[Call, Future[Any]]] = deque()

        def start(admitted: Admitted[Any]) -> None:
            started.append((admitted.call, in_thread(*admitted)))
            started[-1][1].add_done_callback(lambda _: whole.wake())

        def finish_first() -> Any:
            whole.wait_for(lambda: started[0][1].done() or None)
            return started.popleft()[1].result()

        def stop() -> None:
            for call, _ in started:
                call.cancel()
            for _, future in started:
                future.exception()

        limits = self._limits_for(each)
        copying = whole.include(_call_within(limits))
        with self._prepared(copying, image, each, limits, by_path=True) as prepared:
            copy = prepared.image.path or image
            with cleaning_up(stop):
                start(
                    self._admit(
                        Request(op="inspect"),
                        copy,
                        _Settings(each.timeout, each.limits, password=each.password),
                    )
                )
                count = finish_first().page_count
                for page in range(count) if numbers is None else numbers:
                    # A document that has been let in is not refused halfway.
                    start(self._admit(request, copy, replace(each, page=page), bounded=False))
                    if len(started) >= ahead:
                        yield finish_first()
                while started:
                    yield finish_first()

    def _admit(
        self, request: Request, image: Source | None, settings: _Settings, *, bounded: bool = True
    ) -> Admitted[Any]:
        request = replace(request, limits=self._limits_for(settings))
        call = _call_within(request.limits)
        self._worker_set.admit(call, bounded=bounded)
        return Admitted(call, partial(self._perform, call, request, image, settings))

    def _perform(self, call: Call, request: Request, image: Source | None, settings: _Settings) -> Any:
        with ExitStack() as stack:
            stack.callback(self._worker_set.dismiss, call)
            payload = None
            if image is not None:
                preparing = self._prepared(call, image, settings, request.limits, by_path=self._one_shot)
                where, payload = stack.enter_context(preparing)
                request = replace(request, image=settings.applied_to(where))
            if self._one_shot:
                stack.callback(self._worker_set.release_idle)  # before its file is deleted
            reply, file = self._worker_set.exchange(call, request, payload or b"")
            if reply.error:
                raise OcrError(reply.error)
            if not isinstance(reply.result, Exported):
                return reply.result
            exported = ExportedFile(file)
            exported.format, exported.media_type = reply.result.format, reply.result.media_type
            return exported

    def _prepared(
        self, call: Call, image: Source, settings: _Settings, limits: Limits, *, by_path: bool
    ) -> AbstractContextManager[Prepared]:
        preparer = Preparer(call, self._worker_set.spool, limits, self._config.max_intermediate_bytes)
        return preparer.prepared(image, settings.normaliser, by_path=by_path)

    def _limits_for(self, settings: _Settings) -> Limits:
        limits = self._limits.lowered_by(settings.limits) if settings.limits else self._limits
        return limits if settings.timeout is None else limits.lowered_by(timeout_limit(settings.timeout))


def timeout_limit(seconds: float) -> Limits:
    return Limits(timeout_ms=round(min(max(seconds * 1000, 1), 2**53)))


def _call_within(limits: Limits) -> Call:
    assert limits.timeout_ms is not None
    return Call(limits.timeout_ms / 1000)
