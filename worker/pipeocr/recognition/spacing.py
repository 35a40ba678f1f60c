"""Decides where words end, from the model's spaces and the gaps in the ink together."""

import numpy as np
from numpy.typing import NDArray

from .ctc import Floats

# Gaps are in heights of the crop, which are about 1.3 ems.
_ALWAYS = 0.75
_ALWAYS_IN_CJK = 1.3  # its punctuation leaves most of an em empty, and its headings are spaced out
_CLEAR = 0.13
_CLEAR_IN_CJK = 0.22


def word_breaks(
    said: NDArray[np.bool_], chances: Floats, gaps: Floats, wide: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """For each two neighbouring characters, whether a space parts them.

    The model `said` that it does, or gave it some of these `chances`. `wide` marks the CJK characters.
    """
    within_words = np.sort(gaps[~said])
    usual = within_words[len(within_words) // 2] if len(within_words) else 0.0
    clear = gaps > 2 * usual + _CLEAR
    latin = said | (clear & (chances > 0.05)) | (gaps > _ALWAYS + usual)
    mixed = said | (gaps > _ALWAYS_IN_CJK)
    cjk = (said & (gaps > 1.5 * usual + _CLEAR_IN_CJK)) | (gaps > _ALWAYS_IN_CJK)
    return np.where(wide[:-1] & wide[1:], cjk, np.where(wide[:-1] | wide[1:], mixed, latin))
