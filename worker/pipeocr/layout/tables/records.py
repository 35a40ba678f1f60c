"""Tells a new row of a table from the next line of a wrapped cell, where no rule does."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_high

from pipeocr.values.script import is_wide
from pipeocr.values.text import FLUSH, MOST, Text
from pipeocr.values.wording import is_figure

from ..boxes import misalignment
from ..gutters import CELL_LINES, FEWEST_LINES

# The share that is clearly less than the whole, of a pitch or a count.
NEARLY = 0.85

# What one printed line has in each column.
Texts = Mapping[int, Text]


def row_cuts(bands: Sequence[Sequence[Texts]]) -> list[float]:
    """The heights at which to cut a table into rows, given the lines between each two of its rules."""
    depth = heading_lines(list(map(len, bands)))
    cuts = [between(a, b) for a, b in pairwise(bands[0][:depth]) if _heads(a, b)]
    for band in bands[bool(depth) :]:
        if _holds_several(band, len(bands) > FEWEST_LINES):
            cuts += [between(band[first - 1], band[first]) for first in _first_lines(band)]
    return cuts


def heading_lines(bands: list[int]) -> int:
    """The lines of headings end at the first rule, if it is near the top."""
    return bands[0] if len(bands) > 1 and bands[0] < min(CELL_LINES, sum(bands) / 2 + 1) else 0


def between(upper: Texts, lower: Texts) -> float:
    return (max(text.bottom for text in upper.values()) + min(text.top for text in lower.values())) / 2


def _heads(upper: Texts, lower: Texts) -> bool:
    """Whether a line has clearly fewer cells than the next, and one that is out of line with them."""
    apart = (misalignment(text, lower.get(at, text)) > FLUSH * text.size for at, text in upper.items())
    return len(upper) <= MOST * len(lower) and any(apart)


def _holds_several(band: Sequence[Texts], many_rules: bool) -> bool:
    """Where there are many rules they decide the rows, unless lines have a label and figures."""
    labelled = (line for line in band if 0 in line and _figures(line) - {0})
    return sum(len(line) > 1 for line in (labelled if many_rules else band)) > 1


def _figures(line: Texts) -> set[int]:
    return {column for column, text in line.items() if is_figure(text.text)}


def _first_lines(lines: Sequence[Texts]) -> Iterator[int]:
    middles = [median_high(text.middle for text in line.values()) for line in lines]
    pitches, figures = [b - a for a, b in pairwise(middles)], list(map(_figures, lines))
    between_rows = _row_pitch(lines, pitches, figures)
    tight = max((pitch for pitch in pitches if pitch < NEARLY * between_rows), default=0)
    record, held = {column: [text] for column, text in lines[0].items()}, figures[0]
    for index, (line, pitch) in enumerate(zip(lines[1:], pitches, strict=True), 1):
        if held & figures[index]:
            continues = False
        elif tight:
            continues = pitch < max(NEARLY * between_rows, (tight + between_rows) / 2)
        else:
            continues = pitch < 2 * line[min(line)].size and _is_wrapped(record, line)
        if not continues:
            yield index
            record, held = {}, set()
        for column, text in line.items():
            record.setdefault(column, []).append(text)
        held |= figures[index]


def _row_pitch(lines: Sequence[Texts], pitches: list[float], figures: list[set[int]]) -> float:
    """The usual step between rows: the longest one between two cells of a column that does not wrap."""
    filled = Counter(column for line in lines for column in line)
    amounts = Counter(column for line in figures for column in line)
    key = min(filled, key=lambda at: (filled[at] < 2, -amounts[at] * (amounts[at] > 1), filled[at]))
    steps = sorted(max(pitches[a:b]) for a, b in pairwise(at for at, line in enumerate(lines) if key in line))
    return steps[(len(steps) - 1) // 2] if steps else 0


def _is_wrapped(record: dict[int, list[Text]], line: Texts) -> bool:
    """Whether, at an even pitch, every cell of this line that is under another reads on from it."""
    pairs = [(record[column], text.text) for column, text in line.items() if column in record]
    if not pairs or not all(" " in cell[-1].text or is_wide(cell[-1].text[-1]) for cell, _ in pairs):
        return False
    lower = all(text[0].islower() or is_wide(text[0]) for _, text in pairs)
    opened = len(line) == 1 or all(cell[0].text[0].isupper() for cell, _ in pairs)
    return (lower and opened) or (0 not in line and not _figures(line))
