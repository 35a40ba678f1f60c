"""From glyphs to readings with spaces, and to words with the doubt about each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN, is_cjk
from pipeocr.values.geometry import Floats
from pipeocr.values.reading import Reading

from .ctc import Indexes, Transcript, shares
from .ink import HEIGHT, InkedLine
from .placing import place, quantiles

# Gaps are in heights of the line, which are about 1.3 ems. One that is this much over the usual is a space
# whatever the models say. Chinese punctuation leaves most of an em empty, and its headings are spaced out.
_ALWAYS, _ALWAYS_IN_CJK = 0.75, 1.3
# Between Chinese characters a space also needs a gap of this much over twice the usual.
_CLEAR = 0.13
# An ellipsis has three dots, or four at the end of a sentence. So few are a leader only before a lone number.
_LEADER = re.compile(r"[.·]{5,}|^(?:[.·]{3,}|…+)(?=\d+$)")
_PLACEHOLDER = re.compile(f"[{''.join(SCRIPTS)}{UPSIDE_DOWN}]")


class Word(NamedTuple):
    text: str
    # The errors to expect in it, with the spaces in and after it.
    risk: float
    # Its share of the line, which starts and ends in the white.
    left: float
    right: float


def readings_of(lines: Sequence[InkedLine], glyphs: Transcript) -> Iterator[tuple[Reading, list[Word]]]:
    """Words that the reader could tell but not read are left unread. They may name the line's script."""
    spaces = np.minimum(glyphs.space_after, 1 - glyphs.space_after) / 2 * ~glyphs.line_edges[1:]
    glyphs = replace(glyphs, risks=glyphs.risks + spaces)
    edges, is_read = word_edges(glyphs), np.ones(len(glyphs.characters), bool)
    for found in _PLACEHOLDER.finditer(glyphs.text):
        word = edges.searchsorted(found.start(), "right")
        is_read[edges[word - 1] : edges[word]] = False
    read = glyphs if is_read.all() else glyphs[is_read.nonzero()[0]]
    placed, spans = place(lines, read), np.array((glyphs.centres, glyphs.centres))
    spans[:, is_read] = placed.bounds.T[::2]
    words = _words(glyphs, edges, spans)
    gaps = (placed.bounds[1:, 0] - placed.bounds[:-1, 2]) * placed.widths[read.lines[1:]] / HEIGHT
    # A space has the bounds, the score and the style of the character before it.
    each = np.sort(np.append(np.arange(len(read.characters)), word_breaks(read, gaps).nonzero()[0]))
    spaced, bounds = read[each], placed.bounds[each]
    for index in (each[1:] == each[:-1]).nonzero()[0].tolist():
        spaced.characters[index + 1], spaced.risks[index + 1] = " ", 0
    parts = (shares(it, len(lines)) for it in (spaced.lines, placed.left_out_lines, glyphs.lines[edges[:-1]]))
    for line, at, unread, own in zip(lines, *parts, strict=True):
        said = spaced.characters[at], spaced.scores[at], spaced.risks[at], bounds[at], spaced.styles[at]
        letters = "" if read is glyphs else "".join(word.text for word in words[own])
        named = [SCRIPTS[it] for it in letters if it in SCRIPTS and it != CJK]
        script = max(named, key=named.count) if len(named) > 2 else None
        yield Reading(line.way[0], line.outline, *said, placed.left_out[unread], script=script), words[own]


def without_leaders(glyphs: Transcript) -> Transcript:
    """A leader of dots parts two words, as a space does."""
    is_kept, text = np.ones(len(glyphs.characters), bool), glyphs.text
    for start, stop in pairwise(glyphs.line_edges.nonzero()[0].tolist()):
        for first, last in (leader.span() for leader in _LEADER.finditer(text[start:stop])):
            is_kept[start + first : start + last], glyphs.space_after[start + first - 1] = False, 1
    return glyphs if is_kept.all() else glyphs[is_kept.nonzero()[0]]


def word_edges(glyphs: Transcript) -> Indexes:
    """Where each word starts, and the last one ends. A Chinese or Japanese character is a word."""
    alone, edges = _stand_alone(glyphs), glyphs.line_edges
    edges[1:-1] |= (glyphs.space_after[:-1] > 1 / 2) | alone[:-1] | alone[1:]
    return edges.nonzero()[0]


def word_breaks(glyphs: Transcript, gaps: Floats) -> NDArray[np.bool_]:
    """For each two neighbouring glyphs, whether a space parts them: by the models and the ink together."""
    said, lines, in_line = glyphs.space_after[:-1] > 1 / 2, glyphs.lines[1:], ~glyphs.line_edges[1:-1]
    usual = quantiles(gaps[in_line & ~said], lines[in_line & ~said], lines.max(initial=0) + 1, 2)[lines]
    breaks = said | (gaps > _ALWAYS + usual)
    wide = _stand_alone(glyphs)
    in_cjk = said & (~(wide[:-1] & wide[1:]) | (gaps > 2 * usual + _CLEAR)) | (gaps > _ALWAYS_IN_CJK)
    return np.asarray(np.where(wide[:-1] | wide[1:], in_cjk, breaks) & in_line)


def _stand_alone(glyphs: Transcript) -> NDArray[np.bool_]:
    text = glyphs.text
    return np.zeros(len(text), bool) if text.isascii() else np.fromiter(map(is_cjk, text), bool)


def _words(glyphs: Transcript, edges: Indexes, spans: Floats) -> list[Word]:
    """`spans` are each glyph's left and right."""
    starts, goes_on = edges[:-1], ~glyphs.line_edges[edges]
    # The doubt after a word may be about the next one's first letter.
    risks = np.add.reduceat(glyphs.risks, starts) + glyphs.risks[starts - 1] / 2 * goes_on[:-1]
    lefts = (spans[1, starts - 1] + spans[0, starts]) / 2 * goes_on[:-1]
    rights = np.where(goes_on[1:], np.append(lefts, 1)[1:], 1)
    text, values = glyphs.text, (it.tolist() for it in (risks, lefts, rights))
    return list(map(Word, [text[start:stop] for start, stop in pairwise(edges.tolist())], *values))
