"""Markdown: headings, paragraphs, lists, code and pipe tables, in reading order."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from pipeocr.values.wording import BULLET
from pipeocr_protocol import Block, Result, Table

from ..characters import one_line
from ..shapes import printed_rows
from ..writer import Writer
from .escapes import comment, inline, row_start
from .hyphens import Vocabulary
from .prose import flowed, is_next_column, row_text
from .running import RunningText
from .tables import from_cells, from_rows, table_finder

# A paragraph that stops like this, before a small letter, goes on in the next column.
UNFINISHED = re.compile(r"[^\W\d_][-,]?$")
DEEPEST = 6


class MdWriter(Writer):
    def __init__(self) -> None:
        super().__init__()
        self._running = RunningText()
        self._words = Vocabulary()

    def render(self, result: Result) -> str:
        self._words.turn_to(result.text)
        aside = self._running.of(result)
        notes = [comment(f"{role.replace('_', ' ')}: {text}") for role, text in aside.values() if text]
        parts = ["\n".join([comment(f"page {result.page + 1}"), *notes]), *self._body(result, set(aside))]
        return ("\n" if self.pages_written else "") + "\n\n".join(filter(None, parts)) + "\n"

    def _body(self, result: Result, aside: set[int]) -> Iterator[str]:
        for role, group in groupby(_parts(result, aside), lambda part: isinstance(part, Block) and part.role):
            parts = list(group)
            blocks = [part for part in parts if isinstance(part, Block)]
            if not blocks:
                yield from (from_cells(part) for part in parts if isinstance(part, Table))
            elif role == "code":
                yield _fenced(blocks, result)
            elif role == "list_item":
                yield self._list(blocks)
            elif role == "heading":
                yield from map(self._heading, blocks)
            elif role == "table" and result.tables is None:
                yield from_rows([row for block in blocks for row in printed_rows(block)])
            else:
                yield from self._paragraphs(blocks)

    def _heading(self, block: Block) -> str:
        text = self._words.joined([row_text(row) for row in printed_rows(block)])
        return "#" * min(block.level or 1, DEEPEST) + " " + inline(text).replace("#", r"\#")

    def _paragraphs(self, blocks: list[Block]) -> list[str]:
        found: list[list[str]] = []
        for above, block in zip([None, *blocks], blocks, strict=False):
            first, *rest = flowed(printed_rows(block), self._words)
            if (
                above
                and first[0].islower()
                and UNFINISHED.search(found[-1][-1])
                and is_next_column(above, block)
            ):
                found[-1][-1:] = self._words.joined([found[-1][-1], first]), *rest
            else:
                found.append([first, *rest])
        return ["  \n".join(map(row_start, rows)) for rows in found]

    def _list(self, items: list[Block]) -> str:
        lines, indents = [], [0]
        for item in items:
            first, *rest = flowed(printed_rows(item), self._words)
            marker, text = _marker(first)
            del indents[max(1, item.level or 1) :]
            margin = " " * indents[-1]
            indents.append(len(margin + marker))
            lines.append(margin + marker + ("  \n" + " " * indents[-1]).join(map(row_start, [text, *rest])))
        return "\n".join(lines)


def _parts(result: Result, aside: set[int]) -> Iterator[Block | Table]:
    """The blocks of the body, none of them empty. Each table takes the place of the lines inside it."""
    tables = [table for table in result.tables or () if table.rows and table.rows[0]]
    table_around = table_finder(tables)
    waiting = dict(enumerate(tables))
    for at, block in enumerate(result.blocks):
        rows = [] if at in aside else printed_rows(block)
        placed = [(table_around(line), number, line) for number, row in enumerate(rows) for line in row]
        for index, group in groupby(placed, itemgetter(0)):
            if index is None:
                _, numbers, lines = zip(*group, strict=True)
                own = tuple(tuple(row) for _, row in groupby(range(len(lines)), numbers.__getitem__))
                yield replace(block, lines=lines, rows=own)
            elif index in waiting:
                yield waiting.pop(index)
    yield from waiting.values()


def _marker(text: str) -> tuple[str, str]:
    """What starts an item in Markdown, and its text. Markdown counts only in digits, so letters stay in the text."""
    if number := re.match(r"\(?([0-9]{1,3})[.)] *(?=\S)", text):
        return number[1] + ". ", text[number.end() :]
    return "- ", re.sub(rf"^{BULLET.pattern} *(?=\S)", "", text)


def _fenced(blocks: Sequence[Block], result: Result) -> str:
    """The result's text has each row's indentation."""
    parts = []
    for block in blocks:
        rows = [" ".join(line.text for line in row) for row in printed_rows(block)]
        found = re.search("^ *" + "\n *".join(map(re.escape, rows)) + "$", result.text, re.MULTILINE)
        parts.append("\n".join(map(one_line, found[0].split("\n") if found else rows)))
    code = "\n\n".join(parts)
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
