"""Decides where words end, from the model's spaces and the gaps in the ink together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.script import is_wide

from .ctc import Floats

# Gaps are in heights of the crop, which are about 1.3 ems.
_CLEAR = 0.13
_CLEAR_IN_CJK = 0.22
_ALWAYS = 0.75
_ALWAYS_IN_CJK = 1.3  # its punctuation leaves most of an em empty, and its headings are spaced out
_POSSIBLE, _LIKELY, _SURE = 0.05, 0.3, 0.9


def word_breaks(
    glyphs: Sequence[str], said: NDArray[np.bool_], chances: Floats, gaps: Floats
) -> NDArray[np.bool_]:
    """For each two neighbouring glyphs, whether a space parts them.

    The model `said` that it does, or gave it some of these `chances`.
    """
    usual, spaces = _middle(gaps[~said]), _middle(gaps[said])
    clear = gaps > max(2 * usual + _CLEAR, 0.7 * spaces)
    if spaces > 0.2:  # in print this clear, a space that the model doubts must look like the others
        said = said & ((chances > _SURE) | (gaps > 0.65 * spaces))
    if "@" in glyphs:  # the model tends to end a word there
        is_at = np.array([glyph == "@" for glyph in glyphs])
        said = said & (clear | ~(is_at[:-1] | is_at[1:]))
    chances = chances * [
        glyph not in ".,@" for glyph in glyphs[:-1]
    ]  # these have room after them in a word too
    likely = (chances > _LIKELY) & (spaces > 0) & (gaps > max(1.5 * usual + _CLEAR / 2, 0.7 * spaces))
    breaks = said | likely | (clear & (chances > _POSSIBLE)) | (gaps > _ALWAYS + usual)
    if "".join(glyphs).isascii():
        return breaks
    wide = np.array([is_wide(glyph) for glyph in glyphs])
    in_cjk = np.where(wide[:-1] & wide[1:], said & (gaps > 1.5 * usual + _CLEAR_IN_CJK), said | likely)
    return np.where(wide[:-1] | wide[1:], in_cjk | (gaps > _ALWAYS_IN_CJK), breaks)


def _middle(gaps: Floats) -> float:
    return float(np.sort(gaps)[len(gaps) // 2]) if len(gaps) else 0.0
