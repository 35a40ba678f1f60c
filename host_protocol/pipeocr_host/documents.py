"""The calls that take several requests about one file: every page of it, and its conversion."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from pipeocr_protocol import ExportFormat, OcrError, Options, RawPixels, Request, Result, options_for_export

from .call import Call, cleaning_up, in_thread
from .exports import ExportedFile, encoded_for
from .file_version import FileVersion, require_unchanged, version_at
from .operations import Operations
from .settings import ExportSettings, ImageSettings, Settings
from .sources import Source

if TYPE_CHECKING:
    from concurrent.futures import Future


def pages(
    operations: Operations,
    whole: Call,
    image: Source,
    options: Options | None,
    numbers: Iterable[int] | None,
    settings: ImageSettings,
) -> Generator[Result, None, None]:
    with _opened(operations, whole, image, Settings(**settings)) as document:
        yield from document.pages(options or Options(), numbers)


def convert(
    operations: Operations,
    whole: Call,
    image: Source,
    format: ExportFormat,
    options: Options | None,
    numbers: Iterable[int] | None,
    settings: ExportSettings,
) -> ExportedFile:
    try:
        msgspec.convert(format, ExportFormat)
    except msgspec.ValidationError:  # now, and not after every page has been read
        raise ValueError(f"{format!r} is not an export format") from None
    results, warnings = [], {}
    with _opened(operations, whole, image, Settings(**settings)) as document:
        for result in document.pages(options_for_export(format).replaced_by(options or Options()), numbers):
            results.append(msgspec.Raw(encoded_for(format, result)))
            if result.warnings:
                warnings[result.page] = result.warnings
        file = document.export(format, results)
    file.warnings = warnings
    return file


@contextmanager
def _opened(operations: Operations, whole: Call, image: Source, settings: Settings) -> Iterator["_Document"]:
    copying = whole.include(operations.call_for(settings))
    with operations.prepared(copying, image, settings, by_path=True) as prepared:
        path = prepared.image.path
        # Even a look at a file can block for ever, on a dead network drive.
        version = copying.run_abandonably(lambda: version_at(path)) if path else None
        document = _Document(operations, whole, path or image, version, settings)
        with cleaning_up(document.stop):
            yield document


class _Document:
    """One version of one file. Each request about it has its own thread and its own deadline."""

    def __init__(
        self,
        operations: Operations,
        whole: Call,
        source: Source,
        version: FileVersion | None,
        settings: Settings,
    ) -> None:
        self._operations, self._whole, self._settings = operations, whole, settings
        self._source, self._version = source, version
        self._started: deque[tuple[Call, Future[Any]]] = deque()
        self._let_in = False

    def pages(self, options: Options, numbers: Iterable[int] | None) -> Iterator[Result]:
        """The pages in order, with as many in work as there are workers."""
        for page in range(self._count_pages()) if numbers is None else numbers:
            self._start(Request(options=options), replace(self._settings, page=page))
            if len(self._started) >= self._operations.worker_set.size:
                yield self._finish_first()
        while self._started:
            yield self._finish_first()

    def export(self, format: ExportFormat, results: Iterable[Any]) -> ExportedFile:
        self._start(Request(op="export", format=format, results=tuple(results)), self._settings)
        file: ExportedFile = self._finish_first()
        return file

    def stop(self) -> None:
        """Cancel the requests that nobody will ask for, and wait until their workers let go of the file."""
        if self._operations.worker_set.inherited:
            return
        for call, _ in self._started:
            call.cancel()
        for _, future in self._started:
            future.exception()

    def _count_pages(self) -> int:
        if isinstance(self._source, RawPixels):
            return 1
        self._start(Request(op="inspect"), self._settings)
        return int(self._finish_first().page_count)

    def _start(self, request: Request, settings: Settings) -> None:
        # A document that has been let in is not refused halfway.
        call, work = self._operations.admit(request, self._source, settings, bounded=not self._let_in)
        self._let_in = True

        def work_on_one_version() -> Any:
            try:
                outcome = work()
            except OcrError as error:
                if error.stage != "host":  # a changed file is the likelier cause of a worker's complaint
                    self._require_unchanged(call)
                raise
            self._require_unchanged(call)
            return outcome

        future = in_thread(call, work_on_one_version)
        future.add_done_callback(lambda _: self._whole.wake())
        self._started.append((call, future))

    def _require_unchanged(self, call: Call) -> None:
        if isinstance(path := self._source, str):
            call.run_abandonably(lambda: require_unchanged(path, self._version))

    def _finish_first(self) -> Any:
        self._operations.worker_set.require_own_process()
        self._whole.wait_for(lambda: self._started[0][1].done() or None)
        return self._started.popleft()[1].result()
