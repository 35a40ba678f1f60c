"""Puts recognised lines in order, groups them into blocks and finds tables."""

from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr_protocol import Block, Line, Rotation, Table

from .blocks import blocks_of
from .passages import passages_of
from .pieces import as_lines, pieces_of
from .regions import regions_of, rows_of
from .runs import Row, runs_of
from .upright import UprightPage, corners_of, upright

T = TypeVar("T")


class Arrangement(NamedTuple):
    blocks: tuple[Block, ...]
    text: str
    tables: tuple[Table, ...] | None


def arrange(
    lines: Sequence[Line],
    pixels: Raster,
    *,
    order: Literal["reading", "position"],
    rotation: Rotation,
    tables: bool,
    right_to_left: bool,
    guard: Guard | None = None,
) -> Arrangement:
    """Order the lines of one page, which `rotation` would set upright."""
    lines = sorted(lines, key=_position)
    if not lines or (order == "position" and not tables):
        return _by_position(lines, () if tables else None)

    def checked(step: T) -> T:
        if guard:
            guard.checkpoint("arrange")
        return step

    page = upright(lines, pixels, rotation, right_to_left)
    pieces = checked(pieces_of(lines, page))
    passages = checked(passages_of(checked(runs_of(pieces, page))))
    regions = list(map(checked, regions_of(passages, page)))
    found = None
    if tables:
        from .tables import tables_of

        found = checked(tables_of(pieces, regions, page))
    if order == "position":
        return _by_position(lines, found)
    blocks = [block for region in regions for rows in rows_of(checked(region)) for block in blocks_of(rows)]
    text = "\n\n".join("\n".join(" ".join(run.text for run in row) for row in block) for block in blocks)
    return Arrangement(_outlined(blocks, page), text, found)


def _position(line: Line) -> tuple[object, ...]:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = line.quad
    return min(y0, y1, y2, y3), min(x0, x1, x2, x3), line.quad, line.text


def _by_position(lines: Sequence[Line], tables: tuple[Table, ...] | None) -> Arrangement:
    blocks = tuple(Block(line.quad, (line,), rows=((0,),)) for line in lines)
    return Arrangement(blocks, "\n".join(line.text for line in lines), tables)


def _outlined(blocks: list[list[Row]], page: UprightPage) -> tuple[Block, ...]:
    """Each block with its lines, in a rectangle that is turned as the page is."""
    pieces = [[piece for row in block for run in row for piece in run.pieces] for block in blocks]
    lines = as_lines([piece for block in pieces for piece in block], page)
    counts = np.array([len(block) for block in pieces])
    starts = np.cumsum(counts) - counts
    points = page.from_image(corners_of(lines)).reshape(-1, 2)
    boxes = np.hstack([np.minimum.reduceat(points, 4 * starts), np.maximum.reduceat(points, 4 * starts)])
    quads = page.quads(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))
    return tuple(
        Block(quad if count > 1 else lines[start].quad, tuple(lines[start : start + count]), rows=rows)
        for quad, start, count, rows in zip(
            quads, starts.tolist(), counts.tolist(), map(_indexes, blocks), strict=True
        )
    )


def _indexes(block: list[Row]) -> tuple[tuple[int, ...], ...]:
    numbers = count()
    return tuple(tuple(next(numbers) for run in row for _ in run.pieces) for row in block)
