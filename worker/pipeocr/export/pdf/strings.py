"""Lines measured for setting: their direction, their size and their words from left to right."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pipeocr.values.script import as_shown, has_right_to_left
from pipeocr_protocol import Block, Line

from ..characters import one_line
from ..shapes import Bounds, Frame, direction, main_direction, printed_rows, quarter_turn, words_of

# Poppler ends a paragraph where the font size changes by 5%, so lines of about one height get one size.
SAME_HEIGHT = 0.25
# It also ends one at lines that are 1.5 sizes apart, so in loose text the size grows to fill the leading.
MAX_PITCH = 1.4
MAX_GROWTH = 1.6


class TextString(NamedTuple):
    """A line, in the frame in which it is level."""

    degrees: float
    middle: float
    size: float
    words: list[tuple[str, Bounds]]

    @property
    def start(self) -> tuple[float, float]:
        return Frame.at(self.degrees).on_page(self.words[0][1].left, self.middle)

    @property
    def end(self) -> tuple[float, float]:
        return Frame.at(self.degrees).on_page(self.words[-1][1].right, self.middle)


def strings_by_row(block: Block) -> list[list[TextString]]:
    printed = printed_rows(block)
    rows = [
        strings for row in printed if (strings := [string for line in row if (string := _measured(line))])
    ]
    usual = size = median([string.size for row in rows for string in row] or [0])
    if len(printed) > 1 and all(len(row) == 1 for row in printed):
        frame = Frame.at(main_direction(block.lines))
        middles = [frame.box(line.quad).centre[1] for [line] in printed]
        pitch = median(abs(middle - above) for above, middle in pairwise(middles))
        size = min(MAX_GROWTH * usual, max(usual, pitch / MAX_PITCH))
    return [
        [
            string._replace(size=size) if abs(string.size - usual) < SAME_HEIGHT * usual else string
            for string in row
        ]
        for row in rows
    ]


def text_of(row: Sequence[TextString]) -> str:
    return " ".join(text for string in row for text, _ in string.words)


def drift(row: Sequence[TextString]) -> float:
    """How far a row's end is from level with its start."""
    level = Frame.at(quarter_turn(row[0].degrees))
    return abs(level.of_page(*row[-1].end)[1] - level.of_page(*row[0].start)[1])


def _measured(line: Line) -> TextString | None:
    degrees = direction(line)
    frame = Frame.at(degrees)
    words = [(text, frame.box(word.quad)) for word in words_of(line) if (text := one_line(word.text).strip())]
    if not words:
        return None
    if has_right_to_left(line.text):
        # Readers expect glyphs from left to right, and restore the logical order themselves.
        words = [
            ("".join(it for _, it in as_shown(text, right_to_left=has_right_to_left(text))), box)
            for text, box in sorted(words, key=lambda word: word[1].left)
        ]
    top, bottom = min(box.top for _, box in words), max(box.bottom for _, box in words)
    return TextString(degrees, (top + bottom) / 2, max(1, bottom - top), words)
