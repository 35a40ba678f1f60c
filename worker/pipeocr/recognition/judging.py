"""Weighs a second reading against the first, word by word."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from pipeocr.values.geometry import Floats
from pipeocr.values.script import is_hangul, is_wide

from .ctc import Transcript, joined

# What the reader can write and the full model cannot, or only badly: Greek, Cyrillic, Hangul, Vietnamese and
# Turkish letters, raised digits, tick boxes and some quotes. Then the scripts that neither can read.
_READERS_OWN = re.compile(
    "[\u0386-\u04ff\uac00-\ud7a3\u1ea0-\u1ef9ıİ⁰¹²³⁴-⁹☐☑☒„‹›№¡" + "".join(SCRIPTS.keys() - {CJK}) + "]"
)
# A Greek or Cyrillic letter between two that only Latin has is a misreading.
_MIXED = re.compile("[DFGLQRUVWbdfglqtvwz][A-Za-z]*[\u0386-\u04ff][A-Za-z]*[DFGLQRUVWbdfglqtvwz]")
# The filler of a passport's machine-readable lines. The full model does not know their typeface.
_MACHINE_READABLE = "<<<"
# The second reading stands unless it expects this many more errors in a word: it is wrong less often when as sure.
_BENEFIT = 0.25
# Where two readings differ, one of them is wrong, however sure both are.
_DISPUTED = 0.4
# The errors to expect in a word from which it needs a second reading's support.
_UNSURE = 0.1
# The second reading's weight in whether there is a space.
_SECONDS_SAY = 0.55


class _Word(NamedTuple):
    characters: list[str]
    risk: float


def word_edges(glyphs: Transcript) -> NDArray[np.intp]:
    """Where each word starts, and the last one ends. A Chinese or Japanese character is a word."""
    parted = glyphs.space_after[:-1] > 1 / 2
    if not "".join(glyphs.characters).isascii():
        alone = np.array([it == CJK or (is_wide(it) and not is_hangul(it)) for it in glyphs.characters])
        parted |= alone[:-1] | alone[1:]
    return np.flatnonzero(np.concatenate(([True], parted, [True])))


def word_risks(glyphs: Transcript, edges: NDArray[np.intp]) -> Floats:
    """The errors to expect in each word, with the spaces in and after it."""
    spaces = np.minimum(glyphs.space_after, 1 - glyphs.space_after) / 2
    spaces[-1] = 0
    risks = np.add.reduceat(glyphs.risks + spaces, edges[:-1])
    risks[1:] += (
        glyphs.risks[edges[1:-1] - 1] / 2
    )  # the doubt after a word may be about the next one's first letter
    return risks


def has_own_letters(text: str) -> bool:
    return not text.isascii() and bool(_READERS_OWN.search(text))


def cuts_between(glyphs: Transcript, edges: NDArray[np.intp]) -> Floats:
    """Where each word's share of the line starts, and the last one's ends."""
    inner = edges[1:-1]
    return np.concatenate(([0], (glyphs.centres[inner - 1] + glyphs.centres[inner]) / 2, [1]))


def judged(first: Transcript, second: Transcript, open_words: Sequence[bool] | None) -> Transcript:
    """`first`, with each of its `open_words` confirmed by `second`, or else replaced if that is the better."""
    if not first.characters:
        return second
    edges = word_edges(first)
    both, offset = joined([first, second]), len(first.characters)
    sums = np.concatenate(([0], np.cumsum(both.risks))).tolist()
    open_words = open_words or [True] * (len(edges) - 1)
    others = pairwise(offset + edge for edge in _matching_edges(first, edges, second))
    # For each glyph that stands: its place in `both`, that of the glyph that confirms it, or else its own, that of
    # a glyph of `first` with its style, and what its dispute adds to its risk.
    chosen: list[tuple[int, int, int, float]] = []
    # The second reading has a say in the space before a word only if it has that word.
    first_spaces: dict[int, int] = {}
    for is_open, (start, stop), (begin, end) in zip(
        open_words, pairwise(edges.tolist()), others, strict=True
    ):
        word = _Word(both.characters[start:stop], sums[stop] - sums[start])
        other = _Word(both.characters[begin:end], sums[end] - sums[begin])
        if is_open and word.characters == other.characters:
            chosen += [(at, at + begin - start, at, 0) for at in range(start, stop)]
        elif is_open and _is_better(other, word):
            dispute = _DISPUTED * max(0, 1 - word.risk) * _is_read(word) / max(1, end - begin)
            chosen += [(at, at, (start + stop) // 2, dispute) for at in range(begin, end)]
        else:
            if chosen:
                first_spaces[len(chosen) - 1] = start - 1
            is_disputed = is_open and not _is_readers_own(word)
            dispute = _DISPUTED * max(0, 1 - other.risk) * is_disputed / (stop - start)
            chosen += [(at, at, at, dispute) for at in range(start, stop)]
    if not chosen:
        return first[:0]
    *places, disputes = zip(*chosen, strict=True)
    ours, theirs, styled = np.array(places)
    spaces = _spaces_between(both.space_after[ours], both.space_after[theirs], first.styles[styled])
    spaces[list(first_spaces)] = first.space_after[list(first_spaces.values())]
    return Transcript(
        [both.characters[at] for at in places[0]],
        np.maximum(both.scores[ours], both.scores[theirs]),
        both.centres[ours],
        spaces,
        both.risks[ours] * np.where(ours == theirs, 1, np.sqrt(both.risks[theirs].clip(0))) + disputes,
        first.styles[styled],
    )


def _matching_edges(first: Transcript, edges: NDArray[np.intp], second: Transcript) -> list[int]:
    """Where the words of `first` start in `second`: at a space that lies between the same two places, if any does."""
    matching = np.searchsorted(second.centres, cuts_between(first, edges))
    matching[0], matching[-1] = 0, len(second.characters)
    spaces = np.flatnonzero(second.space_after[:-1] > 1 / 2) + 1
    if len(spaces):
        places, inner = (second.centres[spaces - 1] + second.centres[spaces]) / 2, edges[1:-1]
        nearest = np.searchsorted(places, first.centres[inner - 1]).clip(max=len(spaces) - 1)
        is_between = (places[nearest] > first.centres[inner - 1]) & (places[nearest] < first.centres[inner])
        matching[1:-1] = np.where(is_between, spaces[nearest], matching[1:-1])
    return list(np.maximum.accumulate(matching).tolist())


def _is_better(other: _Word, word: _Word) -> bool:
    # A model leaves a letter out more often than it makes one up.
    lacks_letters = len(other.characters) < len(word.characters)
    if not _is_read(word):
        return True
    text = "".join(word.characters)
    if _MACHINE_READABLE in text or unicodedata.normalize("NFKC", text) == "".join(other.characters):
        return False  # the full model also sets raised digits on the line
    if _is_readers_own(word) and not _is_readers_own(other):
        return word.risk > other.risk + _UNSURE * (len(word.characters) if lacks_letters else 1)
    if not other.characters:
        return word.risk > _UNSURE
    return other.risk < word.risk + (
        -_UNSURE / 2 if lacks_letters else _BENEFIT * (not _is_readers_own(word))
    )


def _is_readers_own(word: _Word) -> bool:
    text = "".join(word.characters)
    return (has_own_letters(text) and not _MIXED.search(text)) or "__" in text


def _is_read(word: _Word) -> bool:
    """The reader only marks where Chinese is, or text that is upside down."""
    return CJK not in word.characters and UPSIDE_DOWN not in word.characters


def _spaces_between(ours: Floats, theirs: Floats, styles: Floats) -> Floats:
    """The second reading counts for a little more; but the full model sees spaces all through monospaced type."""
    return np.where(styles[:, 2] > 1 / 2, np.minimum(ours, theirs), ours + _SECONDS_SAY * (theirs - ours))
