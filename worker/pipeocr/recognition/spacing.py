"""Decides where words end, from the models' spaces and the gaps in the ink together."""

import re

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats
from pipeocr.values.script import is_hangul, is_wide

from .ctc import Transcript, joined

# Gaps are in heights of the line, which are about 1.3 ems. One that is this much over the usual is a space
# whatever the models say. Chinese punctuation leaves most of an em empty, and its headings are spaced out.
_ALWAYS, _ALWAYS_IN_CJK = 0.75, 1.3
# Between Chinese characters a space also needs a gap of this much over twice the usual.
_CLEAR = 0.13
# The models tend to see spaces beside an @. There are none if a domain's name follows in one piece.
_IN_AN_ADDRESS = re.compile(r"(?<=\w)@(?=([\w-]+\.[a-z]{2}))")
# An ellipsis has three dots, or four at the end of a sentence.
_LEADER = re.compile(r"[.·]{5,}")


def word_breaks(glyphs: Transcript, spans: Floats) -> NDArray[np.bool_]:
    """For each two neighbouring glyphs, whether a space parts them. `spans` are the left and right of their ink."""
    said, gaps = glyphs.space_after[:-1] > 1 / 2, spans[1:, 0] - spans[:-1, 1]
    usual = _middle(gaps[~said])
    breaks = said | (gaps > _ALWAYS + usual)
    text = "".join(glyph[0] for glyph in glyphs.characters)
    for at in _IN_AN_ADDRESS.finditer(text):
        breaks[at.start() - 1 : at.end()] &= breaks[at.end() : at.end(1) - 1].any()
    if text.isascii():
        return breaks
    wide = np.array([is_wide(glyph) and not is_hangul(glyph) for glyph in glyphs.characters])
    in_cjk = said & (~(wide[:-1] & wide[1:]) | (gaps > 2 * usual + _CLEAR)) | (gaps > _ALWAYS_IN_CJK)
    return np.where(wide[:-1] | wide[1:], in_cjk, breaks)


def without_leaders(glyphs: Transcript) -> Transcript:
    """A leader of dots parts two words, as a space does."""
    while leader := _LEADER.search("".join(glyph[0] for glyph in glyphs.characters)):
        glyphs = joined([glyphs[: leader.start()], glyphs[leader.end() :]])
        glyphs.space_after[: leader.start()][-1:] = 1
    return glyphs


def _middle(gaps: Floats) -> float:
    return float(np.sort(gaps)[len(gaps) // 2]) if len(gaps) else 0.0
