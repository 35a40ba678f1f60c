"""Decides which gaps in a row part two columns or cells, and which are only wide spaces."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .boxes import Box, above, before, extent, level
from .frame import Frame
from .pieces import BROAD_GAP, Course, Piece, Survey, rejoined
from .rules import ruled_gaps
from .wording import MARKER, is_figure, is_wordy

# In ems: more than justified text ever puts between words.
WIDE_GAP = 2.0
# Gaps in two rows line up by chance in any justified paragraph. In three they hardly ever do.
SHARED_BY = 3


@dataclass(slots=True, eq=False)
class Run(Box):
    """The text of one row within one column or cell, however the detector broke it up or joined it."""

    em: float
    text: str
    pieces: list[Piece]
    course: Course


def runs_of(page: Survey) -> list[Run]:
    lines = page.lines
    pieces = [piece for line in lines for piece in line if piece.course is Course.ALONG]
    neighbours = {b: a for b, a in before(pieces).items() if level(a, b)}
    for line in lines:
        neighbours.update(zip(line[1:], line, strict=False))
    close = {b: a for b, a in neighbours.items() if b.left - a.right < 1.5 * WIDE_GAP * b.em}
    starts, ends = _tab_stops(pieces) if close else ({}, {})
    stretched = _stretched(close)

    following: dict[Piece, Piece] = {}
    for b, a in close.items():
        if b.after_rule or (a in following and a.line is not b.line):
            continue
        shared = max(starts.get(b, 0), ends.get(a, 0))
        if (
            (_is_space(a, b) and (shared < SHARED_BY or _is_one_phrase(a, b)))
            or (shared < 2 * SHARED_BY and b in stretched)
            or _is_marker(a, b, a in close)
        ):
            following[a] = b

    for a in _ruled_off(following, page.frame):
        del following[a]

    continued = set(following.values())
    runs = []
    for line in lines:
        for piece in line:
            if piece not in continued:
                members = [piece]
                while members[-1] in following:
                    members.append(following[members[-1]])
                runs.append(_run(members))
    return runs


def _ruled_off(following: dict[Piece, Piece], frame: Frame) -> list[Piece]:
    """The pieces that a rule parts from the next line. Gaps within a line have been looked at already."""
    pairs = [(a, b) for a, b in following.items() if a.line is not b.line and b.left > a.right]
    if not pairs:
        return []
    ruled = ruled_gaps(frame, np.array([(a.right, b.left, b.middle, b.size) for a, b in pairs]))
    return [pairs[index][0] for index in np.flatnonzero(ruled)]


def _is_space(a: Piece, b: Piece) -> bool:
    return b.left - a.right < WIDE_GAP * min(a.em, b.em) and max(a.size, b.size) < 1.6 * min(a.size, b.size)


def _is_one_phrase(a: Piece, b: Piece) -> bool:
    """The detector often breaks typewritten words apart, and their spaces often line up."""
    narrow = b.left - a.right <= BROAD_GAP * min(a.em, b.em)
    return narrow and not (is_wordy(a.text) or is_wordy(b.text) or (is_figure(a.text) and is_figure(b.text)))


def _stretched(close: dict[Piece, Piece]) -> set[Piece]:
    """The words after the broad but equal spaces of a justified line, which need more proof to be cells."""
    found: set[Piece] = set()
    for c, b in close.items():
        a = close.get(b)
        even = a and abs((c.left - b.right) - (b.left - a.right)) < 0.25 * b.em
        initials = b.text[0] + c.text[0]
        if even and " " not in b.text and initials.isalpha() and initials != initials.upper():
            found.update((b, c))
    return found


def _is_marker(a: Piece, b: Piece, preceded: bool) -> bool:
    """Whether `a` is the bullet or number of the item `b`."""
    if MARKER.fullmatch(a.text) and a.text[-1] not in "-–—":
        return any(map(str.isalpha, b.text))
    return len(a.text) <= 1 + a.text.isdigit() and not preceded and a.size < 1.6 * b.size and is_wordy(b.text)


def _tab_stops(pieces: list[Piece]) -> tuple[dict[Piece, int], dict[Piece, int]]:
    """For each piece, how many rows start in line with it, and how many end so. Centred ones do both."""
    lefts: dict[Piece, Piece] = {}
    rights: dict[Piece, Piece] = {}
    centres: dict[Piece, Piece] = {}
    for piece, seen in above(pieces).items():
        left = right = centre = piece
        slack = 0.35 * piece.em
        for other in seen:
            if piece.top - other.bottom < 6 * piece.size:
                if abs(other.left - piece.left) < slack:
                    left = lefts[other]
                if abs(other.right - piece.right) < slack:
                    right = rights[other]
                if abs(other.left + other.right - piece.left - piece.right) < slack:
                    centre = centres[other]
        lefts[piece], rights[piece], centres[piece] = left, right, centre

    centred = Counter(centres.values())

    def shared(heads: dict[Piece, Piece]) -> dict[Piece, int]:
        counts = Counter(heads.values())
        return {piece: max(counts[head], centred[centres[piece]]) for piece, head in heads.items()}

    return shared(lefts), shared(rights)


def _run(members: list[Piece]) -> Run:
    first = members[0]
    if len(members) == 1:
        return Run(
            first.left,
            first.top,
            first.right,
            first.bottom,
            first.size,
            first.em,
            first.text,
            members,
            first.course,
        )
    pieces = []
    for _, group in groupby(members, key=lambda piece: id(piece.line)):
        parts = list(group)
        # A number before a phrase is read with it, but may be a cell of its own.
        if len(parts) > 1 and parts[0] is first and first.text.isdigit() and len(first.text) <= 2:
            pieces.append(parts.pop(0))
        pieces.append(rejoined(parts))
    main = max(pieces, key=lambda piece: piece.width)
    left, _, right, _ = extent(pieces)
    text = " ".join(piece.text for piece in pieces)
    return Run(left, main.top, right, main.bottom, main.size, main.em, text, pieces, Course.ALONG)
