"""Tells a new row of a table from the next line of a wrapped cell, where no rule does."""

from collections import Counter
from itertools import pairwise
from math import inf
from statistics import median_high

from pipeocr.values.script import breadth, is_wide
from pipeocr.values.wording import is_figure

from ..boxes import extent
from .lattice import Entry


def divide(bands: list[list[list[Entry]]], widths: list[float], *, gridded: bool) -> list[float]:
    """The heights at which to cut bands of text lines, each of which lies between two rules."""
    total = sum(map(len, bands))
    # Lines as far apart as those on either side of a rule are not one cell, unless a grid says so.
    over_rule = (
        inf if gridded or len(bands) < 4 else median_high(_pitch(a[-1], b[0]) for a, b in pairwise(bands))
    )
    cuts = []
    for index, band in enumerate(bands):
        loose = any(_pitch(a, b) > 0.93 * over_rule for a, b in pairwise(band))
        if loose or (len(band) > 1 and _holds_several(band, index, len(bands), total)):
            for first in _first_lines(band, widths):
                cuts.append((extent(band[first - 1])[3] + extent(band[first])[1]) / 2)
    return cuts


def _pitch(upper: list[Entry], lower: list[Entry]) -> float:
    return median_high(entry.middle for entry in lower) - median_high(entry.middle for entry in upper)


def _holds_several(band: list[list[Entry]], index: int, bands: int, lines: int) -> bool:
    """A table that rules off every row has many bands, and no column with one figure under another."""
    figures = Counter(column for row in band for column in _figures(row))
    if sum(count > 1 for count in figures.values()) > 1:
        return True
    if bands > 1 and index == 0 and len(band) <= 3 and 2 * len(band) <= lines:
        return any(_spans(a, b) for a, b in pairwise(band))
    return sum(len(row) > 1 for row in band) > 1 and (bands <= 3 or max(figures.values(), default=0) > 2)


def _spans(upper: list[Entry], lower: list[Entry]) -> bool:
    """Whether a heading spans those on the next line, or is out of line with them, or well apart."""
    if any(entry.span > 1 for entry in lower):
        return False
    if 2 * len(upper) <= len(lower) and _pitch(upper, lower) > 1.7 * median_high(e.size for e in lower):
        return True
    under = {entry.place[1]: entry for entry in lower} if len(upper) < len(lower) else {}
    for a in upper:
        b = under.get(a.place[1], a)
        if (
            a.span > 1
            or min(abs(a.left - b.left), abs(a.right - b.right), abs(a.centre - b.centre)) > 0.4 * a.size
        ):
            return True
    return False


def _figures(row: list[Entry]) -> set[int]:
    return {entry.place[1] for entry in row if is_figure(entry.text)}


def _first_lines(lines: list[list[Entry]], widths: list[float]) -> list[int]:
    pitches = [_pitch(a, b) for a, b in pairwise(lines)]
    between_rows = _row_pitch(lines, pitches)
    tight = max((pitch for pitch in pitches if pitch < 0.85 * between_rows), default=0)
    columns = len({entry.place[1] for line in lines for entry in line})
    firsts: list[int] = []
    record = {entry.place[1]: [entry] for entry in lines[0]}
    figures = _figures(lines[0])
    for index, (line, pitch) in enumerate(zip(lines[1:], pitches, strict=True), 1):
        partial = min(len(line), len(lines[index - 1])) < columns
        if figures & _figures(line) or (index == 1 and _spans(lines[0], line)):
            continues = False
        elif tight and pitch < max(0.85 * between_rows, (tight + between_rows) / 2):
            continues = partial or not firsts or pitch < 0.7 * between_rows
        else:
            continues = not tight and pitch < 2 * line[0].size and _is_wrapped(record, line, widths)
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


def _is_wrapped(record: dict[int, list[Entry]], line: list[Entry], widths: list[float]) -> bool:
    """Whether, at an even pitch, every cell of this line that is under another reads on from it."""
    pairs = [(record[entry.place[1]], entry) for entry in line if entry.place[1] in record]
    unlabelled = line[0].place[1] > 0 and not _figures(line)
    for cell, lower in pairs:
        upper = cell[-1]
        word = lower.text[0] if is_wide(lower.text[0]) else lower.text.split(" ")[0]
        needed = upper.width + lower.width * (breadth(word) + 1) / breadth(lower.text)
        full = needed > 0.85 * widths[upper.place[1]] and breadth(upper.text) >= 8
        lower_case = lower.text[0].islower() or is_wide(lower.text[0])
        alone = len(line) == 1 and len(record) > 1
        reads_on = unlabelled or (lower_case and (alone or len(record) == 1 or cell[0].text[0].isupper()))
        if is_figure(upper.text) or not (reads_on and (full or (unlabelled and lower.text[0].islower()))):
            return False
    return bool(pairs)
