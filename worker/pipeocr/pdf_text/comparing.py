"""Compares a word's glyphs with what the recogniser read there. Look-alikes pass for one another."""

import unicodedata
from difflib import SequenceMatcher
from functools import cache

from pipeocr.values.page import Glyph
from pipeocr.values.script import advance

# Latin first, then Cyrillic, then Greek.
_LOOK_ALIKES = str.maketrans("I1|!iı05аеорсухкмтнвαεορκτυνχ", "llllllosaeopcyxkmthbaeopktuvx")
# A ligature is this many times wider than the one letter that a file may give for it.
_TOO_WIDE = 1.2
_NARROWEST_LIGATURE = 0.48  # in ems


def agree(claimed: str, found: str) -> bool:
    return _folded(claimed) == _folded(found)


def is_latin_in_disguise(glyphs: list[Glyph], seen: list[str], reading: str) -> bool:
    """Cyrillic and Greek are read as Latin too, but their look-alikes then fall in the right places."""
    if len(reading) != len(glyphs) or not (reading.isascii() and reading[:-1].isalpha()):
        return False
    alike = [
        agree(it.text, found) for it, found in zip(glyphs, seen, strict=True) if _folded(it.text).isascii()
    ]
    return 2 * sum(alike) <= len(alike)


def aligned(glyphs: list[Glyph], reading: str) -> list[str]:
    """For each glyph, what was read in its place."""
    owners = [at for at, glyph in enumerate(glyphs) for _ in claim(glyph)]
    seen = [""] * len(glyphs)
    matcher = SequenceMatcher(None, _folded("".join(map(claim, glyphs))), _folded(reading), autojunk=False)
    # Letter for letter where that is possible, or two that are swapped would each find the other.
    spans = [("", 0, len(owners), 0, len(owners))] if len(reading) == len(owners) else matcher.get_opcodes()
    for _, start, end, first, last in spans:
        if start < end:
            for offset, character in enumerate(reading[first:last]):
                seen[owners[start + offset * (end - start) // (last - first)]] += character
        elif start < len(owners) and _is_too_wide(glyphs[owners[start]]):
            seen[owners[start]] += reading[first:last]
        elif start and _is_too_wide(glyphs[owners[start - 1]]):
            seen[owners[start - 1]] += reading[first:last]
    return seen


def may_be_ligature(glyph: Glyph) -> bool:
    """A hasty reading may see ff or fi as one f."""
    return (
        glyph.text == "f" and not glyph.font.monospaced and glyph.advance > _NARROWEST_LIGATURE * glyph.size
    )


def _is_too_wide(glyph: Glyph) -> bool:
    return not glyph.font.monospaced and glyph.advance > _TOO_WIDE * glyph.size * sum(
        map(advance, glyph.text)
    )


def claim(glyph: Glyph) -> str:
    return (
        glyph.text
        if glyph.text.isascii()
        else unicodedata.normalize("NFKC", glyph.text).strip() or glyph.text
    )


def is_latin(text: str) -> bool:
    return text.isascii() or unicodedata.name(text[0], "").startswith("LATIN")


def _folded(text: str) -> str:
    """As long as `text`, without accents or case, and with one letter for all that look alike."""
    return "".join(map(_fold, text))


@cache
def _fold(character: str) -> str:
    return (
        unicodedata.normalize("NFD", character)[0].translate(_LOOK_ALIKES).lower()[0].translate(_LOOK_ALIKES)
    )
