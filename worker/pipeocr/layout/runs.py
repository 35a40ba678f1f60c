"""Decides which gaps in a row part two columns or cells, and which are only wide spaces."""

from collections import Counter
from itertools import groupby

import numpy as np

from pipeocr.values.text import BROAD_GAP, FLUSH, TALL, Direction, Piece, Run, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import MARKER, is_figure, is_wordy

from .boxes import above, before, chains, level
from .pieces import rejoined
from .rules import ruled_gaps

# In ems: more than justified text ever puts between words.
WIDE_GAP = 2
# In ems: the farthest that an item stands from its bullet or number.
MARKER_GAP = 3
# Gaps in two rows line up by chance in any justified paragraph. In three they hardly ever do.
SHARED_BY = 3


def runs_of(lines: list[list[Piece]], page: UprightPage) -> list[Run]:
    pieces = [piece for line in lines for piece in line if piece.direction is Direction.ALONG]
    neighbours = {b: a for b, a in before(pieces).items() if level(a, b)}
    for line in lines:
        neighbours.update(zip(line[1:], line, strict=False))
    close = {b: a for b, a in neighbours.items() if b.left - a.right < MARKER_GAP * b.em}
    starts, ends = _tab_stops(pieces) if close else ({}, {})
    stretched = _stretched(close)
    # The detector's own break before a phrase, at more than a space, counts as a row.
    opens = {
        b for b, a in close.items() if a.line is not b.line and is_wordy(b.text) and b.left - a.right > b.em
    }

    following: dict[Piece, Piece] = {}
    for b, a in close.items():
        if b.after_rule or (a in following and a.line is not b.line):
            continue
        shared = max(starts.get(b, 0), ends.get(a, 0))
        if (
            (_is_space(a, b) and (shared + (b in opens) < SHARED_BY or _is_one_phrase(a, b)))
            or (shared < 2 * SHARED_BY and b in stretched)
            or _is_marker(a, b, a in close)
        ):
            following[a] = b

    for a in _ruled_off(following, page):
        del following[a]

    return list(map(run_of, chains((piece for line in lines for piece in line), following)))


def _ruled_off(following: dict[Piece, Piece], page: UprightPage) -> list[Piece]:
    """The pieces that a rule parts from the next line. Gaps within a line have been looked at already."""
    pairs = [(a, b) for a, b in following.items() if a.line is not b.line and b.left > a.right]
    if not pairs:
        return []
    ruled = ruled_gaps(page, np.array([(a.right, b.left, b.middle, b.size) for a, b in pairs]))
    return [pairs[index][0] for index in np.flatnonzero(ruled)]


def _is_space(a: Piece, b: Piece) -> bool:
    return b.left - a.right < WIDE_GAP * min(a.em, b.em) and max(a.size, b.size) < TALL * min(a.size, b.size)


def _is_one_phrase(a: Piece, b: Piece) -> bool:
    """The detector often breaks typewritten words apart, and their spaces often line up."""
    narrow = b.left - a.right <= BROAD_GAP * min(a.em, b.em)
    return narrow and not (is_wordy(a.text) or is_wordy(b.text) or (is_figure(a.text) and is_figure(b.text)))


def _stretched(close: dict[Piece, Piece]) -> set[Piece]:
    """The words after the broad but equal spaces of a justified line, which need more proof to be cells."""
    found: set[Piece] = set()
    for c, b in close.items():
        a = close.get(b)
        even = a and abs((c.left - b.right) - (b.left - a.right)) < FLUSH * b.em
        initials = b.text[0] + c.text[0]
        if even and " " not in b.text and initials.isalpha() and initials != initials.upper():
            found.update((b, c))
    return found


def _is_marker(a: Piece, b: Piece, preceded: bool) -> bool:
    """Whether `a` is the bullet or number of the item `b`."""
    if MARKER.fullmatch(a.text) and a.text[-1] not in "-–—":
        return any(map(str.isalpha, b.text))
    return (
        len(a.text) <= 1 + a.text.isdigit() and not preceded and a.size < TALL * b.size and is_wordy(b.text)
    )


def _tab_stops(pieces: list[Piece]) -> tuple[dict[Piece, int], dict[Piece, int]]:
    """For each piece, how many rows start in line with it, and how many end so. Centred ones do both."""
    lefts: dict[Piece, Piece] = {}
    rights: dict[Piece, Piece] = {}
    centres: dict[Piece, Piece] = {}
    for piece, seen in above(pieces).items():
        left = right = centre = piece
        slack = FLUSH * piece.em
        for other in seen:
            if piece.top - other.bottom < 2 * SHARED_BY * piece.size:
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


def run_of(members: list[Piece]) -> Run:
    pieces = members
    if len(members) > 1:
        pieces = [rejoined(list(group)) for _, group in groupby(members, key=lambda piece: id(piece.line))]
    main = max(pieces, key=lambda piece: piece.width)
    left, _, right, _ = extent(pieces)
    text = " ".join([piece.text for piece in pieces])
    return Run(left, main.top, right, main.bottom, main.size, main.em, text, main.direction, pieces)
