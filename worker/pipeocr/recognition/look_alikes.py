"""Settles the lone characters that the model cannot: a 0 or an O, and a 1, an I or a III in plain strokes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeocr.values.reading import GOOD, Reading
from pipeocr.values.script import is_wide

from .allowlist import Allowlist
from .ink import HEIGHT, InkedLine
from .passes import CAREFUL, Passes
from .placing import clear_runs

_RINGS = frozenset("0Oo〇○")
# What the model makes of a zero with a dot or a stroke in it.
_BOXES = frozenset("日口")
# What it makes of a long dash.
_ONE = "一"
_BARS = frozenset("1Il|")
_NUMERALS = frozenset("IlⅠⅡⅢП")
# Widths over heights. In nearly every typeface a 0 is narrower than this, and a plain stroke narrower than that.
_ROUND, _THIN = 0.8, 0.3
# A plain stroke fills this much of its box, and is at least this share of its line's height.
_SOLID, _TALL = 0.75, 0.4
_MOST_STROKES = 3
_NEIGHBOURS = 4


def with_look_alikes_settled(readings: Sequence[Reading], passes: Passes) -> list[Reading]:
    """Such a cell is of a kind with the other cells of its column, where its own shape does not decide."""
    if passes.full.allowlist:
        return list(readings)
    words = [it for it in readings if it.quality > GOOD and it.text not in _RINGS | _BOXES | _BARS]
    has_cjk = any(is_wide(it) and it != _ONE for word in words for it in word.characters)
    rings = _RINGS if has_cjk else _RINGS | _BOXES
    share_of_numbers = _columns_of([it for it in words if any(map(str.isalnum, it.text))])

    def settled(reading: Reading) -> Reading:
        if reading.outline.aspect >= 2 or not reading.candidate.is_on_paper:
            return reading
        if reading.text == _ONE and not has_cjk:
            return replace(reading, characters=["—"])
        line = passes.first(reading.candidate, 0).line
        if reading.text in rings:
            return _as_ring(reading, line, share_of_numbers(reading), passes)
        strokes = _strokes(reading, line)
        if strokes and (numbers := share_of_numbers(reading)) is not None:
            return replace(strokes, characters=["1" if numbers > 1 / 2 else "I"] * strokes.count)
        return reading

    return [it if it.candidate.is_tall and it.count != 1 else settled(it) for it in readings]


def _columns_of(words: Sequence[Reading]) -> Callable[[Reading], float | None]:
    """Gives the share of numbers among the words nearest above and below a cell, if there are any."""
    corners = np.reshape([it.candidate.view.to_page(it.candidate.corners) for it in words], (-1, 4, 2))
    is_number = np.array([it.text[-1].isdigit() for it in words])

    def share_of_numbers(cell: Reading) -> float | None:
        view, outline = cell.candidate.view, cell.outline
        offsets = (corners - view.to_page(outline.corners.mean(axis=0))) @ view.axes.T
        is_in_column = (
            np.abs(np.clip(0, offsets[..., 0].min(axis=1), offsets[..., 0].max(axis=1))) < outline.height / 2
        )
        column = np.flatnonzero(is_in_column)
        nearest = column[np.argsort(np.abs(offsets[column, 0, 1]), kind="stable")[:_NEIGHBOURS]]
        return float(is_number[nearest].mean()) if len(nearest) else None

    return share_of_numbers


def _as_ring(reading: Reading, line: InkedLine, numbers: float | None, passes: Passes) -> Reading:
    """Read again, with the probability of everything that looks like it given to the one that it must be."""
    _, _, width, height = cv2.boundingRect(line.ink)
    if width > _ROUND * height and reading.text not in _BOXES:
        wanted = "O" if reading.text == "0" or (numbers is not None and numbers <= 1 / 2) else reading.text
    elif numbers is not None and numbers < 1 / _NEIGHBOURS and reading.text not in _BOXES:
        wanted = "O"
    else:
        wanted = "0"
    if (wanted == reading.text and reading.quality > GOOD) or wanted not in "0O":
        return reading
    transcriber = replace(passes.full, allowlist=Allowlist(wanted, passes.full.alphabet))
    again = Passes(transcriber).whole(line, CAREFUL).reading
    return again if again.text == wanted else reading


def _strokes(reading: Reading, line: InkedLine) -> Reading | None:
    """If its ink is nothing but upright strokes: a character for each, as sure as it is solid.

    Serifs are overlooked where the models see a Roman numeral, and cannot tell how many strokes it has.
    """
    _, top, _, height = cv2.boundingRect(line.ink)
    is_unsure = reading.quality < GOOD or not reading.text.isascii()
    serif = height // 5 * (is_unsure and _NUMERALS.issuperset(reading.characters))
    stems = line.ink[top + serif : top + height - serif]
    if height < _TALL * HEIGHT:
        return None
    starts, ends = clear_runs(stems.max(axis=0))
    strokes = [
        stems[:, left:right] for left, right in zip(ends[:-1].tolist(), starts[1:].tolist(), strict=True)
    ]
    sure = np.array(
        [
            stroke.max(axis=1).mean() * stroke.sum(axis=1).mean() / stroke.sum(axis=1).max()
            for stroke in strokes
        ]
    )
    are_straight = all(it.shape[1] <= min(it.sum(axis=1).max() + 1, _THIN * height) for it in strokes)
    if not 0 < len(strokes) <= _MOST_STROKES or not are_straight or sure.min() < _SOLID:
        return None
    bounds = [
        (left - serif, top, right + serif, top + height)
        for left, right in zip(ends[:-1], starts[1:], strict=True)
    ]
    fractions, styles = np.divide(bounds, line.ink.shape[::-1] * 2), np.zeros((len(bounds), 3))
    return Reading(reading.candidate, line.outline, ["I"] * len(bounds), sure, 1 - sure, fractions, styles)
