"""Weighs a second reading against the first, word by word."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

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
# The characters of context to show the model on each side of a doubtful word.
_CONTEXT = 3
# The second reading stands unless it expects this many more errors in a word: it is wrong less often when as sure.
_BENEFIT = 0.25
# Where two readings differ, one of them is wrong, however sure both are.
_DISPUTED = 0.2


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
    return np.add.reduceat(glyphs.risks + spaces, edges[:-1])


def has_own_letters(text: str) -> bool:
    return not text.isascii() and bool(_READERS_OWN.search(text))


def stretches(edges: NDArray[np.intp], doubtful: Sequence[bool]) -> list[range]:
    """The runs of words to read again: each doubtful one with its context, in order and apart."""
    runs: list[range] = []
    for word in np.flatnonzero(doubtful).tolist():
        start = max(0, int(np.searchsorted(edges, edges[word] - _CONTEXT, "right")) - 1)
        stop = min(len(doubtful), int(np.searchsorted(edges, edges[word + 1] + _CONTEXT)))
        if runs and start <= runs[-1].stop:
            start = runs.pop().start
        runs.append(range(start, stop))
    return runs


def cuts_between(glyphs: Transcript, edges: NDArray[np.intp]) -> Floats:
    """Where each word's share of the line starts, and the last one's ends."""
    inner = edges[1:-1]
    return np.concatenate(([0], (glyphs.centres[inner - 1] + glyphs.centres[inner]) / 2, [1]))


def judged(first: Transcript, second: Transcript, open_words: Sequence[bool], doubt: float) -> Transcript:
    """`first`, with each of its `open_words` confirmed by `second`, or else replaced if that is the better."""
    edges = word_edges(first)
    theirs = _matching_edges(first, edges, second)
    words, seconded = [], []
    for is_open, ours, others in zip(open_words, pairwise(edges.tolist()), pairwise(theirs), strict=True):
        word, other = first[slice(*ours)], second[slice(*others)]
        better = _better(word, other, doubt) if is_open else None
        words.append(better or replace(word, space_after=word.space_after.copy()))
        seconded.append(better is not None)
    # The second reading has a say in the space after a word only if it has the next word too.
    last = None
    for word, end, has_say in zip(words, edges[1:].tolist(), [*seconded[1:], False], strict=True):
        last = word if word.characters else last
        if last and not has_say:
            last.space_after[-1] = first.space_after[end - 1]
    return joined(words)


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


def _better(word: Transcript, other: Transcript, doubt: float) -> Transcript | None:
    """What to put in the word's place, if `other` changes anything."""
    if word.characters == other.characters:
        return replace(
            word,
            scores=np.maximum(word.scores, other.scores),
            risks=word.risks * other.risks ** (1 / 2),
            space_after=np.sqrt(word.space_after * other.space_after),
        )
    text, ours, theirs = "".join(word.characters), word.risks.sum(), other.risks.sum()
    if CJK in text or UPSIDE_DOWN in text:
        ours, dispute = np.inf, 0.0
    else:
        dispute = _DISPUTED * max(0.0, 1 - ours) / max(1, len(other.characters))
    if has_own_letters(text):
        lacks_letters = len(other.characters) < len(word.characters)
        is_better = ours > doubt * (len(word.characters) if lacks_letters else 1)
    else:
        is_better = theirs < ours + _BENEFIT if other.characters else ours > doubt
    if not is_better:
        return None
    styles = np.tile(word.styles.mean(axis=0), (len(other.characters), 1))
    return replace(other, risks=other.risks + dispute, styles=styles, space_after=other.space_after.copy())
