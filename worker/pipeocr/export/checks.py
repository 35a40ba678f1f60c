"""Bounds on what goes in and what comes out. A result may come from anywhere."""

import io
from collections.abc import Iterator
from typing import Any

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import OcrError, Quad, Result

from .upgrade import upgraded

# Far beyond any real page, and small enough for every format's numbers.
MAX_SIDE = 10_000_000
MAX_TABLES = 1000


class Output(io.BytesIO):
    """A file in memory that cannot grow past `max_export_bytes`."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    def make_room(self, size: int) -> None:
        self._guard.limits.check("max_export_bytes", size, "export", "the export has at least {} bytes")

    def write(self, data: Any, /) -> int:
        self.make_room(self.tell() + len(data))
        return super().write(data)


def refusal(message: str) -> OcrError:
    return OcrError.of("invalid_request", "export", message)


def checked(result: Result) -> Result:
    """The result in the form that every format expects, if it can be right."""
    width, height = result.width, result.height
    if not 0 <= result.page < result.page_count:
        raise refusal("a result's page must be from 0 to below its page_count")
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise refusal(f"a result's width and height must be from 1 to {MAX_SIDE:,}")
    if not all(0 < dpi < 1e12 for dpi in result.dpi or ()):
        raise refusal("a result's dpi must be a positive resolution")
    if not all(0 <= x <= width and 0 <= y <= height for quad in _quads(result) for x, y in quad):
        raise refusal("a result has a corner outside its page")
    if len(result.tables or ()) > MAX_TABLES:
        raise refusal(f"a result has more than {MAX_TABLES:,} tables")
    if any(len({len(row) for row in table.rows}) > 1 for table in result.tables or ()):
        raise refusal("a result has a table whose rows differ in length")
    return upgraded(result)


def _quads(result: Result) -> Iterator[Quad]:
    for block in result.blocks:
        yield block.quad
        for line in block.lines:
            yield line.quad
            yield from (word.quad for word in line.words)
    for table in result.tables or ():
        yield table.quad
        yield from (cell.quad for row in table.rows for cell in row)
    for warning in result.warnings:
        yield from warning.quads
