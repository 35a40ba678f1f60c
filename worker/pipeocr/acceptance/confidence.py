"""The chance that a word is right: from the models' doubts, and from signs that they do not see."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats
from pipeocr.values.reading import Reading

# However sure the models are, about so many words are wrong.
_LEAST = 0.002
# What makes one word hard to read harms its neighbours too, so each takes this share of their doubt.
_SPREAD = 0.25
# Each sign multiplies or divides the odds of an error by this.
_SIGN = 4
# In pixels: the height of a line at which its size says nothing.
_ORDINARY = 20
# Misreadings have these shapes more often than print has: digits among letters, a capital after a small letter.
_ODD = re.compile(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]|^[A-Za-z0-9]$")
_PUNCTUATION = re.compile(r"^\W+|\W+$")


def confidences_of(
    words: Sequence[str], doubts: Floats, readings: Sequence[Reading], lines: NDArray[np.intp]
) -> Floats:
    """For the words of a page, given the chance of an error in each and the index of its reading."""
    if not words:
        return doubts
    around = np.bincount(lines, doubts)[lines] / np.bincount(lines)[lines]
    odds = (doubts + _SPREAD * around + _LEAST) / np.maximum(1 - doubts, _LEAST)
    # The same misreading is seldom made twice.
    stems = [_PUNCTUATION.sub("", word).lower() for word in words]
    seen = Counter(stems)
    signs = np.array(
        [bool(_ODD.search(word)) - (seen[stem] > 1) for word, stem in zip(words, stems, strict=True)]
    )
    signs += np.array([it.candidate.is_tall and it.count > 1 and not it.vertical for it in readings])[lines]
    sizes = np.array([it.outline.height for it in readings])[lines] / _ORDINARY
    return np.asarray(1 / (1 + odds * float(_SIGN) ** signs / sizes.clip(1 / 2, 2)))
