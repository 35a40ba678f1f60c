"""Text as it lies on the upright page, and the tolerances by which it is compared."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import TypeVar

from pipeocr_protocol import Line, Word

# In ems. Edges that are nearer than this are in line.
FLUSH = 0.35
# Type this many times the size of other type is clearly larger.
LARGER = 1.3
# A box this many times as high as the lines near it is as tall as two of them.
TALL = 1.8
# In sizes. Ascenders and descenders reach this far into the next line's box.
OVERHANG = 0.2
# The shares that count as some, as no more than few, and as most, of lines, cells or a length.
SOME = 0.25
FEW = 0.35
MOST = 0.7
# From one line to the next, in sizes: double spacing and no more.
WIDEST_PITCH = 3
# In ems: the deepest indent of a first line.
INDENT = 3
# In ems: more than a space, even a typewriter's.
BROAD_GAP = 0.8


@dataclass(slots=True, eq=False)
class TextBox:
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


B = TypeVar("B", bound=TextBox)


class Direction(Enum):
    """Which way a line runs on the straightened page."""

    ALONG = auto()
    ASKEW = auto()
    DOWN = auto()
    UP = auto()


@dataclass(slots=True, eq=False)
class Text(TextBox):
    # The width of two letters or one Chinese character. Distances along a line are judged by it.
    em: float
    text: str
    direction: Direction


@dataclass(slots=True, eq=False)
class Piece(Text):
    """Some or all of the words of one line."""

    line: Line
    words: range
    # The top and the bottom of its words' own boxes.
    ink: tuple[float, float]

    @property
    def own_words(self) -> Sequence[Word | Line]:
        """A line without words counts as one."""
        return self.line.words[self.words.start : self.words.stop] or (self.line,)


@dataclass(slots=True, eq=False)
class Run(Text):
    """The text of one row within one column or cell, however the detector broke it up or joined it."""

    pieces: list[Piece]


Row = list[Run]


def extent(boxes: Sequence[TextBox]) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of them all."""
    first = boxes[0]
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for box in boxes[1:]:
        left = box.left if box.left < left else left
        top = box.top if box.top < top else top
        right = box.right if box.right > right else right
        bottom = box.bottom if box.bottom > bottom else bottom
    return left, top, right, bottom


def parted(boxes: Iterable[B], span: Callable[[B], tuple[float, float]]) -> list[list[B]]:
    """Part the boxes wherever none of their spans reaches on to the next."""
    groups: list[list[B]] = []
    reach = -inf
    for (start, stop), box in sorted([(span(box), box) for box in boxes], key=lambda pair: pair[0][0]):
        if start >= reach:
            groups.append([])
        groups[-1].append(box)
        reach = stop if stop > reach else reach
    return groups


def core(box: TextBox) -> tuple[float, float]:
    """The top and bottom, without what overhangs the lines above and below."""
    return box.top + OVERHANG * box.size, box.bottom - OVERHANG * box.size


def bands(boxes: Iterable[B]) -> list[list[B]]:
    """Part the boxes wherever white runs right across."""
    return parted(boxes, core)
