"""Finds text in a result, across words and wrapped lines, and says where it is."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .results import Character, Line, Match, Point, Quad, Result, Word

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may break between any two characters.
_BREAKS_ANYWHERE = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]"
)
_HYPHENS = "-\u2010\u00ad"
_QUOTES = ("'‘’", '"“”')

# A line's index, and an offset in its text.
_Place = tuple[int, int]


class _Found(NamedTuple):
    start: _Place
    end: _Place
    text: str


def find(result: Result, query: str | re.Pattern[str]) -> tuple[Match, ...]:
    pattern = _literal(query) if isinstance(query, str) else query
    lines = result.lines
    # Nothing says whether a line ends in the middle of a word, so the page is searched both ways.
    found = [match for rejoined in (False, True) for match in _search(result, pattern, rejoined)]
    found.sort(key=lambda match: (match.start, -match.end[0], -match.end[1]))
    matches, reached = [], (0, 0)
    for start, end, text in found:
        if end > reached and (quads := tuple(_quads(result, lines, start, end))):
            matches.append(Match(text, quads, _centre(quads[0])))
            reached = end
    return tuple(matches)


def _literal(query: str) -> re.Pattern[str]:
    """Matches in any case, with any spacing between its words, and with straight or curly quotes."""
    if not query.strip():
        raise ValueError("there is nothing to find in an empty string")
    source = r"\s+".join(map(re.escape, query.split()))
    for quotes in _QUOTES:
        source = re.sub(f"[{quotes}]", f"[{quotes}]", source)
    return re.compile(source, re.IGNORECASE)


def _search(result: Result, pattern: re.Pattern[str], rejoined: bool) -> Iterator[_Found]:
    text = ""
    starts: list[int] = []
    for line, gap, wraps in _lines_and_gaps(result):
        if starts:
            before, last, first = text[-2:-1], text[-1:], line.text[:1]
            if (wraps or gap == "\n") and before.isalnum() and last in _HYPHENS:
                gap = ""
                if rejoined and before.isalpha() and first.isalpha():
                    text = text[:-1]
            elif rejoined and wraps and _BREAKS_ANYWHERE.search(last + first):
                gap = ""
            text += gap
        starts.append(len(text))
        text += line.text

    def place(offset: int) -> _Place:
        index = bisect_right(starts, offset) - 1
        return index, offset - starts[index]

    for match in pattern.finditer(text):
        if match[0]:
            index, offset = place(match.end() - 1)
            yield _Found(place(match.start()), (index, offset + 1), match[0])


def _lines_and_gaps(result: Result) -> Iterator[tuple[Line, str, bool]]:
    """Each line, what separates it from the one before, and whether it is that line's text wrapping."""
    for block in result.blocks:
        rows = block.rows or ()
        same_row = {second for row in rows for first, second in pairwise(row) if second == first + 1}
        for index, line in enumerate(block.lines):
            if index in same_row:
                yield line, " ", False
            elif index == 0 or block.role == "table":
                yield line, "\n", False
            else:
                yield line, " ", True


def _quads(result: Result, lines: Sequence[Line], start: _Place, end: _Place) -> Iterator[Quad]:
    for index in range(start[0], end[0] + 1):
        line = lines[index]
        first, last = start[1] if index == start[0] else 0, end[1] if index == end[0] else len(line.text)
        if line.text[first:last].strip():
            yield _around(_smallest_parts(line, first, last), result)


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
