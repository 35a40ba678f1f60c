"""Chooses the few words whose reading confirms every glyph of a page."""

import math
from collections import Counter
from heapq import heappop, heappush
from typing import NamedTuple

from pipeocr.values.geometry import Corners

from .setting import Letters, SetLine, extent_of

_EVERYDAY, _ENOUGH_LETTERS = frozenset(".,:;?-–—'‘’“”()[]{}<>/_=*"), 10
_TWO_LETTERS = 1.6  # times the width of one
_LEAST_EMS = 2  # a shorter word costs as much to read
_MARGIN = 0.12  # around a word that is read, in heights of the word
# These stand for the text of a whole script's glyphs, which are judged together.
WIDE, UNREADABLE = "wide script", "unreadable script"
# A glyph that is not confirmed at once gets this many more words. So does a script with too many to check.
SAMPLES = 3


class Kind(NamedTuple):
    """Glyphs that claim one letter but differ in width are different glyphs."""

    font: int
    text: str
    ems: float = 0

    @property
    def is_script(self) -> bool:
        return self.text in (WIDE, UNREADABLE)


def too_wide(kinds: set[Kind]) -> set[Kind]:
    """A second f in a font, and far wider than the first, is a ligature even if the recogniser sees one f."""
    narrow = [kind for kind in kinds if kind.text in ("f", "h", "i", "l", "t")]
    return {
        kind
        for kind in narrow
        if any(it[:2] == kind[:2] and kind.ems > _TWO_LETTERS * it.ems > 0 for it in narrow)
    }


def wanted_first(kinds: set[Kind]) -> dict[Kind, int]:
    """Everyday punctuation stands or falls with the letters of its font, where there are enough to tell."""
    letters = Counter(kind.font for kind in kinds if kind.text.isalnum())
    return {
        kind: SAMPLES if kind.is_script else 1
        for kind in kinds
        if kind.text not in _EVERYDAY or letters[kind.font] < _ENOUGH_LETTERS
    }


def cover(words: list[tuple[Letters, set[Kind]]], wanted: dict[Kind, int]) -> list[int]:
    """Little to read, but for each kind of glyph as many words that hold it as are `wanted`."""

    def cost(at: int) -> float:
        word, kinds = words[at]
        gain = len(kinds & wanted.keys())
        # A lone letter is quick to read, but is easily misread.
        ems = max(_LEAST_EMS, (word[-1].end - word[0].start) / word[0].glyph.size) + (len(word) < 3)
        return ems / gain if gain else math.inf

    chosen, queue = [], sorted((cost(at), at) for at in range(len(words)))
    while wanted and queue and queue[0][0] < math.inf:
        known, at = heappop(queue)
        if (now := cost(at)) > known:
            heappush(queue, (now, at))
            continue
        chosen.append(at)
        for kind in words[at][1] & wanted.keys():
            wanted[kind] -= 1
            if not wanted[kind]:
                del wanted[kind]
    return chosen


def corners_of(line: SetLine, word: Letters) -> Corners:
    left, top, right, bottom = extent_of(word)
    margin = _MARGIN * (bottom - top)
    return line.corners([(left - margin, top - margin / 2, right + margin, bottom + margin / 2)]).reshape(
        4, 2
    )
