"""Decides which gaps in a row part two columns or cells, and which are only wide spaces."""

from collections import Counter
from collections.abc import Callable
from itertools import compress, groupby
from operator import attrgetter

from pipeocr.values.text import FLUSH, TALL, Direction, Piece, Run, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import MARKER, is_wordy

from .boxes import above, before, chains, level
from .pieces import rejoined
from .rules import BEYOND_LETTERS, are_ruled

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
    sights = above(pieces) if close else {}
    starts, ends = _in_line(sights, attrgetter("left")), _in_line(sights, attrgetter("right"))
    centres = _in_line(sights, lambda piece: piece.left + piece.right)
    stretched = _stretched(close)

    following: dict[Piece, Piece] = {}
    for b, a in close.items():
        shared = max(starts[b], ends[a], centres[a], centres[b])
        # The detector's own break before a phrase, at more than a space, counts as a row.
        shared += a.line is not b.line and b.left - a.right > b.em and is_wordy(b.text)
        if (
            (_is_space(a, b) and shared < SHARED_BY)
            or (shared < 2 * SHARED_BY and b in stretched)
            or _is_marker(a, b, a in close)
        ):
            following[a] = b

    gaps = [(a.right, b.left, b.middle, BEYOND_LETTERS * b.size) for a, b in following.items()]
    following = dict(compress(following.items(), ~are_ruled(page, gaps, down=True)))
    return list(map(run_of, chains((piece for line in lines for piece in line), following)))


def _is_space(a: Piece, b: Piece) -> bool:
    return b.left - a.right < WIDE_GAP * min(a.em, b.em) and max(a.size, b.size) < TALL * min(a.size, b.size)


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
    lone = len(a.text) <= 1 + a.text.isdigit() and not preceded
    return lone and a.size < TALL * b.size and is_wordy(b.text)


def _in_line(sights: dict[Piece, list[Piece]], edge: Callable[[Piece], float]) -> dict[Piece, int]:
    """For each piece, how many rows that follow one another have this edge in line with its own."""
    heads: dict[Piece, Piece] = {}
    for piece, seen in sights.items():
        heads[piece], x, top = piece, edge(piece), piece.top - 2 * SHARED_BY * piece.size
        for other in seen:
            if other.bottom > top and abs(edge(other) - x) < FLUSH * piece.em:
                heads[piece] = heads[other]
    counts = Counter(heads.values())
    return {piece: counts[head] for piece, head in heads.items()}


def run_of(members: list[Piece]) -> Run:
    pieces = members
    if len(members) > 1:
        pieces = [rejoined(list(group)) for _, group in groupby(members, key=lambda piece: id(piece.line))]
    main = max(pieces, key=lambda piece: piece.width)
    left, _, right, _ = extent(pieces)
    text = " ".join([piece.text for piece in pieces])
    return Run(left, main.top, right, main.bottom, main.size, main.em, text, main.direction, pieces)
