"""From glyphs to readings with spaces, and to words with the reasons to doubt each."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from pipeocr.values.geometry import Floats
from pipeocr.values.reading import Reading
from pipeocr.values.script import is_hangul, is_wide

from .ctc import Indexes, Transcript, along, edges_of, shares
from .ink import HEIGHT, InkedLine
from .placing import SOLID, Placement, place, quantiles

# Gaps are in heights of the line, which are about 1.3 ems. One that is this much over the usual is a space
# whatever the models say. Chinese punctuation leaves most of an em empty, and its headings are spaced out.
_ALWAYS, _ALWAYS_IN_CJK = 0.75, 1.3
# Between Chinese characters a space also needs a gap of this much over twice the usual.
_CLEAR = 0.13
# The models tend to see spaces beside an @. There are none if a domain's name follows in one piece.
_IN_AN_ADDRESS = re.compile(r"(?<=\w)@(?=([\w-]+\.[a-z]{2}))")
_PLACEHOLDER = re.compile(f"[{''.join(SCRIPTS)}{UPSIDE_DOWN}]")
# A line with so many more marks than characters has broken letters.
_BROKEN = 3


class Word(NamedTuple):
    text: str
    # The errors to expect in it, with the spaces in and after it.
    risk: float
    # Its share of the line, which starts and ends in the white.
    left: float
    right: float
    is_beside_unread_ink: bool
    # It has more marks than characters, or a space beside it has no gap: signs of a thin letter or an underscore.
    has_spare_ink: bool


def readings_of(lines: Sequence[InkedLine], glyphs: Transcript) -> list[tuple[Reading, list[Word], int]]:
    """For each line, also its words and the number of its marks. Words that the reader could only tell are unread."""
    edges, is_read = word_edges(glyphs), np.ones(len(glyphs.characters), bool)
    scripts: list[list[str]] = [[] for _ in lines]
    for found in _PLACEHOLDER.finditer(glyphs.text):
        word = edges.searchsorted(found.start(), "right")
        is_read[edges[word - 1] : edges[word]] = False
        scripts[glyphs.lines[found.start()]] += (
            [SCRIPTS[found[0]]] if found[0] not in (CJK, UPSIDE_DOWN) else []
        )
    read = glyphs if is_read.all() else glyphs[is_read.nonzero()[0]]
    placed = place(lines, read)
    gaps = (placed.bounds[1:, 0] - placed.bounds[:-1, 2]) * placed.widths[read.lines[1:]] / HEIGHT
    breaks = word_breaks(read, gaps)
    # A space has the bounds, the score and the style of the character before it.
    each = np.arange(len(read.characters)).repeat(
        1 + edges_of(breaks, len(read.characters))[1:] * ~read.line_edges[1:]
    )
    spaced, bounds, spaces = read[each], placed.bounds[each], (each[1:] == each[:-1]).nonzero()[0] + 1
    spaced.risks[spaces] = 0
    for index in spaces.tolist():
        spaced.characters[index] = " "
    readings = [
        Reading(
            *(line.way[0], line.outline, spaced.characters[at], spaced.scores[at], spaced.risks[at]),
            *(bounds[at], spaced.styles[at], placed.left_out[unread]),
            script=max(named, key=named.count) if len(named) > 2 else None,
        )
        for line, at, unread, named in zip(
            lines,
            shares(spaced.lines, len(lines)),
            shares(placed.left_out_lines, len(lines)),
            scripts,
            strict=True,
        )
    ]
    spans = np.array((glyphs.centres, glyphs.centres))
    spans[:, is_read] = placed.bounds.T[::2]
    filled = is_read.nonzero()[0][:-1][breaks & (gaps < SOLID / 2 / HEIGHT)]
    words = _words(glyphs, edges, spans, filled, placed)
    marks = np.bincount((placed.marks // 2).astype(np.intp), minlength=len(lines)).tolist()
    return list(
        zip(readings, [words[at] for at in shares(glyphs.lines[edges[:-1]], len(lines))], marks, strict=True)
    )


def word_edges(glyphs: Transcript) -> Indexes:
    """Where each word starts, and the last one ends. A Chinese or Japanese character is a word."""
    alone = _stand_alone(glyphs)
    parted = (
        (glyphs.space_after[:-1] > 1 / 2) | alone[:-1] | alone[1:] | (glyphs.lines[1:] != glyphs.lines[:-1])
    )
    return edges_of(parted, len(alone)).nonzero()[0]


def word_breaks(glyphs: Transcript, gaps: Floats) -> NDArray[np.bool_]:
    """For each two neighbouring glyphs, whether a space parts them: by the models and the ink together."""
    said, lines, in_line = glyphs.space_after[:-1] > 1 / 2, glyphs.lines[1:], ~glyphs.line_edges[1:-1]
    usual = quantiles(gaps[in_line & ~said], lines[in_line & ~said], lines.max(initial=0) + 1, 2)[lines]
    breaks = said | (gaps > _ALWAYS + usual)
    for at in glyphs.matches(_IN_AN_ADDRESS):
        breaks[at.start() - 1 : at.end()] &= breaks[at.end() : at.end(1) - 1].any()
    wide = _stand_alone(glyphs)
    in_cjk = said & (~(wide[:-1] & wide[1:]) | (gaps > 2 * usual + _CLEAR)) | (gaps > _ALWAYS_IN_CJK)
    return np.asarray(np.where(wide[:-1] | wide[1:], in_cjk, breaks) & in_line)


@cache
def is_cjk(character: str) -> bool:
    return character == CJK or (is_wide(character) and not is_hangul(character))


def _stand_alone(glyphs: Transcript) -> NDArray[np.bool_]:
    text = glyphs.text
    return np.zeros(len(text), bool) if text.isascii() else np.fromiter(map(is_cjk, text), bool)


def _words(
    glyphs: Transcript, edges: Indexes, spans: Floats, filled: Indexes, placed: Placement
) -> list[Word]:
    """`spans` are each glyph's left and right, and `filled` are the glyphs before a space that has no gap."""
    starts, line_edges = edges[:-1], glyphs.line_edges
    lines, goes_on = glyphs.lines[starts], ~line_edges[edges]
    spaces = np.minimum(glyphs.space_after, 1 - glyphs.space_after) / 2 * ~line_edges[1:]
    # The doubt after a word may be about the next one's first letter.
    risks = np.add.reduceat(glyphs.risks + spaces, starts) + glyphs.risks[starts - 1] / 2 * goes_on[:-1]
    lefts = (spans[1, starts - 1] + spans[0, starts]) / 2 * goes_on[:-1]
    rights = np.where(goes_on[1:], np.append(lefts, 1)[1:], 1)
    cuts = along(lines, lefts), along(lines, rights)

    def are_near(their_lines: Indexes, places: Floats) -> NDArray[np.bool_]:
        half = HEIGHT / placed.widths[their_lines] / 2
        near = np.sort(along(their_lines, np.maximum(0, (places - half, places + half))), axis=None)
        return np.asarray(near.searchsorted(cuts[1], "right") > near.searchsorted(cuts[0]))

    spare = placed.marks.searchsorted(cuts[1]) - placed.marks.searchsorted(cuts[0]) - (edges[1:] - starts)
    has_spare_ink = (spare > 0) & (np.bincount(lines, spare)[lines] < _BROKEN)
    has_spare_ink |= are_near(glyphs.lines[filled], spans[1, filled])
    is_letter = placed.left_out[:, 1] >= 1
    unread = are_near(placed.left_out_lines[is_letter], placed.left_out[is_letter, 0])
    text, values = glyphs.text, (it.tolist() for it in (risks, lefts, rights, unread, has_spare_ink))
    return list(map(Word, [text[start:stop] for start, stop in pairwise(edges.tolist())], *values))
