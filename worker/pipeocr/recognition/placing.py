"""Places the characters that were read on the ink of their lines, and measures the ink that is left over."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats
from pipeocr.values.script import advance

from .ctc import Indexes, Transcript
from .ink import HEIGHT, InkedLine

# In the ink's pixels: the least size of an em; the ink in a column that is more than a leader or an underscore;
# and how many such columns a letter has.
_EM, _SOLID, _LETTER = 0.7 * HEIGHT, HEIGHT / 6, HEIGHT / 5
# In ems, past half of a character's usual width: how far off the model may place it, and how far its box may reach.
_SLACK, _REACH = 0.2, 0.7
_BETWEEN_LINES = np.zeros(4, np.int64)


class Placement(NamedTuple):
    # For each line, the width of its ink's pixels.
    widths: Indexes
    # For each character: its left, top, right and bottom, as fractions of its line's sides.
    bounds: Floats
    # For each place with ink that no character accounts for: its line, and its row of `Reading.left_out`.
    left_out_lines: Indexes
    left_out: Floats


def place(lines: Sequence[InkedLine], glyphs: Transcript) -> Placement:
    """Part the characters at the widest gap between each two, or else by their usual widths."""
    ink = np.concatenate([it for line in lines for it in (_BETWEEN_LINES, line.columns)] + [_BETWEEN_LINES])
    widths, heights = np.array([(len(line.columns), line.height) for line in lines]).T
    ends = (widths + len(_BETWEEN_LINES)).cumsum()
    starts, line, counts = ends - widths, glyphs.lines, np.bitwise_count(ink)
    solid = np.concatenate(([0], (counts > _SOLID).cumsum()))  # so many solid columns are before each
    centres = starts[line] + np.minimum(glyphs.centres * widths[line], widths[line] - 1)
    advances = np.array([advance(glyph) for glyph in glyphs.characters])
    # A line has a slot before each character, and one after the last.
    slot_lines = np.arange(len(lines)).repeat(np.bincount(line, minlength=len(lines)) + 1)
    before, first, last = np.arange(len(line)) + line, starts[slot_lines], ends[slot_lines]

    def slots(each: NDArray[Any], otherwise: NDArray[Any], after: int) -> Floats:
        values = otherwise.astype(np.float64)
        values[before + after] = each
        return values

    inner, both = (line[1:] == line[:-1]).nonzero()[0], advances[:-1] + advances[1:]
    between = ((centres[:-1] * advances[1:] + centres[1:] * advances[:-1]) / both)[inner]
    lefts, rights = first.astype(np.float64), last.astype(np.float64)
    lefts[before[inner] + 1] = rights[before[inner] + 1] = between
    mark_lefts, mark_rights = runs_of(ink)
    gap_starts, gap_ends = np.sort(np.append(starts, mark_rights)), np.sort(np.append(mark_lefts, ends))
    narrowest_first = (gap_ends - gap_starts).argsort(kind="stable")
    gap_starts, gap_ends = gap_starts[narrowest_first], gap_ends[narrowest_first]
    at = centres.searchsorted((gap_starts + gap_ends) / 2) + ends.searchsorted(gap_ends)
    lefts[at], rights[at] = gap_ends, gap_starts  # where an index repeats, the last stands: the widest gap's

    pitches = ((centres[1:] - centres[:-1]) * 2 / both)[inner]
    is_long = np.bincount(line[inner], minlength=len(lines)) > 2
    ems = np.maximum(_EM, quantiles(pitches, line[inner], len(lines), 3) * is_long)
    # Ink is unread if it is too far off to be part of any character, or is a letter's size and has none on it.
    reach = (advances / 2 + _SLACK) * ems[line]
    free = (slots(centres + reach, first, 1), slots(centres - reach, last, 0))
    passed, reached = (solid[np.minimum(np.maximum(edge, first), last).astype(np.intp)] for edge in free)
    mark_lines, following = ends.searchsorted(mark_rights), centres.searchsorted(mark_lefts - 2)
    sizes = (solid[mark_rights] - solid[mark_lefts]) * (mark_rights - mark_lefts > ems[mark_lines] / 3)
    is_empty = following == centres.searchsorted(mark_rights + 2)
    unclaimed = np.bincount(following + mark_lines, sizes * is_empty, len(first))
    unclaimed[before[advances >= 1]] = unclaimed[before[advances >= 1] + 1] = 0  # a wide one may be in pieces
    unread = np.maximum(reached - passed - 1, unclaimed)
    at = unread.nonzero()[0]
    middles = (slots(glyphs.centres, 0 * first, 1) + slots(glyphs.centres, 0 * first + 1, 0))[at] / 2

    reach = (advances / 2 + _REACH) * ems[line]
    lefts = np.minimum(np.maximum(lefts[before], centres - reach), centres - 0.5)
    rights = np.maximum(np.minimum(rights[before + 1], centres + reach), centres + 0.5)
    rows = np.bitwise_or.reduceat(ink, np.array((lefts, rights + 0.5)).T.astype(np.intp).ravel())[::2]
    across, down = np.array((lefts, rights)) - starts[line], np.frexp((rows & -rows, rows))[1] - [[1], [0]]
    if not (is_on := rows > 0).all():  # the others were placed just beside their ink
        tops, bottoms = (quantiles(edge[is_on], line[is_on], len(lines), 2) for edge in down)
        down = np.where(is_on, down, (tops[line], np.where(bottoms, bottoms, heights)[line]))
    bounds = np.stack((across / widths[line], down / heights[line]), axis=1).reshape(4, -1).T
    return Placement(widths, bounds, slot_lines[at], np.array((middles, unread[at] / _LETTER)).T)


def runs_of(columns: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """Where each run of columns with ink starts and ends."""
    is_inked = np.concatenate(([False], columns > 0, [False]))
    edges = (is_inked[1:] != is_inked[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def quantiles(values: Floats, lines: Indexes, count: int, part: int) -> Floats:
    """For each of `count` lines, the value that one in `part` of its values are under, or 0."""
    sizes = np.bincount(lines, minlength=count)
    ordered = np.append(values[np.lexsort((values, lines))], 0)
    return np.asarray(ordered[sizes.cumsum() - sizes + sizes // part] * (sizes > 0))
