"""Sets apart the small readings that Japanese prints beside its characters."""

import re
from itertools import groupby

from pipeocr.values.text import MOST, Piece

from .boxes import above, by_left

KANA = re.compile("[\u3041-\u30ff\u3105-\u312f]")


def ruby_of(lines: list[list[Piece]]) -> list[list[Piece]]:
    """For each line that has any, the readings that lie along it. Vertical lines have been turned already."""
    pieces = [piece for line in lines for piece in line]
    if not any(KANA.search(piece.text) for piece in pieces):
        return []
    bases = {base: seen for base, seen in above(pieces).items() if _has_han(base.text)}
    found = {small: base for base, seen in bases.items() for small in seen if _annotates(small, base)}
    # A few may be misread, so the page is judged as a whole.
    if 2 * sum(bool(KANA.search(small.text)) and not _has_han(small.text) for small in found) <= len(found):
        return []
    return [sorted(row, key=by_left) for _, row in groupby(found, key=found.get)]


def _annotates(small: Piece, base: Piece) -> bool:
    within = base.left - base.size < small.left and small.right < base.right + base.size
    return within and small.size < MOST * base.size and base.top - small.bottom < small.size


def _has_han(text: str) -> bool:
    return any("\u3400" <= it <= "\u9fff" for it in text)
