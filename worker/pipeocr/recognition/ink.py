"""Fits the characters that were read to the ink of their crop."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.page import Raster
from pipeocr.values.resample import grey

from .ctc import Floats


@dataclass(frozen=True)
class Fit:
    """All in the crop's pixels."""

    # For each character: left, top, right and bottom.
    bounds: Floats
    # The clear space between each character and the next.
    gaps: Floats
    # The width of the ink that no character accounts for.
    unread: float
    # The most of that in one place.
    longest_unread: float


def ink_of(crop: Raster) -> NDArray[np.uint8]:
    """1 where the line's own ink is, without rules and without what its neighbours poke into the crop."""
    ink: NDArray[Any] = cv2.threshold(grey(crop), 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    height, width = ink.shape
    rows = cv2.reduce(ink, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() / width
    if rows[0] + rows[-1] + ink[:, :: max(1, width - 1)].sum() / (2 * height) + rows.mean() > 2:
        ink, rows = 1 - ink, 1 - rows
    if width > 2 * height:
        ink[rows > 0.9] = 0
    for edge, touched in ((ink[: height // 4], rows[0]), (ink[: -height // 4 : -1], rows[-1])):
        if touched and len(edge):
            runs = np.minimum.accumulate(edge)
            edge -= runs > runs[-1]
    return ink


def clear_runs(columns: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of empty columns starts and ends. The first and last are the margins, if only of 0."""
    inked = np.concatenate(([False], columns > 0, [False]))
    edges = np.flatnonzero(inked[1:] != inked[:-1])
    return np.concatenate(([0], edges[1::2])), np.concatenate((edges[::2], [len(columns)]))


def fit(ink: NDArray[np.uint8], centres: Floats, advances: Floats, aspect: float) -> Fit:
    """Part the characters at the widest gap between each two `centres`, or else half-way.

    `advances` are their usual widths in ems, and `aspect` is how much the crop is stretched sideways.
    """
    height, width = ink.shape
    columns = cv2.reduce(ink, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    if not len(centres):
        unread = float(np.count_nonzero(columns > height / 6))
        return Fit(np.empty((0, 4)), np.empty(0), unread, unread)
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
    gaps = lefts[1:] - rights[:-1]

    pitches = np.sort((centres[1:] - centres[:-1]) * 2 / (advances[:-1] + advances[1:]))
    em = max(0.7 * height * aspect, pitches[len(pitches) // 3] if len(pitches) > 2 else 0)
    reach = (advances / 2 + 0.12) * em + 2
    solid = np.concatenate(([0], np.cumsum(columns > height / 6)))
    stretches = _out_of_reach(solid, centres, reach)
    unread = max(float(stretches.sum()), _unclaimed(solid, marks, centres, advances, em))

    # A box takes in neither unread ink nor a leader of dots that lies beside its character.
    lefts = np.minimum(np.maximum(lefts, centres - 1.6 * reach), centres - 0.5)
    rights = np.maximum(np.minimum(rights, centres + 1.6 * reach), centres + 0.5)
    cuts = np.stack((lefts, rights), axis=1).clip(0, width - 1).astype(np.intp).ravel()
    rows = np.maximum.reduceat(ink, cuts, axis=1)[:, ::2]
    tops, bottoms = rows.argmax(axis=0), height - rows[::-1].argmax(axis=0)
    return Fit(np.stack((lefts, tops, rights, bottoms), axis=1), gaps, unread, float(stretches.max()))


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
) -> float:
    """The columns of letter-sized marks on which no character falls: letters that the dictionary lacks."""
    lefts, rights = marks
    following = np.searchsorted(centres, lefts - 2)
    empty = (following == np.searchsorted(centres, rights + 2)) & (rights - lefts > 0.3 * em)
    if not empty.any():
        return 0.0
    in_one_piece = np.concatenate(([True], advances < 1, [True]))  # a wide character may be in several
    empty &= in_one_piece[following] & in_one_piece[following + 1]
    return float((solid[rights] - solid[lefts])[empty].sum())
