"""Upright boxes on a straightened page, and who is next to whom."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    # The height of the letters. Distances down the page are judged by it.
    size: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def width(self) -> float:
        return self.right - self.left


B = TypeVar("B", bound=Box)
by_left = attrgetter("left")
by_top = attrgetter("top")


def extent(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of them all."""
    first = boxes[0]
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for box in boxes[1:]:
        left = box.left if box.left < left else left
        top = box.top if box.top < top else top
        right = box.right if box.right > right else right
        bottom = box.bottom if box.bottom > bottom else bottom
    return left, top, right, bottom


def middle_value(values: Iterable[float]) -> float:
    """The median, or the greater of the two middle values."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


def level(a: Box, b: Box) -> bool:
    """Whether two lines of text are on one row."""
    return abs(a.top + a.bottom - b.top - b.bottom) < 0.45 * (a.size + b.size)


def above(boxes: Iterable[B]) -> dict[B, list[B]]:
    """For each box, from the top down, the boxes that it would see by looking straight up."""
    ordered = sorted(boxes, key=by_top)
    return _in_sight(ordered, [(box.left, box.right) for box in ordered])


def before(boxes: Iterable[B]) -> dict[B, B]:
    """For each box, from left to right, the nearest one to the left of its middle, if there is any."""
    ordered = sorted(boxes, key=by_left)
    cores = [(box.top + box.size / 4, box.bottom - box.size / 4) for box in ordered]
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


def bands(boxes: Iterable[B]) -> list[list[B]]:
    """Part the boxes wherever white runs right across. Ascenders and descenders may overlap."""
    groups: list[list[B]] = []
    reach = -inf
    for box in sorted(boxes, key=lambda box: box.top + box.size / 5):
        if box.top + box.size / 5 >= reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, box.bottom - box.size / 5)
    return groups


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
    if len(boxes) == 1:
        return [list(boxes)]
    tall = 1.8 * middle_value(box.size for box in boxes)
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
    if alone:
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
