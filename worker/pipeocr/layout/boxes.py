"""Upright boxes on a straightened page, and who is next to whom."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from operator import attrgetter
from statistics import median_high

from pipeocr.values.text import TALL, B, TextBox, core, parted

# In sizes. Lines whose middles are nearer than this are on one row.
SAME_ROW = 0.45

across = attrgetter("left", "right")
by_left = attrgetter("left")
by_right = attrgetter("right")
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
    return _in_sight(sorted(boxes, key=by_top), across)


def before(boxes: Iterable[B]) -> dict[B, B]:
    """For each box, from left to right, the nearest one to the left of its middle, if there is any."""
    sights = _in_sight(sorted(boxes, key=by_left), core)
    return {box: max(seen, key=by_right) for box, seen in sights.items() if seen}


def _in_sight(boxes: list[B], span: Callable[[B], tuple[float, float]]) -> dict[B, list[B]]:
    """Lay the spans over one another in turn, and note which ones each of them covers."""
    edges = [-inf]
    owners: list[B | None] = [None]
    seen = {}
    for box in boxes:
        start, stop = span(box)
        first, last = bisect_left(edges, start), bisect_right(edges, stop)
        covered = owners[first - 1 : last]
        edges[first:last] = start, stop
        owners[first:last] = box, covered[-1]
        seen[box] = list(filter(None, covered))
    return seen


def strips(boxes: Iterable[B]) -> list[list[B]]:
    """Part the boxes wherever white runs from top to bottom."""
    return parted(boxes, across)


def rows(boxes: Sequence[B]) -> list[list[B]]:
    """Lines of text in rows. One as tall as several rows, such as a drop capital, joins the first of them."""
    tall = TALL * median_high(box.size for box in boxes)
    found: list[list[B]] = []
    for box in sorted(boxes, key=lambda box: (box.bottom - box.top > tall, box.top + box.bottom)):
        if box.bottom - box.top > tall:
            index = bisect_left(found, box.top, key=lambda row: row[0].middle)
            if index == len(found) or found[index][0].middle >= box.bottom:
                found.insert(index, [])
            found[index].append(box)
        # Compared with the middle one so far, a row may drift a little but cannot run into the next.
        elif found and level(box, found[-1][len(found[-1]) // 2]):
            found[-1].append(box)
        else:
            found.append([box])
    return [sorted(row, key=by_left) for row in found]
