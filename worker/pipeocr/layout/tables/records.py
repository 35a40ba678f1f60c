"""Tells a new row of a table from the next line of a wrapped cell, where no rule does."""

from collections import Counter
from itertools import pairwise
from statistics import median_high

from pipeocr.values.script import is_wide
from pipeocr.values.text import FLUSH, MOST, extent
from pipeocr.values.wording import is_figure

from ..boxes import misalignment
from ..gutters import FEWEST_LINES
from .words import Entry

# The share that is clearly less than the whole, of a pitch or a width.
NEARLY = 0.85


def row_cuts(band: list[list[Entry]], bands: int) -> list[float]:
    """The heights at which to cut the lines between two rules, of a table that has this many such bands."""
    firsts = _first_lines(band) if _holds_several(band, bands > FEWEST_LINES) else []
    return [between(band[first - 1], band[first]) for first in firsts]


def between(upper: list[Entry], lower: list[Entry]) -> float:
    return (extent(upper)[3] + extent(lower)[1]) / 2


def _pitch(upper: list[Entry], lower: list[Entry]) -> float:
    return median_high(entry.middle for entry in lower) - median_high(entry.middle for entry in upper)


def _holds_several(band: list[list[Entry]], many_rules: bool) -> bool:
    """Where there are many rules they decide the rows, unless lines have a label, and figures or white above."""
    if many_rules:
        spaced = [True, *(b[0].top > extent(a)[3] + b[0].size for a, b in pairwise(band))]
        labelled = (line for line, apart in zip(band, spaced, strict=True) if apart or _figures(line[1:]))
        return sum(line[0].place[1] == 0 < len(line) - 1 for line in labelled) > 1
    return sum(len(line) > 1 for line in band) > 1


def heads(upper: list[Entry], lower: list[Entry]) -> bool:
    """Whether a line has fewer cells than the next, and one that spans or is out of line with them."""
    under = {entry.place[1]: entry for entry in lower} if len(upper) < len(lower) else {}
    return any(a.span > 1 or misalignment(a, under.get(a.place[1], a)) > FLUSH * a.size for a in upper)


def _figures(row: list[Entry]) -> set[int]:
    return {entry.place[1] for entry in row if is_figure(entry.text)}


def _first_lines(lines: list[list[Entry]]) -> list[int]:
    pitches = [_pitch(a, b) for a, b in pairwise(lines)]
    between_rows = _row_pitch(lines, pitches)
    tight = max((pitch for pitch in pitches if pitch < NEARLY * between_rows), default=0)
    columns = len({entry.place[1] for line in lines for entry in line})
    firsts: list[int] = []
    record = {entry.place[1]: [entry] for entry in lines[0]}
    figures = _figures(lines[0])
    for index, (line, pitch) in enumerate(zip(lines[1:], pitches, strict=True), 1):
        partial = min(len(line), len(lines[index - 1])) < columns
        if figures & _figures(line) or (index == 1 and heads(lines[0], line)):
            continues = False
        elif tight and pitch < max(NEARLY * between_rows, (tight + between_rows) / 2):
            continues = partial or not firsts or pitch < MOST * between_rows
        else:
            continues = not tight and pitch < 2 * line[0].size and _is_wrapped(record, line)
        if not continues:
            firsts.append(index)
            record, figures = {}, set()
        for entry in line:
            record.setdefault(entry.place[1], []).append(entry)
        figures |= _figures(line)
    return firsts


def _row_pitch(lines: list[list[Entry]], pitches: list[float]) -> float:
    """The usual step between rows: the longest one between two cells of a column that does not wrap."""
    where: dict[int, list[int]] = {}
    figures: Counter[int] = Counter()
    for index, line in enumerate(lines):
        figures.update(_figures(line))
        for column in {entry.place[1] for entry in line}:
            where.setdefault(column, []).append(index)
    columns = [column for column, found in where.items() if len(found) > 1]
    if not columns:
        return 0
    key = min(columns, key=lambda column: (-figures[column] * (figures[column] > 1), len(where[column])))
    steps = sorted(max(pitches[a:b]) for a, b in pairwise(where[key]))
    return steps[(len(steps) - 1) // 2]


def _is_wrapped(record: dict[int, list[Entry]], line: list[Entry]) -> bool:
    """Whether, at an even pitch, every cell of this line that is under another reads on from it."""
    pairs = [(record[entry.place[1]], entry.text) for entry in line if entry.place[1] in record]
    unlabelled = line[0].place[1] > 0 and not _figures(line)
    return bool(pairs) and all(
        (" " in cell[-1].text or is_wide(cell[-1].text[-1]))
        and (
            unlabelled
            or ((text[0].islower() or is_wide(text[0])) and (len(line) == 1 or cell[0].text[0].isupper()))
        )
        for cell, text in pairs
    )
