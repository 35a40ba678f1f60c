"""Each operation, written once as a blocking function. `pool.py` decides which thread runs it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from pipeocr_protocol import ExportFormat, Info, Inspection, Limits, OcrError, Options, Request, Result

from .call import Call
from .config import WorkerConfig
from .exports import ExportedFile, Results, in_parts
from .process import Payload
from .settings import CallSettings, ExportSettings, FileSettings, ReadSettings, Settings, timeout_limit
from .sources import Prepared, Preparer, Source
from .worker_set import WorkerSet

T = TypeVar("T")


class Admitted(NamedTuple, Generic[T]):
    """A call that holds a place in the queue. `work` must be run, once."""

    call: Call
    work: Callable[[], T]


class Operations:
    def __init__(self, config: WorkerConfig, worker_set: WorkerSet, *, one_shot: bool) -> None:
        self.worker_set = worker_set
        self._config, self._one_shot = config, one_shot
        self._limits = config.effective_limits

    def read(self, image: Source, options: Options | None, settings: ReadSettings) -> Admitted[Result]:
        return self.admit(Request(options=options or Options()), image, Settings(**settings))

    def info(self, settings: CallSettings) -> Admitted[Info]:
        return self.admit(Request(op="info"), None, Settings(**settings))

    def inspect(self, image: Source, settings: FileSettings) -> Admitted[Inspection]:
        return self.admit(Request(op="inspect"), image, Settings(**settings))

    def export(
        self, format: ExportFormat, results: Results, image: Source | None, settings: ExportSettings
    ) -> Admitted[ExportedFile]:
        listed: Any = (results,) if isinstance(results, Result) else tuple(results)
        return self.admit(Request(op="export", format=format, results=listed), image, Settings(**settings))

    def admit(
        self, request: Request, image: Source | None, settings: Settings, *, bounded: bool = True
    ) -> Admitted[Any]:
        request = replace(request, limits=self._limits_for(settings))
        call = self.call_for(settings)
        self.worker_set.admit(call, bounded=bounded)
        return Admitted(call, partial(self._perform, call, request, image, settings))

    def call_for(self, settings: Settings) -> Call:
        """A deadline that starts now."""
        timeout_ms = self._limits_for(settings).timeout_ms
        assert timeout_ms is not None
        return Call(timeout_ms / 1000)

    def prepared(
        self, call: Call, image: Source, settings: Settings, *, by_path: bool
    ) -> AbstractContextManager[Prepared]:
        limits = self._limits_for(settings)
        preparer = Preparer(call, self.worker_set.spool, limits, self._config.max_intermediate_bytes)
        return preparer.prepared(image, settings.normaliser, by_path=by_path)

    def _perform(self, call: Call, request: Request, image: Source | None, settings: Settings) -> Any:
        with ExitStack() as stack:
            stack.callback(self.worker_set.dismiss, call)
            payload: Payload = b""
            if image is not None:
                where, payload = stack.enter_context(
                    self.prepared(call, image, settings, by_path=self._one_shot)
                )
                request = replace(request, image=settings.applied_to(where))
            if self._one_shot:
                stack.callback(self.worker_set.release_idle)  # before its file is deleted
            if request.op == "export":
                return self._export(
                    call, replace(request, break_signatures=settings.break_signatures), payload
                )
            return self._exchange(call, request, payload)[0]

    def _export(self, call: Call, request: Request, payload: Payload) -> ExportedFile:
        parts = []
        for part in in_parts(request):
            result, data = self._exchange(call, part, payload)
            parts.append(data)
            request.limits.check(
                "max_export_bytes", sum(map(len, parts)), "host", "the file has at least {} bytes"
            )
        file = ExportedFile(b"".join(parts))
        file.format, file.media_type = result.format, result.media_type
        return file

    def _exchange(self, call: Call, request: Request, payload: Payload) -> tuple[Any, bytes]:
        reply, file = self.worker_set.exchange(call, request, payload)
        if reply.error:
            raise OcrError(reply.error)
        return reply.result, file

    def _limits_for(self, settings: Settings) -> Limits:
        limits = self._limits.lowered_by(settings.limits) if settings.limits else self._limits
        return limits if settings.timeout is None else limits.lowered_by(timeout_limit(settings.timeout))
