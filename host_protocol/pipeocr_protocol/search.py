"""Finds text in a result, across words and wrapped lines, and says where it is."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from .results import Character, Line, Match, Point, Quad, Result, Word

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may break between any two characters.
_BREAKS_ANYWHERE = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]"
)
_HYPHENS = "-\u2010\u00ad"
_QUOTES = ("'‘’", '"“”')


class _Step(NamedTuple):
    """One line of a text to search, and what leads to it from the line before."""

    number: int  # in `Result.lines`
    gap: str
    wraps: bool = False


class _Stretch(NamedTuple):
    """The part of one line that a match covers."""

    number: int
    first: int
    last: int


def find(result: Result, query: str | re.Pattern[str]) -> tuple[Match, ...]:
    pattern = _literal(query) if isinstance(query, str) else query
    lines = result.lines
    found = list(_search(lines, list(_in_reading_order(result)), pattern))
    for column in _columns(result, lines):
        found += (match for match in _search(lines, column, pattern) if len(match[1]) > 1)
    found.sort(key=lambda match: (match[1][0][:2], -match[1][-1].number, -match[1][-1].last))
    matches, reached = [], [0] * len(lines)
    for text, stretches in found:
        if any(last > reached[number] for number, _, last in stretches):
            quads = tuple(_around(_smallest_parts(lines[at], *span), result) for at, *span in stretches)
            matches.append(Match(text, quads, _centre(quads[0])))
            for number, _, last in stretches:
                reached[number] = max(reached[number], last)
    return tuple(matches)


def _literal(query: str) -> re.Pattern[str]:
    """Matches in any case, with any spacing between its words, and with straight or curly quotes."""
    if not query.strip():
        raise ValueError("there is nothing to find in an empty string")
    source = r"\s+".join(map(re.escape, query.split()))
    for quotes in _QUOTES:
        source = re.sub(f"[{quotes}]", f"[{quotes}]", source)
    return re.compile(source, re.IGNORECASE)


def _in_reading_order(result: Result) -> Iterator[_Step]:
    numbers = count()
    for block in result.blocks:
        same_row = {
            second for row in block.rows or () for first, second in pairwise(row) if second == first + 1
        }
        for index in range(len(block.lines)):
            if index in same_row:
                yield _Step(next(numbers), " ")
            elif index == 0 or block.role == "table":
                yield _Step(next(numbers), "\n")
            else:
                yield _Step(next(numbers), " ", wraps=True)


def _columns(result: Result, lines: Sequence[Line]) -> Iterator[list[_Step]]:
    """Text that wraps within a cell is not together in reading order, so tables are also searched downwards."""
    end = 0
    for block in result.blocks:
        start, end = end, end + len(block.lines)
        if any(len(row) > 1 for row in block.rows or ()):
            yield from _stacked(lines, range(start, end))


def _stacked(lines: Sequence[Line], numbers: range) -> list[list[_Step]]:
    """Each line goes under the latest one with which it shares any width, along that one's top edge."""
    columns: list[list[_Step]] = []
    # For the last line of each column, latest last: its direction, and how far along that it starts and stops.
    lasts: list[tuple[int, int, int, int, list[_Step]]] = []
    for number in numbers:
        (x0, y0), (x1, y1), *_ = lines[number].quad
        above = [
            at
            for at, (dx, dy, start, stop, _) in enumerate(lasts)
            if x1 * dx + y1 * dy > start and x0 * dx + y0 * dy < stop
        ]
        if not above:
            columns.append([])
        column = lasts.pop(above[-1])[-1] if above else columns[-1]
        column.append(_Step(number, "\n"))
        dx, dy = x1 - x0, y1 - y0
        lasts.append((dx, dy, x0 * dx + y0 * dy, x1 * dx + y1 * dy, column))
    return columns


def _search(
    lines: Sequence[Line], steps: list[_Step], pattern: re.Pattern[str]
) -> Iterator[tuple[str, list[_Stretch]]]:
    texts = [lines[step.number].text for step in steps]
    # Nothing says whether a line ends in the middle of a word, so the text is searched both ways.
    for rejoined in (False, True):
        pieces = [
            _ending(*pair, step, rejoined) for pair, step in zip(pairwise(texts), steps[1:], strict=True)
        ]
        starts = [0, *accumulate(map(len, pieces))]
        for match in pattern.finditer("".join(pieces + texts[-1:])):
            stretches = []
            for at in range(bisect_right(starts, match.start()) - 1, bisect_right(starts, match.end() - 1)):
                first, last = (
                    max(match.start() - starts[at], 0),
                    min(match.end() - starts[at], len(texts[at])),
                )
                if texts[at][first:last].strip():
                    stretches.append(_Stretch(steps[at].number, first, last))
            if stretches:
                yield match[0], stretches


def _ending(text: str, following: str, step: _Step, rejoined: bool) -> str:
    """A line's text, with whatever leads on to the next."""
    before, last, first = text[-2:-1], text[-1:], following[:1]
    if (step.wraps or step.gap == "\n") and before.isalnum() and last in _HYPHENS:
        return text[:-1] if rejoined and before.isalpha() and first.isalpha() else text
    return text if rejoined and step.wraps and _BREAKS_ANYWHERE.search(last + first) else text + step.gap


def _smallest_parts(whole: Line | Word | Character, first: int, last: int) -> list[Quad]:
    """The quads that cover this stretch of the text. A part with no finer boxes counts whole."""
    parts = whole.words if isinstance(whole, Line) else whole.characters if isinstance(whole, Word) else None
    quads, end = [], 0
    for part in parts or ():
        if (start := whole.text.find(part.text, end)) < 0:
            return [whole.quad]
        end = start + len(part.text)
        if first <= start and end <= last:
            quads.append(part.quad)
        elif start < last and first < end:
            quads += _smallest_parts(part, first - start, last - start)
    return quads or [whole.quad]


def _around(quads: list[Quad], page: Result) -> Quad:
    """One rectangle around them all, at the slant of the widest."""
    if len(quads) == 1:
        return quads[0]
    (x0, y0), (x1, y1), *_ = max(quads, key=lambda quad: math.dist(quad[0], quad[1]))
    length = math.hypot(x1 - x0, y1 - y0)
    cos, sin = ((x1 - x0) / length, (y1 - y0) / length) if length else (1, 0)
    along = [x * cos + y * sin for quad in quads for x, y in quad]
    across = [y * cos - x * sin for quad in quads for x, y in quad]

    def corner(u: float, v: float) -> Point:
        x, y = math.floor(u * cos - v * sin + 0.5), math.floor(u * sin + v * cos + 0.5)
        return min(max(x, 0), page.width), min(max(y, 0), page.height)

    left, top, right, bottom = min(along), min(across), max(along), max(across)
    return corner(left, top), corner(right, top), corner(right, bottom), corner(left, bottom)


def _centre(quad: Quad) -> Point:
    return sum(x for x, _ in quad) // 4, sum(y for _, y in quad) // 4
