"""Places the characters that were read on the ink of their line, and measures the ink that is left over."""

from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from pipeocr.values.geometry import Floats
from pipeocr.values.reading import Reading
from pipeocr.values.script import advance

from .ctc import Transcript, joined
from .ink import HEIGHT, InkedLine
from .judging import word_edges
from .spacing import word_breaks

# In the ink's pixels: the least size of an em; the ink in a column that is more than a leader or an underscore;
# and how many such columns a letter has.
_EM, _SOLID, _LETTER = 0.7 * HEIGHT, HEIGHT / 6, HEIGHT / 5
# In ems, past half of a character's usual width: how far off the model may place it, and how far its box may reach.
_SLACK, _REACH = 0.2, 0.7
_PLACEHOLDERS = frozenset([*SCRIPTS, UPSIDE_DOWN])


class Placement(NamedTuple):
    """All in the ink's pixels."""

    # For each character: left, top, right and bottom.
    bounds: Floats
    # Before each character and after the last: the width of the ink there that none accounts for.
    unread: Floats


def reading_of(line: InkedLine, glyphs: Transcript, earlier: Reading | None = None) -> Reading:
    """From a transcript without spaces. If an `earlier` reading has the same glyphs, they keep their places."""
    glyphs, script = _without_placeholders(glyphs)
    size = np.array(line.ink.shape[::-1] * 2)
    if earlier and earlier.text.replace(" ", "") == "".join(glyphs.characters):
        bounds, left_out = earlier.bounds[earlier.printed], earlier.left_out
    else:
        placed, middles = _placed(line, glyphs), np.concatenate(([0], glyphs.centres, [1]))
        at = placed.unread.nonzero()[0]
        bounds = placed.bounds / size
        left_out = np.array([(middles[at] + middles[at + 1]) / 2, placed.unread[at] / _LETTER]).T
    # A space has the bounds, the score and the style of the character before it.
    breaks = [*word_breaks(glyphs, bounds[:, ::2] * (size[0] / HEIGHT)).tolist(), False]
    characters: list[str] = []
    source: list[int] = []
    for index, (glyph, is_parted) in enumerate(zip(glyphs.characters, breaks, strict=False)):
        characters += (glyph, " ") if is_parted else (glyph,)
        source += (index, index) if is_parted else (index,)
    each = np.array(source, np.intp)
    risks = glyphs.risks[each]
    risks[1:][each[1:] == each[:-1]] = 0
    said = characters, glyphs.scores[each], risks
    return Reading(
        line.candidate, line.outline, *said, bounds[each], glyphs.styles[each], left_out, script=script
    )


def plain_reading_of(line: InkedLine, transcript: Transcript) -> Reading:
    """With the model's own spaces. The ink only gives the characters their boxes."""
    placed = _placed(line, transcript.without_spaces())
    if not len(placed.bounds):
        return reading_of(line, transcript[:0])
    before = (np.cumsum([not it.isspace() for it in transcript.characters]) - 1).clip(0)
    bounds = placed.bounds[before] / (line.ink.shape[::-1] * 2)
    said = transcript.characters, transcript.scores, transcript.risks
    return Reading(line.candidate, line.outline, *said, bounds, transcript.styles)


def _without_placeholders(glyphs: Transcript) -> tuple[Transcript, str | None]:
    """Less the words that the reader could tell but not read; and their script, if no model here can."""
    if _PLACEHOLDERS.isdisjoint(glyphs.characters):
        return glyphs, None
    words = [glyphs[a:b] for a, b in pairwise(word_edges(glyphs).tolist())]
    read = [word for word in words if _PLACEHOLDERS.isdisjoint(word.characters)]
    scripts = [SCRIPTS[it] for it in glyphs.characters if it in SCRIPTS and it != CJK]
    return joined([glyphs[:0], *read]), max(scripts, key=scripts.count) if len(scripts) > 2 else None


def _placed(line: InkedLine, glyphs: Transcript) -> Placement:
    width = line.ink.shape[1]
    advances = np.array([advance(glyph) for glyph in glyphs.characters])
    return place(line.ink, np.minimum(glyphs.centres * width, width - 1), advances)


