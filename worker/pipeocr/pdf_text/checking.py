"""Whether glyphs are what the file says: a few words that hold every glyph of a font are read from the pixels.

The recogniser makes mistakes of its own, so it is asked only to confirm.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Sequence

from pipeocr.values.geometry import Corners
from pipeocr.values.page import Glyph
from pipeocr.values.script import has_right_to_left, is_wide

from .clusters import UNKNOWN
from .comparing import (
    agree,
    aligned,
    claim,
    is_latin,
    is_latin_in_disguise,
    may_be_ligature,
)
from .sampling import SAMPLES, UNREADABLE, WIDE, Kind, corners_of, cover, too_wide, wanted_first
from .setting import Letters, SetLine

ReadLines = Callable[[Sequence[Corners]], list[str]]

_LIGATURE = re.compile("f?f[bhijklt]|ff|Th|tt?i|t[ft]|[cs]t")


# With more than this share of its glyphs wrong, none of a font's are believed.
_MOST_WRONG = 1 / 3
_SHORTEST_TELLING_WORD = 4


_RAISED_MARKS = frozenset("'\"‘’“”*°")  # which the recogniser gives for a superscript


class Check:
    def __init__(
        self, lines: Sequence[SetLine], readers: Sequence[ReadLines], alphabet: Container[str]
    ) -> None:
        self._readers, self._alphabet = readers, alphabet
        self._kinds = {
            id(word): [self._kind(it.glyph) for it in word] for line in lines for word in line.words
        }
        self._words = [(line, word) for line in lines for word in line.words if self._is_worth_reading(word)]
        # What was read in the place of each glyph of a word, and for each kind of glyph whether that agreed.
        self._readings: dict[int, list[str]] = {}
        self._votes: dict[Kind, list[bool]] = defaultdict(list)
        # For each font's words in a script that cannot be read, whether they are really Latin.
        self._disguises: dict[int, list[bool]] = defaultdict(list)
        # The kinds in whose place some other character was clearly read, in a word that was otherwise made out.
        self._replaced: set[Kind] = set()
        kinds = set().union(*self._kinds.values())
        self._ligatures = too_wide(kinds)
        self._certain = frozenset(self._ligatures)

        self._read(wanted_first(kinds))
        false = self._find_false_fonts()
        again = {kind: SAMPLES for kind, votes in self._votes.items() if not all(votes)}
        # A file may give the same wrong letter for two ligatures, so each one is read.
        again |= dict.fromkeys(self._ligatures, len(self._words))
        self._read({kind: count for kind, count in again.items() if kind.font not in false})
        self._false_fonts = self._find_false_fonts()
        self._refuted = set(filter(self._is_refuted, self._votes))

    def as_shown(self, word: Letters) -> Letters | None:
        """The word with its ligatures spelt out, or None if it has to be read from the pixels."""
        seen = self._readings.get(id(word))
        checked = []
        for at, (letter, kind) in enumerate(zip(word, self._kinds[id(word)], strict=True)):
            glyph = letter.glyph
            if kind.font in self._false_fonts and not glyph.is_undrawn:
                return None
            if not glyph.layer:
                if not self._is_foreign(word):
                    return None
            elif seen and kind in self._ligatures and _LIGATURE.fullmatch(seen[at]):
                checked.append(letter.respelt(seen[at]))
            elif glyph.text == UNKNOWN or kind in self._refuted:
                return None
            else:
                checked.append(letter)
        return checked or None

    def _kind(self, glyph: Glyph) -> Kind:
        text = glyph.text
        if not text.isascii():
            is_foreign = unicodedata.category(text[0])[0] in "LNM" and text[0] not in self._alphabet
            if glyph.is_undrawn or is_foreign or has_right_to_left(text):
                return Kind(glyph.font.number, UNREADABLE)
            if is_wide(text):
                # A browser cuts a Chinese font into hundreds of nameless ones.
                return Kind(glyph.font.number if glyph.font.name else -1, WIDE)
        return Kind(glyph.font.number, text, round(glyph.advance / glyph.size, 1))

    def _is_foreign(self, word: Letters) -> bool:
        texts = [kind.text for kind in self._kinds[id(word)] if kind.text[0].isalpha()]
        return 2 * texts.count(UNREADABLE) > len(texts)

    def _is_worth_reading(self, word: Letters) -> bool:
        if not all(letter.glyph.layer and not letter.glyph.is_undrawn for letter in word):
            return False
        kinds = self._kinds[id(word)]
        if len(word) < _SHORTEST_TELLING_WORD and any(kind.is_script for kind in kinds):
            return False
        return 2 * sum(kind.text == UNKNOWN for kind in kinds) <= len(word)

    def _is_refuted(self, kind: Kind) -> bool:
        """One glyph is refuted only where the recogniser is at its best: Latin letters and digits."""
        if kind.is_script or _mostly(self._votes[kind]):
            return False
        if kind in self._ligatures or kind not in self._replaced:
            return kind in self._ligatures
        # A font for another script draws its own digits at the codes of ours.
        is_digit = kind.text.isdecimal() and kind.font not in self._disguises
        return is_digit or (is_latin(kind.text) and kind.text.isalpha())

    def _find_false_fonts(self) -> set[int]:
        verdicts: dict[int, list[bool]] = defaultdict(list)
        for kind, votes in self._votes.items():
            if kind not in self._ligatures:
                verdicts[kind.font] += votes if kind.is_script else [_mostly(votes)]
        false = {font for font, found in verdicts.items() if found.count(False) > _MOST_WRONG * len(found)}
        disguised = {
            font for font, are_latin in self._disguises.items() if 2 * sum(are_latin) > len(are_latin)
        }
        return (false - self._disguises.keys()) | disguised

    def _read(self, wanted: dict[Kind, int]) -> None:
        unread = [(line, word) for line, word in self._words if id(word) not in self._readings]
        chosen = [
            unread[at] for at in cover([(word, set(self._kinds[id(word)])) for _, word in unread], wanted)
        ]
        for read in self._readers:
            readings = read([corners_of(line, word) for line, word in chosen]) if chosen else []
            doubted = []
            for (line, word), text in zip(chosen, readings, strict=True):
                reading = "".join(unicodedata.normalize("NFKC", text).split())
                is_plain = not any(may_be_ligature(letter.glyph) for letter in word)
                if read is self._readers[-1] or (
                    is_plain and agree("".join(claim(it.glyph) for it in word), reading)
                ):
                    self._tally(word, reading)
                else:
                    doubted.append((line, word))
            chosen = doubted

    def _tally(self, word: Letters, reading: str) -> None:
        glyphs = [letter.glyph for letter in word]
        seen = self._readings[id(word)] = aligned(glyphs, reading)
        if self._is_foreign(word):
            self._disguises[glyphs[0].font.number].append(is_latin_in_disguise(glyphs, seen, reading))
            return
        for glyph, kind, found in zip(glyphs, self._kinds[id(word)], seen, strict=True):
            agrees = agree(claim(glyph), found)
            if not agrees and len(word) > 1 and not kind.is_script and _LIGATURE.fullmatch(found):
                self._ligatures.add(kind)
            elif kind.text == UNREADABLE or not (agrees or _tells(claim(glyph), found, len(word))):
                continue
            if not agrees and all(seen) and found not in _RAISED_MARKS:
                self._replaced.add(kind)
            self._votes[kind].append(agrees and kind not in self._certain)


def _tells(claimed: str, found: str, length: int) -> bool:
    """Whether a disagreement counts. The recogniser often slips on symbols, and on other scripts' lone letters."""
    if claimed.isalnum():
        return is_latin(claimed) or length >= _SHORTEST_TELLING_WORD
    return claimed == UNKNOWN or (claimed.isascii() and found.isalnum() and length > 1)


def _mostly(votes: list[bool]) -> bool:
    return 2 * sum(votes) >= len(votes)
