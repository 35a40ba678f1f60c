"""Text set out on a grid of characters, so that what lines up on the page lines up in a terminal."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from statistics import median

from pipeocr.values.script import breadth
from pipeocr_protocol import Result

from .characters import one_line
from .shapes import Bounds, Frame, main_direction, printed_rows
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
class Snippet:
    text: str
    box: Bounds
    width: int
    row: int = 0
    column: int = 0


class LayoutWriter(TextWriter):
    def page_text(self, result: Result) -> str:
        lines = [line for line in result.lines if line.text.strip()]
        if sum(len(line.text) * (-1 if line.vertical else 1) for line in lines) <= 0:
            return result.text  # vertical writing has no columns that a terminal could keep
        frame = Frame.at(main_direction(lines))
        printed = [
            [Snippet(text := one_line(line.text), frame.box(line.quad), breadth(text)) for line in row]
            for block in result.blocks
            for row in printed_rows(block)
        ]
        snippets = [snippet for row in printed for snippet in row]
        height = max(1, median(snippet.box.height for snippet in snippets))
        rows = _on_grid(printed, height)
        _align(snippets, len(rows), height)
        return "\n".join(map(_row_text, rows))


def _on_grid(printed: list[list[Snippet]], height: float) -> list[list[Snippet]]:
    """The grid's rows: printed ones of blocks that stand side by side share one, and gaps leave some empty."""
    grid: list[list[Snippet]] = []
    last = None
    leads = (min((snippet.box for snippet in row), key=lambda box: box.height) for row in printed)
    for box, row in sorted(zip(leads, printed, strict=True), key=lambda pair: pair[0].centre[1]):
        step = box.centre[1] - last.centre[1] if last else 0
        if not last or step > min(box.height, last.height, 2 * height) / 2:
            gap = (box.top - last.bottom) / height if last else 0
            grid += ([] for _ in range(1 + max(0, min(MAX_BLANK_ROWS, int(gap)))))
            last = box
        for snippet in row:
            snippet.row = len(grid) - 1
        grid[-1] += row
    return grid


def _align(snippets: Sequence[Snippet], row_count: int, height: float) -> None:
    """Give snippets that share an edge one column, far enough along to clear whatever is before any of them."""
    lefts = _shared_edges([snippet.box.left for snippet in snippets], SAME_EDGE * height)
    rights = _shared_edges([snippet.box.right for snippet in snippets], SAME_EDGE * height)
    stops: dict[tuple[float, bool], list[Snippet]] = {}
    for snippet, (left, on_left), (right, on_right) in zip(snippets, lefts, rights, strict=True):
        flush_right = on_right > on_left and snippet.width <= MAX_FIGURE_COLUMNS
        stops.setdefault((right if flush_right else left, flush_right), []).append(snippet)

    pitch = max(1, median(snippet.box.width / max(1, snippet.width) for snippet in snippets))
    # For each row, where its last snippet so far ends, on the page and on the grid.
    last = [(-math.inf, 0)] * row_count
    # The same for every snippet so far, since none may overhang a column that it does not reach.
    ends: list[tuple[float, int]] = []
    origin = min(left for left, _ in lefts)
    x, column = origin, 0.0
    for (edge, flush_right), members in sorted(stops.items()):
        clear = (snippet for snippet in members if last[snippet.row][0] < snippet.box.left + height)
        needed = max((last[snippet.row][1] + flush_right * snippet.width for snippet in clear), default=0)
        while ends and ends[0][0] < edge - height:
            needed = max(needed, heappop(ends)[1])
        # A stop that was pushed along takes the next with it, but only half way, so that pushes die out.
        column = min(MAX_COLUMN, max(needed, (edge - origin) / pitch, column + (edge - x) / pitch / 2))
        x = edge
        for snippet in members:
            snippet.column = round(column) - flush_right * snippet.width
            last[snippet.row] = snippet.box.right, snippet.column + snippet.width + GUTTER
            heappush(ends, last[snippet.row])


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


def _row_text(row: Sequence[Snippet]) -> str:
    parts: list[str] = []
    cursor = 0
    for snippet in sorted(row, key=lambda snippet: snippet.box.left):
        padding = max(snippet.column - cursor, 1 if parts else 0)
        parts.append(" " * padding + snippet.text)
        cursor += padding + snippet.width
    return "".join(parts)