def place(ink: NDArray[np.uint8], centres: Floats, advances: Floats) -> Placement:
    """Part the characters at the widest gap between each two `centres`, or else by their `advances`, in ems."""
    height, width = ink.shape
    columns = cv2.reduce(ink, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    solid = np.concatenate(([0], np.cumsum(columns > _SOLID)))
    if not len(centres):
        return Placement(np.empty((0, 4)), solid[-1:].astype(np.float64))
    starts, ends = clear_runs(columns)
    marks = ends[:-1], starts[1:]
    between = (centres[:-1] * advances[1:] + centres[1:] * advances[:-1]) / (advances[:-1] + advances[1:])
    lefts, rights = np.concatenate(([0], between)), np.concatenate((between, [width]))
    narrowest_first = np.argsort(ends - starts, kind="stable")
    starts, ends = starts[narrowest_first], ends[narrowest_first]
    following = np.searchsorted(centres, (starts + ends) / 2)
    # Where an index repeats, the last assignment stands: the widest gap's.
    lefts[following[following < len(centres)]] = ends[following < len(centres)]
    rights[following[following > 0] - 1] = starts[following > 0]

    pitches = np.sort((centres[1:] - centres[:-1]) * 2 / (advances[:-1] + advances[1:]))
    em = max(_EM, pitches[len(pitches) // 3] if len(pitches) > 2 else 0)
    unread = np.maximum(
        _out_of_reach(solid, centres, (advances / 2 + _SLACK) * em),
        _unclaimed(solid, marks, centres, advances, em),
    )

    reach = (advances / 2 + _REACH) * em
    lefts = np.minimum(np.maximum(lefts, centres - reach), centres - 0.5)
    rights = np.maximum(np.minimum(rights, centres + reach), centres + 0.5)
    cuts = np.array((lefts, rights + 0.5)).T.clip(0, width).astype(np.intp).ravel()
    sums = cv2.integral(ink)[:, cuts]
    down = sums[:, 1::2] - sums[:, ::2]
    rows = down[1:] > down[:-1]
    tops, bottoms = rows.argmax(axis=0), height - rows[::-1].argmax(axis=0)
    is_inked = np.asarray(rows.any(axis=0))
    if 0 < is_inked.sum() < len(is_inked):  # the others were placed just beside their ink
        tops[~is_inked], bottoms[~is_inked] = (
            np.sort(it[is_inked])[is_inked.sum() // 2] for it in (tops, bottoms)
        )
    return Placement(np.array((lefts, tops, rights, bottoms)).T, unread)


def clear_runs(columns: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of empty columns starts and ends. The first and last are the margins, if only of 0."""
    inked = np.concatenate(([False], columns > 0, [False]))
    edges = np.flatnonzero(inked[1:] != inked[:-1])
    return np.concatenate(([0], edges[1::2])), np.concatenate((edges[::2], [len(columns)]))


def marks_of(ink: NDArray[np.uint8]) -> Floats:
    """Where each separate mark that is as high as a letter begins, as a fraction of the line."""
    columns = cv2.reduce(ink, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    lefts = clear_runs(columns)[1][:-1]
    return np.asarray(lefts[np.maximum.reduceat(columns, lefts) > 2 * _SOLID] / len(columns))


def filled_spaces(reading: Reading) -> Floats:
    """The places along a line at which it has a space and its ink has no gap."""
    spaces = (~reading.printed).nonzero()[0]
    rights, lefts = reading.bounds[spaces, 2], reading.bounds[spaces + 1, 0]
    return np.asarray(rights[(lefts - rights) * reading.outline.aspect * HEIGHT < _SOLID / 2])


def _out_of_reach(solid: NDArray[Any], centres: Floats, reach: Floats) -> NDArray[Any]:
    """Between the characters, the columns of ink too far off to be part of any. `solid` is their running count."""
    width = len(solid) - 1
    free = np.concatenate(([0], centres + reach)), np.concatenate((centres - reach, [width]))
    before, after = (solid[edge.clip(0, width).astype(np.intp)] for edge in free)
    return np.asarray(np.maximum(after - before - 1, 0))


def _unclaimed(
    solid: NDArray[Any],
    marks: tuple[NDArray[np.intp], NDArray[np.intp]],
    centres: Floats,
    advances: Floats,
    em: float,
) -> Floats:
    """The columns of letter-sized marks on which no character falls: letters that the dictionary lacks."""
    lefts, rights = marks
    following = np.searchsorted(centres, lefts - 2)
    empty = (following == np.searchsorted(centres, rights + 2)) & (rights - lefts > em / 3)
    in_one_piece = np.concatenate(([True], advances < 1, [True]))  # a wide character may be in several
    empty &= in_one_piece[following] & in_one_piece[following + 1]
    return np.bincount(following[empty], (solid[rights] - solid[lefts])[empty], len(centres) + 1).astype(
        np.float64
    )
