"""Lines measured for setting: their direction, their size and their words from left to right."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pipeocr_protocol import Line

from ..characters import has_right_to_left, one_line
from ..shapes import Box, Frame, direction, quarter_turn, rows_of, words_of

# Poppler ends a paragraph where the font size changes by 5%, so lines of about one height get one size.
SAME_HEIGHT = 0.25
# It also ends one at lines that are 1.5 sizes apart, so in loose text the size grows to fill the leading.
MAX_PITCH = 1.4
MAX_GROWTH = 1.6


class Run(NamedTuple):
    """A line, in the frame in which it is level."""

    degrees: float
    middle: float
    size: float
    words: list[tuple[str, Box]]

    @property
    def start(self) -> tuple[float, float]:
        return Frame.at(self.degrees).on_page(self.words[0][1].left, self.middle)

    @property
    def end(self) -> tuple[float, float]:
        return Frame.at(self.degrees).on_page(self.words[-1][1].right, self.middle)


def runs_by_row(lines: Sequence[Line]) -> list[list[Run]]:
    """The rows of one block."""
    placed = rows_of(lines)
    rows = [runs for row in placed if (runs := [run for line, _ in row if (run := _measured(line))])]
    usual = size = median([run.size for row in rows for run in row] or [0])
    if len(placed) > 1 and all(len(row) == 1 for row in placed):
        pitch = median(abs(box.centre[1] - above.centre[1]) for [(_, above)], [(_, box)] in pairwise(placed))
        size = min(MAX_GROWTH * usual, max(usual, pitch / MAX_PITCH))
    return [
        [run._replace(size=size) if abs(run.size - usual) < SAME_HEIGHT * usual else run for run in row]
        for row in rows
    ]


def text_of(row: Sequence[Run]) -> str:
    return " ".join(text for run in row for text, _ in run.words)


def drift(row: Sequence[Run]) -> float:
    """How far a row's end is from level with its start."""
    level = Frame.at(quarter_turn(row[0].degrees))
    return abs(level.of_page(*row[-1].end)[1] - level.of_page(*row[0].start)[1])


def _measured(line: Line) -> Run | None:
    degrees = direction(line)
    frame = Frame.at(degrees)
    words = [(text, frame.box(word.quad)) for word in words_of(line) if (text := one_line(word.text).strip())]
    if not words:
        return None
    if has_right_to_left(line.text):
        # Readers expect glyphs from left to right, and restore the logical order themselves.
        words = [(_as_seen(text), box) for text, box in sorted(words, key=lambda word: word[1].left)]
    top, bottom = min(box.top for _, box in words), max(box.bottom for _, box in words)
    return Run(degrees, (top + bottom) / 2, max(1, bottom - top), words)


def _as_seen(text: str) -> str:
    """Right-to-left text reversed. Numbers and Latin within it keep their own order."""
    if not has_right_to_left(text):
        return text
    kinds = "".join(
        "L" if unicodedata.bidirectional(c) in ("L", "EN", "AN") else "R" if c.isalpha() else "N"
        for c in text
    )
    return "".join(reversed([text[slice(*part.span())] for part in re.finditer("L(?:N*L)*|.", kinds)]))
