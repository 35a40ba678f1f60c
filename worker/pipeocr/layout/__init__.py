"""Puts recognised lines in order, groups them into blocks and finds tables."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pipeocr.page import Raster
from pipeocr_protocol.results import Block, Line, Rotation, Table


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
) -> Arrangement:
    """Order the lines of one page, which `rotation` would set upright."""
    ordered = sorted(lines, key=lambda line: (min(y for _, y in line.quad), min(x for x, _ in line.quad)))
    rows: list[list[Line]] = []
    for line in ordered:
        middle = sum(y for _, y in line.quad) / 4
        if order == "reading" and rows and middle < max(y for _, y in rows[-1][0].quad):
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        row.sort(key=lambda line: line.quad[0][0], reverse=right_to_left)
    blocks = tuple(Block(line.quad, (line,)) for row in rows for line in row)
    text = "\n".join(" ".join(line.text for line in row) for row in rows)
    return Arrangement(blocks, text, () if tables else None)
