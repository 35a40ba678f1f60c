"""Where text lies and which way it runs."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from pipeocr_protocol import Block, Line, Quad, Word

# How much of a line's height lies below its baseline, in most typefaces.
DESCENT = 0.2


class Bounds(NamedTuple):
    """How far a quad reaches along each of two axes."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


class Frame(NamedTuple):
    """Axes turned so that some text runs from left to right in them."""

    cos: float
    sin: float

    @classmethod
    def at(cls, degrees: float) -> Self:
        return cls(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))

    def box(self, quad: Quad) -> Bounds:
        cos, sin = self
        xs = [x * cos + y * sin for x, y in quad]
        ys = [y * cos - x * sin for x, y in quad]
        return Bounds(min(xs), min(ys), max(xs), max(ys))

    def of_page(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, y * self.cos - x * self.sin

    def on_page(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos - y * self.sin, x * self.sin + y * self.cos


def bounds(quad: Quad) -> Bounds:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = quad
    xs, ys = sorted((x0, x1, x2, x3)), sorted((y0, y1, y2, y3))
    return Bounds(xs[0], ys[0], xs[3], ys[3])


def slope(quad: Quad) -> float:
    """The direction of a quad's top and bottom, in degrees clockwise from level."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = quad
    return math.degrees(math.atan2(y1 - y0 + y2 - y3, x1 - x0 + x2 - x3))


def direction(line: Line) -> float:
    """The way that a line runs, which for a vertical one is down its quad."""
    return slope(line.quad) + (90 if line.vertical else 0)


def quarter_turn(degrees: float) -> int:
    return round(degrees / 90) * 90


def main_direction(lines: Sequence[Line]) -> float:
    """The way that the bulk of the text runs: the median direction, character by character."""
    if not lines:
        return 0
    # Angles wrap, so they are measured from the longest line's.
    origin = direction(max(lines, key=lambda line: len(line.text)))
    turns = sorted(((direction(line) - origin + 180) % 360 - 180, len(line.text)) for line in lines)
    totals = list(accumulate(length for _, length in turns))
    return origin + turns[bisect_left(totals, totals[-1] / 2)][0]


def printed_rows(block: Block) -> list[list[Line]]:
    """The rows of a block that has been `checked`, without any line that is blank."""
    rows = ([block.lines[at] for at in row if block.lines[at].text.strip()] for row in block.rows or ())
    return [row for row in rows if row]


def contains(quad: Quad, point: tuple[float, float]) -> bool:
    x, y = point
    edges = zip(quad, (*quad[1:], quad[0]), strict=True)
    return all((x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in edges)


def words_of(line: Line) -> Sequence[Word]:
    """A line that was read without words is one word: no position is made up."""
    return line.words or (Word(line.text, line.confidence, line.quad),)
