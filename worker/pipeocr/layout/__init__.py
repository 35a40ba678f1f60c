"""Puts recognised lines in order, groups them into blocks with roles, and finds tables."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.structure import blocks_of
from pipeocr.structure.blocks import Draft
from pipeocr.values.page import Raster
from pipeocr.values.upright import UprightPage
from pipeocr_protocol import Block, Line, Rotation, Table

from .passages import passages_of
from .pieces import as_lines, pieces_of
from .regions import regions_of, rows_of
from .ruby import ruby_of
from .runs import run_of, runs_of
from .skew import corners_of, upright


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
    overprint: Sequence[Line] = (),
    guard: Guard | None = None,
) -> Arrangement:
    """Order the lines of one page, which `rotation` would set upright. Stamps and watermarks come last."""
    if not lines or (order == "position" and not tables):
        return _by_position([*lines, *overprint], () if tables else None)
    lines, last = sorted(lines, key=_position), _by_position(overprint, None)
    check = partial((guard or Guard()).checkpoint, "arrange")
    page = upright(lines, pixels, rotation, right_to_left)
    pieces = pieces_of(lines, page)
    ruby = ruby_of(pieces)
    apart = {piece for row in ruby for piece in row}
    running = [[piece for piece in line if piece not in apart] for line in pieces] if ruby else pieces
    check()
    regions = list(regions_of(passages_of(runs_of(running, page)), page))
    check()
    drafts = blocks_of((rows for region in regions for rows in rows_of(region)), page)
    found = None
    if tables:
        from .tables import tables_of

        check()
        found = tables_of(pieces, regions, drafts, page)
    if order == "position":
        return _by_position([*lines, *overprint], found)
    drafts += [Draft.of([[run_of([piece]) for piece in row]], "ruby") for row in ruby]
    text = "\n\n".join([*(draft.text for draft in drafts), *last.text.splitlines()])
    return Arrangement(_finished(drafts, page) + last.blocks, text, found)


def _position(line: Line) -> tuple[object, ...]:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = line.quad
    return min(y0, y1, y2, y3), min(x0, x1, x2, x3), line.quad, line.text


def _by_position(lines: Sequence[Line], tables: tuple[Table, ...] | None) -> Arrangement:
    lines = sorted(lines, key=_position)
    blocks = tuple(Block(line.quad, (line,), ((0,),)) for line in lines)
    return Arrangement(blocks, "\n".join(line.text for line in lines), tables)


def _finished(drafts: list[Draft], page: UprightPage) -> tuple[Block, ...]:
    """Each block with its lines, in a rectangle that is turned as the page is."""
    pieces = [[piece for row in draft.rows for run in row for piece in run.pieces] for draft in drafts]
    lines = as_lines([piece for block in pieces for piece in block], page)
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    corners = page.from_image(corners_of(lines))
    boxes = np.hstack(
        [np.minimum.reduceat(corners.min(axis=1), starts), np.maximum.reduceat(corners.max(axis=1), starts)]
    )
    quads = page.quads(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
    blocks = []
    for draft, quad, start in zip(drafts, quads, starts.tolist(), strict=True):
        numbers = count()
        rows = tuple(tuple([next(numbers) for run in row for _ in run.pieces]) for row in draft.rows)
        own = tuple(lines[start : start + next(numbers)])
        blocks.append(Block(quad if len(own) > 1 else own[0].quad, own, rows, draft.role, draft.level))
    return tuple(blocks)
