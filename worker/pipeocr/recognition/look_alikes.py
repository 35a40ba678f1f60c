"""Settles the lone characters that the model cannot: a 0 or an O, and a 1, an I or a III in plain strokes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from msgspec import structs

from pipeocr.values.candidate import UPRIGHT, Candidate
from pipeocr.values.geometry import Floats
from pipeocr.values.page import Raster
from pipeocr.values.reading import GOOD, Reading
from pipeocr.values.script import is_wide
from pipeocr.values.view import View
from pipeocr.values.wording import MACHINE_READABLE, in_one_kind

from .allowlist import Allowlist
from .ink import HEIGHT, InkedLine
from .passes import CAREFUL, LATIN
from .placing import runs_of
from .rounds import Ask, Plan, Rounds

_RINGS = frozenset("0Oo〇○")
# What the full model makes of a long dash, and of a zero with a dot or a stroke in it.
_ONE, _BOXES = "一", frozenset("日口")
_BARS = frozenset("1Il|")
# Widths over heights. In nearly every typeface a 0 is narrower than this, and a plain stroke narrower than that.
_ROUND, _THIN = 0.8, 0.3
# A plain stroke fills this much of its box, and is at least this share of its line's height.
_SOLID, _TALL = 0.75, 0.4
_MOST_STROKES = 3
_NEIGHBOURS = 4
# Cells that show what their column holds. A heading does not.
_NUMBER_OR_CODE = re.compile(r"\d$|^(?:[A-Z]{1,2}|[IVX]+|[a-z])\W?$")


def with_look_alikes_settled(readings: Sequence[Reading], rounds: Rounds) -> list[Reading]:
    """Such a cell is of a kind with the other cells of its column, where its own shape does not decide."""
    codes = [it for it in readings if it.quality > GOOD and _NUMBER_OR_CODE.search(it.text)]
    share_of_numbers = _columns_of([it for it in codes if it.text not in _RINGS and it.text not in _BARS])
    cells = [it for it in readings if it.outline.aspect < 2 and (it.count == 1 or not it.candidate.is_tall)]
    cells, settled = [it for it in cells if it.candidate.is_on_paper], {}
    letters = set("".join(it.text for it in readings if it.quality > GOOD))
    has_cjk = any(map(is_wide, letters - {_ONE, *_BOXES}))
    wanted: dict[str, list[Candidate]] = {"0": [], "O": []}
    for cell, line in zip(cells, rounds.inked([(it.candidate, UPRIGHT) for it in cells]), strict=True):
        if cell.text == _ONE and not has_cjk:
            settled[cell.candidate] = replace(cell, characters=["—"])
        elif cell.text in _RINGS or (cell.text in _BOXES and not has_cjk):
            ring = "0" if cell.text in _BOXES else _ring(cell, line, share_of_numbers(cell))
            wanted.get(ring, []).extend([cell.candidate] * (ring != cell.text or cell.quality <= GOOD))
        elif (strokes := _strokes(cell, line)) and (numbers := share_of_numbers(cell)) is not None:
            settled[cell.candidate] = replace(strokes, characters=["I1"[numbers > 1 / 2]] * strokes.count)
    # Read again, with the probability of everything that looks like a ring given to the one that it must be.
    for ring in filter(wanted.get, wanted):
        full = structs.replace(rounds.full, allowlist=Allowlist(ring, rounds.full.alphabet))
        again = structs.replace(rounds, full=full).each(_carefully, wanted[ring])
        settled |= {it.candidate: it for it in again if it.text == ring}
    return [settled.get(it.candidate) or _if_machine_readable(it) for it in readings]


def _if_machine_readable(line: Reading) -> Reading:
    """A passport's names have no digits."""
    if not MACHINE_READABLE.fullmatch(line.text):
        return line
    text = re.sub(r"\w*[A-Z]{2}\w*", lambda name: in_one_kind(name[0]), line.text)
    return replace(line, characters=list(text))


def _carefully(candidate: Candidate) -> Plan[Reading]:
    return (yield Ask((candidate, UPRIGHT), CAREFUL, LATIN)).reading


def _columns_of(words: Sequence[Reading]) -> Callable[[Reading], float | None]:
    """Gives the share of numbers among the words nearest above and below a cell, if there are any."""

    @cache
    def places(view: View) -> tuple[Floats, Floats, Floats]:
        corners = np.reshape([it.candidate.view.to_page(it.candidate.corners) for it in words], (-1, 4, 2))
        across, down = (corners @ view.axes.T).T
        return across.min(axis=0), across.max(axis=0), down[0]

    def share_of_numbers(cell: Reading) -> float | None:
        view, reach = cell.candidate.view, cell.outline.height / 2
        lefts, rights, tops = places(view)
        x, y = view.to_page(cell.outline.corners.sum(axis=0) / 4) @ view.axes.T
        column = ((lefts < x + reach) & (rights > x - reach)).nonzero()[0]
        nearest = column[np.abs(tops[column] - y).argsort(kind="stable")[:_NEIGHBOURS]].tolist()
        return sum(words[at].text[-1].isdigit() for at in nearest) / len(nearest) if nearest else None

    return share_of_numbers


def _ink(line: InkedLine) -> Raster:
    return (line.columns >> np.arange(line.height)[:, None] & 1).astype(np.uint8)


def _ring(reading: Reading, line: InkedLine, numbers: float | None) -> str:
    _, _, width, height = cv2.boundingRect(_ink(line))
    if width > _ROUND * height and numbers != 1:
        return "O" if reading.text == "0" or (numbers is not None and numbers <= 1 / 2) else reading.text
    return "O" if numbers is not None and numbers < 1 / _NEIGHBOURS else "0"


def _strokes(reading: Reading, line: InkedLine) -> Reading | None:
    """If its ink is nothing but upright strokes: a character for each, as sure as it is solid."""
    if reading.quality > GOOD and reading.text.isascii() and _BARS.isdisjoint(reading.characters):
        return None
    _, top, _, height = cv2.boundingRect(ink := _ink(line))
    if height < _TALL * HEIGHT:
        return None
    stems = ink[top : top + height]
    lefts, rights = runs_of(stems.max(axis=0))
    if not 0 < len(lefts) <= _MOST_STROKES:
        return None
    rows = np.add.reduceat(stems, lefts, axis=1, dtype=int)
    sure = (rows > 0).mean(axis=0) * rows.mean(axis=0) / rows.max(axis=0)
    if sure.min() < _SOLID or (rights - lefts > np.minimum(rows.max(axis=0) + 1, _THIN * height)).any():
        return None
    edges = np.broadcast_arrays(lefts, top, rights, top + height)
    bounds, styles = np.transpose(edges) / (ink.shape[::-1] * 2), np.zeros((len(sure), 3))
    return Reading(reading.candidate, line.outline, ["I"] * len(sure), sure, 1 - sure, bounds, styles)
