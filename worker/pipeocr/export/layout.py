"""Text set out on a grid of characters, so that what lines up on the page lines up in a terminal."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from statistics import median

from pipeocr_protocol import Result

from .characters import columns, one_line
from .shapes import Box, Frame, main_direction
from .text import TextWriter

# Wider than a broadsheet. It bounds the padding, whatever a result claims.
MAX_COLUMN = 600
# Figures and short labels may be aligned on the right. Justified prose only happens to end there.
MAX_FIGURE_COLUMNS = 20
# In line heights: more than the error in an edge, and less than the width of a digit.
SAME_EDGE = 0.3
GUTTER = 2
MAX_BLANK_ROWS = 2


@dataclass
class Piece:
    text: str
    box: Box
    width: int
    row: int = 0
    column: int = 0


class LayoutWriter(TextWriter):
    def page_text(self, result: Result) -> str:
        lines = [line for line in result.lines if line.text.strip()]
        if sum(len(line.text) * (-1 if line.vertical else 1) for line in lines) <= 0:
            return result.text  # vertical writing has no columns that a terminal could keep
        frame = Frame.at(main_direction(lines))
        texts = [one_line(line.text) for line in lines]
        pieces = [Piece(t, frame.box(line.quad), columns(t)) for t, line in zip(texts, lines, strict=True)]
        height = max(1, median(piece.box.height for piece in pieces))
        rows = _rows(pieces, height)
        _align(pieces, len(rows), height)
        return "\n".join(map(_row_text, rows))


def _rows(pieces: Sequence[Piece], height: float) -> list[list[Piece]]:
    """Rows from top to bottom, with empty ones for the gaps."""
    rows: list[list[Piece]] = []
    level = 0.0
    for piece in sorted(pieces, key=lambda piece: piece.box.centre[1]):
        y = piece.box.centre[1]
        if not rows or y - level > min(piece.box.height, rows[-1][0].box.height, 2 * height) / 2:
            gap = (y - level - (piece.box.height + rows[-1][0].box.height) / 2) / height if rows else 0
            rows += ([] for _ in range(1 + max(0, min(MAX_BLANK_ROWS, int(gap)))))
            level = y
        piece.row = len(rows) - 1
        rows[-1].append(piece)
    return rows


def _align(pieces: Sequence[Piece], row_count: int, height: float) -> None:
    """Give pieces that share an edge one column, far enough along to clear whatever is before any of them."""
    lefts = _shared_edges([piece.box.left for piece in pieces], SAME_EDGE * height)
    rights = _shared_edges([piece.box.right for piece in pieces], SAME_EDGE * height)
    stops: dict[tuple[float, bool], list[Piece]] = {}
    for piece, (left, on_left), (right, on_right) in zip(pieces, lefts, rights, strict=True):
        flush_right = on_right > on_left and piece.width <= MAX_FIGURE_COLUMNS
        stops.setdefault((right if flush_right else left, flush_right), []).append(piece)

    pitch = max(1, median(piece.box.width / max(1, piece.width) for piece in pieces))
    # For each row, where its last piece so far ends, on the page and on the grid.
    last = [(-math.inf, 0)] * row_count
    # The same for every piece so far, since none may overhang a column that it does not reach.
    ends: list[tuple[float, int]] = []
    origin = min(left for left, _ in lefts)
    x, column = origin, 0.0
    for (edge, flush_right), members in sorted(stops.items()):
        clear = (piece for piece in members if last[piece.row][0] < piece.box.left + height)
        needed = max((last[piece.row][1] + flush_right * piece.width for piece in clear), default=0)
        while ends and ends[0][0] < edge - height:
            needed = max(needed, heappop(ends)[1])
        # A stop that was pushed along takes the next with it, but only half way, so that pushes die out.
        column = min(MAX_COLUMN, max(needed, (edge - origin) / pitch, column + (edge - x) / pitch / 2))
        x = edge
        for piece in members:
            piece.column = round(column) - flush_right * piece.width
            last[piece.row] = piece.box.right, piece.column + piece.width + GUTTER
            heappush(ends, last[piece.row])


def _shared_edges(edges: Sequence[float], tolerance: float) -> list[tuple[float, int]]:
    """For each edge, the stop that it belongs to and how many share that. Crowded stops choose first."""
    order = sorted(range(len(edges)), key=edges.__getitem__)
    ordered = [edges[index] for index in order]
    near = [range(bisect_left(ordered, x - tolerance), bisect_right(ordered, x + tolerance)) for x in ordered]
    stops: dict[int, tuple[float, int]] = {}
    for seed in sorted(range(len(order)), key=lambda place: -len(near[place])):
        if order[seed] not in stops:
            members = [order[place] for place in near[seed] if order[place] not in stops]
            stops.update(dict.fromkeys(members, (edges[members[len(members) // 2]], len(members))))
    return [stops[index] for index in range(len(edges))]


def _row_text(row: Sequence[Piece]) -> str:
    parts: list[str] = []
    cursor = 0
    for piece in sorted(row, key=lambda piece: piece.box.left):
        padding = max(piece.column - cursor, 1 if parts else 0)
        parts.append(" " * padding + piece.text)
        cursor += padding + piece.width
    return "".join(parts)
