"""What a `read` returns: one frozen tree of blocks, lines and words."""

import re
from typing import Annotated, Literal

import msgspec

Coordinate = Annotated[int, msgspec.Meta(ge=0)]
Index = Annotated[int, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=1)]
Confidence = Annotated[float, msgspec.Meta(ge=0, le=1)]
Point = tuple[Coordinate, Coordinate]
# Convex, and clockwise from the top left of the text as it is read.
Quad = tuple[Point, Point, Point, Point]
Rotation = Literal[0, 90, 180, 270]


class Character(msgspec.Struct, frozen=True, gc=False):
    """One character of a word."""

    text: str
    confidence: Confidence
    quad: Quad


class Word(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A run between spaces, in any script."""

    text: str
    confidence: Confidence
    quad: Quad
    characters: tuple[Character, ...] | None = None
    bold: bool = False
    italic: bool = False
    monospaced: bool = False


class Line(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One run of text, within one column or table cell."""

    text: str
    confidence: Confidence
    quad: Quad
    words: tuple[Word, ...]
    # Upright characters that are read from top to bottom, as in vertical Chinese and Japanese.
    vertical: bool = False
    right_to_left: bool = False
    # "pixels" if it was recognised, or "pdf" if it is the file's own text.
    source: str = "pixels"


class Block(msgspec.Struct, frozen=True, omit_defaults=True):
    """A paragraph, or rows that belong together, with its lines in order."""

    quad: Quad
    lines: tuple[Line, ...]
    # Each printed row, as indexes into `lines`.
    rows: tuple[tuple[Index, ...], ...] | None = None
    # heading, paragraph, list_item, code, caption, footnote, page_header, page_footer, table or ruby.
    # A plain string, because a newer worker may add roles.
    role: str | None = None
    # How deep a heading or a list item lies.
    level: Index | None = None


class Cell(msgspec.Struct, frozen=True, omit_defaults=True):
    """One cell of a table. An empty one keeps its place."""

    text: str
    quad: Quad
    # How many rows and columns it spans.
    rows: Count = 1
    columns: Count = 1
    confidence: Confidence | None = None


class Table(msgspec.Struct, frozen=True, omit_defaults=True):
    """A grid in which every row has the same number of cells."""

    quad: Quad
    rows: tuple[tuple[Cell, ...], ...]
    # How many of the first rows are its header.
    header_rows: Index = 0


class PageWarning(msgspec.Struct, frozen=True):
    """Something that the result leaves out, and where it is."""

    code: str
    message: str
    quads: tuple[Quad, ...]
    count: int = 0


class Tile(msgspec.Struct, frozen=True):
    """One run of the detector: the part of the image that it saw, and at what scale."""

    quad: Quad
    scale: float


class Diagnostics(msgspec.Struct, frozen=True):
    """How a result came about. The timings are the only part of a result that varies between runs."""

    timings_ms: dict[str, float]
    rejected: tuple[Line, ...]
    tiles: tuple[Tile, ...]


class Match(msgspec.Struct, frozen=True):
    """One place where `Result.find` found its text."""

    text: str
    # One for each line that it touches.
    quads: tuple[Quad, ...]
    # The middle of the first quad: a point to click.
    centre: Point


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """The text of one page. Coordinates are pixels of the image after EXIF orientation."""

    page: int
    page_count: int
    width: int
    height: int
    dpi: tuple[float, float] | None
    # The clockwise turn that would set the page upright.
    rotation: Rotation
    text: str
    blocks: tuple[Block, ...]
    warnings: tuple[PageWarning, ...]
    tables: tuple[Table, ...] | None = None
    diagnostics: Diagnostics | None = None

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    def find(self, query: str | re.Pattern[str]) -> tuple[Match, ...]:
        """Each match in reading order, across words and wrapped lines. A string matches in any case."""
        from .search import find

        return find(self, query)
