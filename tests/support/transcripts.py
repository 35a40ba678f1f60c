"""Pages with their true results, so that an exporter can be tested apart from recognition."""

import math
from itertools import groupby

from msgspec.structs import replace
from PIL import Image

from pipeocr.values.script import has_right_to_left
from pipeocr_protocol import Block, Cell, Line, Result, Table, Word

from .drawing import Sheet, bounds, box, font

PROSE = (
    "The harbour master wrote down every ship that came in,",
    "with its cargo, its flag and the state of the tide. Most",
    "brought timber or salt, and a few brought nothing at all",
    "but news from the islands further to the north and west.",
)


def around(parts):
    return box(*bounds([corner for part in parts for corner in part.quad]))


class Transcript:
    """A sheet that knows what is written on it, and where."""

    def __init__(self, width=900, height=400, mode="RGB"):
        self.sheet = Sheet(width, height, mode=mode)
        self.blocks = []
        self.tables = []

    @property
    def image(self):
        return self.sheet.image

    def line(self, x, y, text, size=24, face="sans"):
        words, start = [], 0
        for part in text.split(" "):
            left = x + font(size, face).getlength(text[:start])
            right = left + font(size, face).getlength(part)
            self.sheet.write(left, y + 0.8 * size, part, size, face, anchor="ls")
            words.append(Word(part, 0.98, box(left, y, max(right, left + 1), y + size)))
            start += len(part) + 1
        return Line(text, 0.98, around(words), tuple(words), right_to_left=has_right_to_left(text))

    def add(self, *lines, role=None, level=None):
        """A block, in which horizontal lines that have the same top are one row."""
        tops = [index if line.vertical else line.quad[0][1] for index, line in enumerate(lines)]
        rows = tuple(tuple(row) for _, row in groupby(range(len(lines)), tops.__getitem__))
        self.blocks.append(Block(around(lines), lines, rows=rows, role=role, level=level))
        return self

    def paragraph(self, x, y, *texts, size=24, face="sans", **role):
        return self.add(
            *(self.line(x, y + n * size * 1.3, text, size, face) for n, text in enumerate(texts)), **role
        )

    def column(self, x, y, text, size=24):
        """Vertical writing."""
        for n, character in enumerate(text):
            self.sheet.write(x, y + (n + 0.88) * size, character, size, "cjk", anchor="ls")
        quad = box(x, y, x + size, y + size * len(text))
        return Line(text, 0.98, quad, (Word(text, 0.98, quad),), vertical=True)

    def table(self, x, y, rows, width=200):
        cells = tuple(
            tuple(
                Cell(text, box(x + c * width, y + r * 36, x + (c + 1) * width, y + (r + 1) * 36))
                for c, text in enumerate(row)
            )
            for r, row in enumerate(rows)
        )
        flat = [cell for row in cells for cell in row]
        self.tables.append(Table(around(flat), cells))
        return self.add(*(self.line(c.quad[0][0] + 6, c.quad[0][1] + 6, c.text) for c in flat if c.text))

    def result(self, **fields):
        rows = [[" ".join(block.lines[at].text for at in row) for row in block.rows] for block in self.blocks]
        text = "\n\n".join(map("\n".join, rows))
        whole = Result(0, 1, *self.image.size, None, 0, text, tuple(self.blocks), (), tuple(self.tables))
        return replace(whole, **fields)

    def turned(self, degrees):
        """The image and its result, turned clockwise."""
        image = self.image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

        def moved(part, **fields):
            centred = [(x - self.image.width / 2, y - self.image.height / 2) for x, y in part.quad]
            quad = tuple(
                (round(x * cos - y * sin + image.width / 2), round(x * sin + y * cos + image.height / 2))
                for x, y in centred
            )
            return replace(part, quad=quad, **fields)

        blocks = tuple(
            moved(
                block, lines=tuple(moved(line, words=tuple(map(moved, line.words))) for line in block.lines)
            )
            for block in self.blocks
        )
        return image, self.result(
            width=image.width,
            height=image.height,
            rotation=-round(degrees / 90) * 90 % 360,
            blocks=blocks,
            tables=tuple(
                moved(table, rows=tuple(tuple(map(moved, row)) for row in table.rows))
                for table in self.tables
            ),
        )


def saying(*texts, **role):
    """A result with a line for each text, which may be anything: nothing is drawn."""
    quads = [box(10, 10 + 30 * n, 300, 34 + 30 * n) for n in range(len(texts))]
    lines = tuple(
        Line(text, 0.9, quad, (Word(text, 0.9, quad),)) for text, quad in zip(texts, quads, strict=True)
    )
    block = Block(around(lines), lines, rows=tuple((at,) for at in range(len(lines))), **role)
    return Result(0, 1, 400, 30 * len(texts) + 20, None, 0, "\n".join(texts), (block,), ())


def tabulating(*rows):
    """A result that has one table and nothing else."""
    quad = box(0, 0, 10, 10)
    table = Table(quad, tuple(tuple(Cell(text, quad) for text in row) for row in rows))
    return Result(0, 1, 10, 10, None, 0, "", (), (), (table,))


def words_in(result):
    return [word for line in result.lines for word in line.words]
