"""Decides where words end, from the models' spaces and the gaps in the ink together."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats
from pipeocr.values.reading import Reading
from pipeocr.values.script import is_hangul, is_wide

from .ctc import JUST_OVER_HALF, Transcript

# Gaps are in heights of the line, which are about 1.3 ems. A clear one is this much over twice the usual one.
_CLEAR = 0.13
# So wide a gap is a space whatever the models say. Chinese punctuation leaves most of an em empty.
_ALWAYS, _ALWAYS_IN_CJK = 0.75, 1.3
# The chance of a space that a clear gap confirms, and the one that needs no gap.
_POSSIBLE, _SURE = 0.05, 0.9
# A gap is like the line's other spaces if it has this share of their width.
_ALIKE = 0.7
# The chance from which type is taken to be monospaced, and how much of its pitch its widest letters fill.
_MONOSPACED, _FILL = 0.7, 0.7
# The models tend to end a word at an @. It has a space after it only if it has one before.
_IN_AN_ADDRESS = re.compile(r"(?<=\w)@(?=\w)")


def word_breaks(glyphs: Transcript, spans: Floats) -> NDArray[np.bool_]:
    """For each two neighbouring glyphs, whether a space parts them. `spans` are the left and right of their ink."""
    chances, gaps = glyphs.space_after[:-1], spans[1:, 0] - spans[:-1, 1]
    said = chances > 1 / 2
    usual, spaces = _middle(gaps[~said]), _middle(gaps[said])
    is_alike = gaps > _ALIKE * spaces
    is_clear = is_alike & (gaps > 2 * usual + _CLEAR)
    breaks = said & (is_alike | (chances > _SURE) | (spaces < 2 * _CLEAR))
    breaks |= is_clear & (chances > _POSSIBLE)
    breaks = breaks & ~_one_place_apart(glyphs, spans) | (gaps > _ALWAYS + usual)
    text = "".join(glyph[0] for glyph in glyphs.characters)
    for at in _IN_AN_ADDRESS.finditer(text):
        breaks[at.start()] &= breaks[at.start() - 1]
    if text.isascii():
        return breaks
    wide = np.array([is_wide(glyph) and not is_hangul(glyph) for glyph in glyphs.characters])
    in_cjk = np.where(
        wide[:-1] & wide[1:], said & is_clear, said | is_alike & (chances > _POSSIBLE) & (spaces > 0)
    )
    in_cjk |= gaps > _ALWAYS_IN_CJK
    return np.where(wide[:-1] | wide[1:], in_cjk, breaks)


def with_spaces_checked(glyphs: Transcript, reading: Reading) -> Transcript:
    """A space with ink in it is in doubt: an underscore or a thin letter may have been passed over there."""
    printed = np.array(reading.characters) != " "
    if reading.count != len(glyphs.characters) or reading.count < 2:
        return glyphs
    spans = reading.bounds[printed][:, ::2] * reading.outline.aspect
    is_filled = np.append(spans[1:, 0] - spans[:-1, 1] < _CLEAR / 2, False)
    return replace(
        glyphs,
        space_after=np.where(is_filled, glyphs.space_after.clip(max=JUST_OVER_HALF), glyphs.space_after),
    )


def _one_place_apart(glyphs: Transcript, spans: Floats) -> NDArray[np.bool_]:
    """In monospaced type a full stop or an `i` has as much white beside it as a space has in other type."""
    is_monospaced = glyphs.styles[:, 2] > _MONOSPACED
    both: NDArray[np.bool_] = is_monospaced[:-1] & is_monospaced[1:]
    if np.count_nonzero(both) < 2:
        return both & False
    steps = np.diff(spans.mean(axis=1))
    pitch = min(_middle(steps[both]), np.ptp(spans[is_monospaced], axis=1).max() / _FILL)
    return np.asarray(both & (steps < pitch * 3 / 2))


def _middle(gaps: Floats) -> float:
    return float(np.sort(gaps)[len(gaps) // 2]) if len(gaps) else 0.0
