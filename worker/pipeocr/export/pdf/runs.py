"""Lines measured for setting: their direction, their size and their words from left to right."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from pipeocr_protocol import Line

from ..characters import has_right_to_left, one_line
from ..shapes import Box, Frame, direction, quarter_turn, rows_of, words_of

# Poppler ends a paragraph where the size changes by 5%, so lines this near their block's size are given it.
SAME_SIZE = 0.25


class Run(NamedTuple):
    """A line, in the frame in which it is level."""

    degrees: float
    middle: float
    size: float
    words: list[tuple[str, Box]]


def runs_by_row(lines: Sequence[Line]) -> list[list[Run]]:
    rows = [runs for row in rows_of(lines) if (runs := [run for line, _ in row if (run := _measured(line))])]
    usual = median([run.size for row in rows for run in row] or [0])
    return [
        [run._replace(size=usual) if abs(run.size - usual) < SAME_SIZE * usual else run for run in row]
        for row in rows
    ]


def text_of(row: Sequence[Run]) -> str:
    return " ".join(text for run in row for text, _ in run.words)


def drift(row: Sequence[Run]) -> float:
    """How far a row's end is from level with its start."""
    first, last = row[0], row[-1]
    start_x, start_y = Frame.at(first.degrees).on_page(first.words[0][1].left, first.middle)
    end_x, end_y = Frame.at(last.degrees).on_page(last.words[-1][1].right, last.middle)
    level = Frame.at(quarter_turn(first.degrees))
    return abs((end_y - start_y) * level.cos - (end_x - start_x) * level.sin)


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
