"""Measures type in the pixels, since neither the detector nor most recognisers say anything of it."""

from collections.abc import Callable
from itertools import chain, compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.script import breadth
from pipeocr.values.text import LARGER, MOST, SOME, Piece, Run
from pipeocr.values.upright import CONTRAST, UprightPage, Values, weighted_median
from pipeocr.values.wording import is_figure

from .blocks import Draft, longest

# Heights in this ratio are of different type, and not an error of a pixel or two.
DIFFERENT = 1.12
# In ems: as much of a line as is measured.
SAMPLE = 30
# Fewer letters than this may be evenly spaced in any typeface.
FEWEST_LETTERS = 6
# How closely the letters' centres must keep to one pitch, from 0 to 1. A short line must do better.
EVEN = 0.85
# The pitches that are tried, against the mean: a recogniser may add or drop a space or two.
PITCHES = np.linspace(0.8, 1.15, 71)
# In ems: where a bullet is looked for, before the start of a line and about its middle.
BEFORE, ABOUT = np.meshgrid(np.linspace(-2, -0.2, 23), np.linspace(-0.5, 0.5, 13), sparse=True)
# So many lines at a time, or a very large page needs more memory and time than its lines do.
BATCH = 500


class Style(NamedTuple):
    # From the baseline to the top of the capitals.
    height: float
    # The width of the upright strokes.
    stem: float
    # The width of each letter if the type is monospaced, and otherwise 0.
    pitch: float


Measure = Callable[[Run], Style]


def style_of(run: Run, page: UprightPage) -> Style:
    """What the words say of their own style is believed. Otherwise it is measured."""
    piece = longest(run.pieces)
    view = page.view(piece.left, piece.ink[0], min(piece.right, piece.left + SAMPLE * piece.em), piece.ink[1])
    # With paper at each side, every stretch of ink starts and stops within its own row of pixels.
    _, light = cv2.threshold(view, 0, 1, cv2.THRESH_OTSU)
    paper = int(2 * cv2.countNonZero(light) > light.size)
    padded = cv2.copyMakeBorder(light, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(paper,)) != paper
    edges = _edges(padded.ravel())
    if not len(edges):
        return Style(run.size, 0, 0)
    # Rows of pixels are judged by how many strokes cross them, so that an underline is not the baseline.
    ends = edges.searchsorted(np.arange(0, padded.size + 1, padded.shape[1]))
    strokes = ends[1:] - ends[:-1]
    top, bottom = int(edges[0]) // padded.shape[1], int((strokes > SOME * strokes.max()).nonzero()[0][-1]) + 1
    height, mean = bottom - top, piece.width / len(piece.text)
    pitch = _pitch(padded[top:bottom], mean, piece.text) or mean * _all(piece, "monospaced")
    return Style(height, max(_stem(edges[: ends[bottom]]), _all(piece, "bold") * SOME * height), pitch)


def _all(piece: Piece, flag: str) -> bool:
    return all(getattr(word, flag, False) for word in piece.own_words)


def _pitch(ink: NDArray[np.bool_], mean: float, text: str) -> float:
    """The step at which the letters' centres repeat. Digits and Chinese have one in any typeface."""
    if len(text) < FEWEST_LETTERS or breadth(text) > len(text) or is_figure(text):
        return 0
    edges = _edges(np.logical_or.reduce(ink))
    starts, stops = edges[::2], edges[1::2]
    # A monospaced space is as wide as a letter.
    if len(starts) < FEWEST_LETTERS or (" " in text[:SAMPLE] and (starts[1:] - stops[:-1]).max() < mean):
        return 0
    # In single precision, in which NumPy has sines ten times as fast.
    phases = (np.pi / mean / PITCHES).astype(np.float32)[:, None] * (starts + stops).astype(np.float32)
    evenness = np.hypot(np.cos(phases).sum(axis=1), np.sin(phases).sum(axis=1))
    best = evenness.argmax()
    even = evenness[best] > len(starts) * EVEN ** min(2 * len(starts) / SAMPLE, 1)
    return float(mean * PITCHES[best]) if even else 0


def _stem(edges: NDArray[np.intp]) -> float:
    """The longer stretches of ink in a row of pixels are bars and serifs, and are left out."""
    widths = edges[1::2] - edges[::2]
    stems = widths[widths < int(widths.sum()) / len(widths) * LARGER + 1]
    return int(stems.sum()) / len(stems)


def _edges(ink: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Where each stretch of ink starts and stops."""
    return np.not_equal(ink[1:], ink[:-1]).nonzero()[0]


def body_style(groups: list[Draft], measure: Measure) -> Style:
    """The type in which most of the text is set, code apart."""
    usual = [group for group in groups if group.role != "code"] or groups
    lengths, heights, stems, _ = np.array([(len(it.text), *measure(it.main)) for it in usual], np.float64).T
    return Style(weighted_median(heights, lengths), weighted_median(stems, lengths), 0)


def with_bullets(runs: list[Run], page: UprightPage) -> set[Run]:
    """Those that have a small mark before them, with clear paper round it. Detectors often miss a bullet."""
    places = np.array([(run.left, run.middle, run.em) for run in runs]).reshape(-1, 3)
    batches = (_bulleted(places[at : at + BATCH], page).tolist() for at in range(0, len(runs), BATCH))
    return set(compress(runs, chain.from_iterable(batches)))


def _bulleted(places: Values, page: UprightPage) -> NDArray[np.bool_]:
    left, middle, em = places.T[..., None, None]
    shades = page.shades(left + em * BEFORE, middle + em * ABOUT)
    ink = np.abs(shades - shades[:, :1, -1:]) > 2 * CONTRAST
    wide, high = ink.any(axis=1), ink.any(axis=2)
    clear = ~(wide[:, 0] | wide[:, -1] | high[:, 0] | high[:, -1])
    width, height = wide.sum(axis=1), high.sum(axis=1)
    return np.asarray(clear & (np.minimum(width, height) >= 2) & (width < MOST * ABOUT.shape[0]))
