"""Upright boxes on a straightened page, and who is next to whom."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from operator import attrgetter
from statistics import median_high

from pipeocr.values.text import OVERHANG, TALL, B, TextBox, bands

# In sizes. Lines whose middles are nearer than this are on one row.
SAME_ROW = 0.45


by_left = attrgetter("left")
by_top = attrgetter("top")


def level(a: TextBox, b: TextBox) -> bool:
    """Whether two lines of text are on one row."""
    return abs(a.top + a.bottom - b.top - b.bottom) < SAME_ROW * (a.size + b.size)


def misalignment(a: TextBox, b: TextBox) -> float:
    """How far two boxes are from sharing a left edge, a right edge or a centre."""
    return min(abs(a.left - b.left), abs(a.right - b.right), abs(a.centre - b.centre))


def chains(boxes: Iterable[B], following: dict[B, B]) -> Iterator[list[B]]:
    """Each box that follows no other, with all that follow it in turn."""
    continued = set(following.values())
    for box in boxes:
        if box not in continued:
            chain = [box]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield chain


def above(boxes: Iterable[B]) -> dict[B, list[B]]:
    """For each box, from the top down, the boxes that it would see by looking straight up."""
    ordered = sorted(boxes, key=by_top)
    return _in_sight(ordered, [(box.left, box.right) for box in ordered])


def before(boxes: Iterable[B]) -> dict[B, B]:
    """For each box, from left to right, the nearest one to the left of its middle, if there is any."""
    ordered = sorted(boxes, key=by_left)
    cores = [(box.top + OVERHANG * box.size, box.bottom - OVERHANG * box.size) for box in ordered]
    nearest = attrgetter("right")
    return {box: max(seen, key=nearest) for box, seen in _in_sight(ordered, cores).items() if seen}


def _in_sight(boxes: list[B], spans: list[tuple[float, float]]) -> dict[B, list[B]]:
    """Lay the spans over one another in turn, and note which ones each of them covers."""
    edges = [-inf]
    owners: list[B | None] = [None]
    seen = {}
    for box, (start, stop) in zip(boxes, spans, strict=True):
        first, last = bisect_left(edges, start), bisect_right(edges, stop)
        covered = owners[first - 1 : last]
        edges[first:last] = start, stop
        owners[first:last] = box, covered[-1]
        seen[box] = [owner for owner in dict.fromkeys(covered) if owner]
    return seen


def strips(boxes: Iterable[B]) -> list[list[B]]:
    """Part the boxes wherever white runs from top to bottom."""
    groups: list[list[B]] = []
    reach = -inf
    for box in sorted(boxes, key=by_left):
        if box.left >= reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, box.right)
    return groups


def rows(boxes: Sequence[B]) -> list[list[B]]:
    """Lines of text in rows. One as tall as several rows, such as a drop capital, joins the first of them."""
    tall = TALL * median_high(box.size for box in boxes)
    found = _level_groups(box for box in boxes if box.bottom - box.top <= tall)
    middles = [row[0].middle for row in found]
    alone = []
    for box in boxes:
        if box.bottom - box.top > tall:
            index = bisect_left(middles, box.top)
            if index < len(found) and middles[index] < box.bottom:
                found[index].append(box)
            else:
                alone.append(box)
    found = sorted(found + bands(alone), key=lambda row: row[0].middle)
    return [sorted(row, key=by_left) for row in found]


def _level_groups(boxes: Iterable[B]) -> list[list[B]]:
    groups: list[list[B]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        # Compared with the middle one so far, a row may drift a little but cannot run into the next.
        if groups and level(box, groups[-1][len(groups[-1]) // 2]):
            groups[-1].append(box)
        else:
            groups.append([box])
    return groups
