"""What goes into an export request, and what comes out of one."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import msgspec
from msgspec.structs import replace

from pipeocr_protocol import Line, PageWarning, Request, Result

# A long document's results take far less memory as JSON, which `msgspec.Raw` passes on as it is.
Results = Result | Iterable[Result | msgspec.Raw]


class ExportedFile(bytes):
    """The file that `export` or `convert` made."""

    format: str
    media_type: str
    # From `convert`: the warnings of each page that has any, by its number from 0.
    warnings: Mapping[int, tuple[PageWarning, ...]] = MappingProxyType({})


def encoded_for(format: str | None, result: Result) -> bytes:
    """Only `json` uses characters and diagnostics, which make a result several times as long."""
    if format != "json":
        blocks = [
            replace(block, lines=tuple(map(_without_characters, block.lines))) for block in result.blocks
        ]
        result = replace(result, blocks=tuple(blocks), diagnostics=None)
    return msgspec.json.encode(result)


def _without_characters(line: Line) -> Line:
    if not any(word.characters for word in line.words):
        return line
    return replace(line, words=tuple(replace(word, characters=None) for word in line.words))


def in_parts(request: Request) -> Iterator[Request]:
    """An export as requests whose files, joined, are the whole. Only `json`, a line a page, can be divided."""
    assert request.limits.max_request_bytes
    room = request.limits.max_request_bytes // 2  # the rest is ample for the request's other fields
    part: list[Any] = []
    size = 0
    for result in request.results or ():
        json = msgspec.Raw(encoded_for(request.format, result)) if isinstance(result, Result) else result
        if request.format == "json" and part and size + len(json) > room:
            yield replace(request, results=tuple(part))
            part, size = [], 0
        part.append(json)
        size += len(json)
    yield replace(request, results=tuple(part))
