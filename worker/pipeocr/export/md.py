"""Markdown: paragraphs and pipe tables, in reading order."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pipeocr_protocol import Line, Result, Table

from .characters import one_line
from .shapes import Bounds, Frame, bounds, contains, direction, printed_rows, words_of
from .writer import Writer

# Marks that act anywhere. Those inside a word (a_b), before a price ($5) or alone (&) do not.
INLINE_MARK = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?!\d)")
# The place for a backslash in a line that would start a heading, quotation, list, rule or table.
BLOCK_MARK = re.compile(r"^(?=[#>=]|[-+](?: |$)|[-:][-: ]*$)|^\d{1,9}(?=[.)](?: |$))")


class MdWriter(Writer):
    def render(self, result: Result) -> str:
        text = "\n".join(part + "\n" for part in _parts(result) if part)
        return text if self.is_empty or not text else "\n" + text


def _parts(result: Result) -> Iterator[str]:
    """Each table takes the place of the lines inside it."""
    tables = [table for table in result.tables or () if table.rows and table.rows[0]]
    boxes = [bounds(table.quad) for table in tables]
    waiting = dict(enumerate(tables))

    def table_around(line: Line) -> int | None:
        x, y = bounds(line.quad).centre
        for index, (left, top, right, bottom) in enumerate(boxes):
            if top <= y <= bottom and left <= x <= right and contains(tables[index].quad, (x, y)):
                return index
        return None

    for block in result.blocks:
        for index, rows in groupby(printed_rows(block), lambda row: table_around(row[0])):
            if index is None:
                yield _paragraph(list(rows))
            elif index in waiting:
                yield _table(waiting.pop(index))
    yield from map(_table, waiting.values())


def _table(table: Table) -> str:
    rows = [[_inline(cell.text) for cell in row] for row in table.rows]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _paragraph(printed: Sequence[Sequence[Line]]) -> str:
    """Rows that merely wrapped may flow again. The others end in a hard break, which is two spaces."""
    frame = Frame.at(direction(printed[0][0]))
    rows = [[(line, frame.box(line.quad)) for line in row] for row in printed]
    left = min(box.left for row in rows for _, box in row)
    right = max(box.right for row in rows for _, box in row)
    ends = []
    for row, following in pairwise(rows):
        line, box = row[0]
        room = box.left - left if line.right_to_left else right - box.right
        next_word = frame.box(words_of(following[0][0])[0].quad)
        wrapped = len(row) == len(following) == 1 and _wrapped(box, room, next_word)
        ends.append("\n" if wrapped else "  \n")
    texts = (_inline(" ".join(line.text for line, _ in row)) for row in rows)
    return "".join(
        BLOCK_MARK.sub(r"\g<0>\\", text) + end for text, end in zip(texts, [*ends, ""], strict=True)
    )


def _wrapped(box: Bounds, room: float, next_word: Bounds) -> bool:
    """Whether a line is long enough to be prose, and had no room for the word that follows it."""
    # A run of Chinese is one word, but can break anywhere: no real word is wider than this.
    needed = min(next_word.width, 6 * box.height)
    return box.width > 12 * box.height and room < needed + box.height


def _inline(text: str) -> str:
    return INLINE_MARK.sub(r"\\\g<0>", one_line(text).strip())
