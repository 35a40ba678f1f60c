"""Measures type in the pixels, since neither the detector nor most recognisers say anything of it."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.script import breadth
from pipeocr.values.text import LARGER, MOST, SOME, Run
from pipeocr.values.upright import CONTRAST, UprightPage, Values, weighted_median, word_boxes
from pipeocr.values.wording import is_figure

from .blocks import Draft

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
BEFORE, ABOUT = np.meshgrid(np.linspace(-2, -0.2, 23), np.linspace(-0.5, 0.5, 13))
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
    piece = max(run.pieces, key=lambda piece: piece.width)
    words = piece.line.words[piece.words.start : piece.words.stop]
    boxes = word_boxes([piece.line], page)[piece.words.start : piece.words.stop]
    right = min(piece.right, piece.left + SAMPLE * piece.em)
    view = page.view(piece.left, boxes[:, 1].min(), right, boxes[:, 3].max())
    ink = cv2.threshold(view, 0, 1, cv2.THRESH_OTSU)[1].astype(np.bool_)
    ink ^= 2 * np.count_nonzero(ink) > ink.size
    # Rows of pixels are judged by how many strokes cross them, so that an underline is not the baseline.
    strokes = np.count_nonzero(ink[:, 1:] != ink[:, :-1], axis=1)
    if not strokes.any():
        return Style(run.size, 0, 0)
    ink = ink[np.argmax(strokes > 0) : np.flatnonzero(strokes > SOME * strokes.max())[-1] + 1]
    bold, monospaced = (bool(words) and all(map(attrgetter(flag), words)) for flag in ("bold", "monospaced"))
    mean = piece.width / len(piece.text)
    pitch = _pitch(ink, mean, piece.text) or mean * monospaced
    return Style(len(ink), max(_stem(ink), bold * SOME * len(ink)), pitch)


def _pitch(ink: NDArray[np.bool_], mean: float, text: str) -> float:
    """The step at which the letters' centres repeat. Digits and Chinese have one in any typeface."""
    edges = _edges(ink.max(axis=0, keepdims=True))
    centres = (edges[::2] + edges[1::2]) / 2
    if min(len(centres), len(text)) < FEWEST_LETTERS or breadth(text) > len(text) or is_figure(text):
        return 0
    # A monospaced space is as wide as a letter.
    if " " in text[:SAMPLE] and np.diff(edges)[1::2].max() < mean:
        return 0
    evenness = np.abs(np.exp(2j * np.pi * np.outer(1 / (mean * PITCHES), centres)).mean(axis=1))
    even = evenness.max() > EVEN ** min(2 * len(centres) / SAMPLE, 1)
    return float(even * mean * PITCHES[evenness.argmax()])


def _stem(ink: NDArray[np.bool_]) -> float:
    """The longer stretches of ink in a row of pixels are bars and serifs, and are left out."""
    edges = _edges(ink)
    widths = edges[1::2] - edges[::2]
    return float(widths[widths < widths.mean() * LARGER + 1].mean())


def _edges(ink: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Where each stretch of ink starts and stops, along one row of pixels after another."""
    padded = np.zeros((len(ink), ink.shape[1] + 2), np.bool_)
    padded[:, 1:-1] = ink
    flat = padded.ravel()
    return np.flatnonzero(flat[1:] != flat[:-1])


def body_style(groups: list[Draft], measure: Measure) -> Style:
    """The type in which most of the text is set, code apart."""
    usual = [group for group in groups if group.role != "code"] or groups
    lengths = np.array([len(group.text) for group in usual], np.float64)
    heights, stems, _ = np.array([measure(group.main) for group in usual], np.float64).T
    return Style(weighted_median(heights, lengths), weighted_median(stems, lengths), 0)


def with_bullets(runs: list[Run], page: UprightPage) -> set[Run]:
    """Those that have a small mark before them, with clear paper round it. Detectors often miss a bullet."""
    places = np.array([(run.left, run.middle, run.em) for run in runs]).reshape(-1, 3)
    found = np.concatenate([_bulleted(part, page) for part in np.array_split(places, len(runs) // BATCH + 1)])
    return {runs[index] for index in np.flatnonzero(found)}


def _bulleted(places: Values, page: UprightPage) -> NDArray[np.bool_]:
    left, middle, em = places.T[..., None, None]
    shades = page.shades(left + em * BEFORE, middle + em * ABOUT)
    ink = np.abs(shades - shades[:, :1, -1:]) > 2 * CONTRAST
    wide, high = ink.any(axis=1), ink.any(axis=2)
    clear = ~(wide[:, 0] | wide[:, -1] | high[:, 0] | high[:, -1])
    width, height = wide.sum(axis=1), high.sum(axis=1)
    return np.asarray(clear & (np.minimum(width, height) >= 2) & (width < MOST * ABOUT.shape[0]))
