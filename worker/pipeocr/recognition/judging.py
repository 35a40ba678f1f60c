"""Weighs a second reading against the first, word by word."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeocr.inference.reader_letters import has_own_letters, is_cjk, is_read

from .ctc import Indexes, Transcript, along, joined
from .words import word_edges

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
# The second reading stands unless it expects this many more errors in a word: it is wrong less often when as sure.
_BENEFIT = 0.25
# Where two readings differ, one of them is wrong, however sure both are.
_DISPUTED = 0.2
# Where they agree, the risks do not quite multiply, since both see the same flaws.
_INDEPENDENCE = 0.25
# The errors to expect in a word from which it needs a second reading's support.
_UNSURE = 0.1


class _Word(NamedTuple):
    text: str
    risk: float


def judged(first: Transcript, second: Transcript, open_words: Sequence[bool]) -> Transcript:
    """`first`, with each of its `open_words` confirmed by `second`, or else replaced if that is the better.

    A line that only `second` has is taken whole.
    """
    both, offset, edges = joined([first, second]), len(first.characters), word_edges(first)
    text, sums = both.text, [0, *both.risks.cumsum().tolist()]
    # For each glyph of `both`: whether it stands and in what order, the glyph that confirms it, the glyph with
    # its style, and what its dispute adds to its risk.
    stands = (np.arange(len(text)) < offset) | ~np.isin(both.lines, first.lines, kind="table")
    order = np.append(np.arange(offset), first.lines.searchsorted(second.lines) - 1 / 2)
    (theirs, styled), disputes = np.tile(np.arange(len(text)), (2, 1)), np.zeros(len(text))
    starts_kept_word = np.zeros(len(text) + 1, bool)
    starts_kept_word[edges[:-1]] = True
    spans = np.array((edges[:-1], edges[1:], *(offset + it for it in _matching(first, edges[:-1], second))))
    for start, stop, begin, end in spans.T[np.array(open_words, bool)].tolist():
        word = _Word(text[start:stop], sums[stop] - sums[start])
        other = _Word(text[begin:end], sums[end] - sums[begin])
        if word.text == other.text:
            theirs[start:stop], starts_kept_word[start] = theirs[begin:end], False
        elif _is_better(other, word):
            stands[start:stop], stands[begin:end] = False, True
            order[begin:end], styled[begin:end] = start, (start + stop) // 2
            disputes[begin:end] = _DISPUTED * max(0, 1 - word.risk) * is_read(word.text) / max(1, end - begin)
        elif not has_own_letters(word.text):
            disputes[start:stop] = _DISPUTED * max(0, 1 - other.risk) / (stop - start)
    ours = stands.nonzero()[0][order[stands].argsort(kind="stable")]
    glyphs, theirs = both[ours], theirs[ours]
    glyphs.styles, glyphs.scores = both.styles[styled[ours]], np.maximum(glyphs.scores, both.scores[theirs])
    support = np.where(ours == theirs, 1, both.risks[theirs].clip(0) ** _INDEPENDENCE)
    glyphs.risks = glyphs.risks * support + disputes[ours]
    glyphs.space_after = (glyphs.space_after + both.space_after[theirs]) / 2
    # The second reading has a say in the space before a word only if it has that word.
    kept = (starts_kept_word[ours] & ~glyphs.line_edges[:-1]).nonzero()[0]
    glyphs.space_after[kept - 1] = both.space_after[ours[kept] - 1]
    return glyphs


def _matching(first: Transcript, starts: Indexes, second: Transcript) -> tuple[Indexes, Indexes]:
    """Where the words of `first` start and end in `second`."""
    lines, middles = first.lines[starts], (first.centres[starts - 1] + first.centres[starts]) / 2
    cuts = along(lines, np.where(first.line_edges[starts], 0, middles))
    begins = np.maximum.accumulate(along(second.lines, second.centres).searchsorted(cuts))
    return begins, np.minimum(np.append(begins[1:], len(second.lines)), second.lines.searchsorted(lines + 1))


def _is_better(other: _Word, word: _Word) -> bool:
    # A model leaves a letter out more often than it makes one up.
    lacks_letters = len(other.text) < len(word.text)
    if not is_read(word.text):
        return True
    if _plainly(word.text) == _plainly(other.text):
        return False
    if has_own_letters(word.text) and not has_own_letters(other.text):
        return word.risk > other.risk + _UNSURE * (len(word.text) if lacks_letters else 1)
    if not other.text:
        return word.risk > _UNSURE
    benefit = -_UNSURE / 2 if lacks_letters else _BENEFIT * (not has_own_letters(word.text))
    return other.risk < word.risk + benefit


def _plainly(text: str) -> str:
    """As the full model tends to write it: with straight quotes, and raised digits on the line."""
    letters = text.translate(_STRAIGHT)
    return "".join(it if is_cjk(it) else unicodedata.normalize("NFKC", it) for it in letters)
