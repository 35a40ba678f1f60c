"""Results in, files out: one module a format, imported when it is first used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

import msgspec

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import DEFAULT_LIMITS, Image, Options, Result, options_for_export

from .checks import Output, checked, refusal
from .writer import Writer

__all__ = ["FORMATS", "FileFormat", "Writer", "export", "writer"]


@dataclass(frozen=True)
class FileFormat:
    suffix: str
    media_type: str
    # What to ask of `read`, wherever the user has not said otherwise.
    options: Options = field(default_factory=Options)
    # It shows the image, so only a process that may decode one can make it.
    needs_source: bool = False
    # A file holds one page, and not a document.
    single_page: bool = False


_FILES = {
    "text": FileFormat(".txt", "text/plain; charset=utf-8"),
    "json": FileFormat(".json", "application/x-ndjson"),
    "layout": FileFormat(".layout.txt", "text/plain; charset=utf-8"),
    "md": FileFormat(".md", "text/markdown; charset=utf-8"),
    "tsv": FileFormat(".tsv", "text/tab-separated-values; charset=utf-8"),
    "hocr": FileFormat(".hocr", "application/xhtml+xml"),
    "alto": FileFormat(".alto.xml", "application/alto+xml"),
    "pdf": FileFormat(".pdf", "application/pdf", needs_source=True),
    "csv": FileFormat(".csv", "text/csv; charset=utf-8"),
    "overlay": FileFormat(".overlay.png", "image/png", needs_source=True, single_page=True),
}
FORMATS = {name: replace(file, options=options_for_export(name)) for name, file in _FILES.items()}


def export(
    format: str,
    results: Iterable[Result],
    source: bytes | Path | None = None,
    image: Image | None = None,
    guard: Guard | None = None,
    *,
    break_signatures: bool = False,
) -> bytes:
    """One file from the results of one document, which are taken one at a time.

    `pdf` and `overlay` also need the `source` that was read and, if `read` had one, its `image`.
    `pdf` refuses to change a signed PDF, unless `break_signatures`.
    """
    guard = guard or Guard(msgspec.structs.replace(DEFAULT_LIMITS, timeout_ms=None))
    output = Output(guard)
    with guard.stage("export"):
        if not _named(format).needs_source:
            pages = writer(format)
            output.write(pages.head())
            for result in _within_limits(results, guard):
                output.write(pages.page(result))
            output.write(pages.tail())
        elif source is None:
            raise refusal(f"{format} needs the image or document that was read")
        else:
            write = import_module(f".{format}", __name__).write
            settings = {"break_signatures": break_signatures} if format == "pdf" else {}
            write(
                output,
                map(checked, _within_limits(results, guard)),
                source,
                image or Image(),
                guard,
                **settings,
            )
    return output.getvalue()


def writer(format: str) -> Writer:
    """A writer for one document, in any format that needs no source."""
    if _named(format).needs_source:
        raise refusal(f"{format} needs the source: call export")
    made: Writer = getattr(import_module(f".{format}", __name__), f"{format.title()}Writer")()
    return made


def _named(format: str) -> FileFormat:
    if format not in FORMATS:
        raise refusal(f"format must be one of {', '.join(FORMATS)}")
    return FORMATS[format]


def _within_limits(results: Iterable[Result], guard: Guard) -> Iterator[Result]:
    for result in results:
        guard.checkpoint("export")
        guard.limits.check("max_regions", len(result.lines), "export", "a result has {} lines")
        yield result
