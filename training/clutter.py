"""What lies around and across a line, and is not to be read. Each function draws on the ink in place."""

import random
from random import uniform
from typing import NamedTuple

import cv2
import numpy as np

from .damage import Ink, noise


class Extent(NamedTuple):
    """Of the line's own ink, in pixels."""

    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    em: float


def _laid_over(ink: Ink, other: Ink, matrix: list[list[float]], strength: float) -> None:
    moved = cv2.warpAffine(other, np.array(matrix), ink.shape[::-1], borderMode=cv2.BORDER_CONSTANT)
    np.maximum(ink, moved * strength, out=ink)


def _rule(ink: Ink, start: tuple[float, float], end: tuple[float, float], em: float) -> None:
    ends = [(round(x), round(y)) for x, y in (start, end)]
    cv2.line(ink, ends[0], ends[1], random.choice((1, 1, 0.5)), 1 + int(em * uniform(0, 0.07)))


def neighbours(ink: Ink, at: Extent) -> None:
    own, pitch = ink.copy(), max(at.bottom - at.top + 0.03 * at.em, uniform(1, 1.3) * at.em)
    for side in random.choice(((-1,), (1,), (-1, 1))):
        _laid_over(ink, own, [[-1, 0, ink.shape[1] + uniform(-1, 1) * at.em], [0, 1, side * pitch]], 1)


def underline(ink: Ink, at: Extent) -> None:
    y, width = at.baseline + uniform(0.01, 0.22) * at.em, ink.shape[1]
    left, right = random.choice(
        ((0, width), (at.left, at.right), (uniform(0, 0.4) * width, uniform(0.6, 1) * width))
    )
    if right - left > 2 * at.em:
        _rule(ink, (left, y), (right, y + random.choice((0, 0, uniform(-0.1, 0.1))) * at.em), at.em)


def table_rules(ink: Ink, at: Extent) -> None:
    height, width = ink.shape
    for y in (at.top - uniform(0.05, 0.3) * at.em, at.bottom + uniform(0.05, 0.3) * at.em):
        if random.random() < 0.5:
            _rule(ink, (0, y), (width, y), at.em)
    for x in (at.left - uniform(0.12, 0.35) * at.em, at.right + uniform(0.12, 0.35) * at.em):
        if random.random() < 0.35:
            _rule(ink, (x, 0), (x, height), at.em)


def specks(ink: Ink, at: Extent) -> None:
    ink[noise(ink, max(1, at.em / 14)) > uniform(2.2, 3)] = uniform(0.4, 1)


def shading(ink: Ink, at: Extent) -> None:
    """A tinted or dithered band, such as inline code and table headers have."""
    left, right = sorted(round(uniform(-0.3, 1.3) * ink.shape[1]) for _ in range(2))
    band = ink[:, max(left, 0) : max(right, 0)]
    if band.size:
        np.maximum(
            band, uniform(0.04, 0.25) * (1 + noise(band) * random.choice((0, 0, 0.7))).clip(0), out=band
        )


def halftone(ink: Ink, at: Extent) -> None:
    """A grey field that a copier has turned into dots."""
    pitch = max(2, round(at.em / uniform(5, 10)))
    dots = np.zeros_like(ink)
    dots[::pitch, ::pitch] = dots[pitch // 2 :: pitch, pitch // 2 :: pitch] = uniform(0.5, 1)
    np.maximum(ink, dots * (noise(ink) > uniform(-2, 0.5)) * min(1, pitch / 4), out=ink)


def overprint(ink: Ink, at: Extent) -> None:
    """A stamp or a watermark: larger, paler writing at a slant."""
    own, strength = ink.copy(), uniform(0.12, 0.6)
    for _ in range(random.randint(1, 2)):
        centre = (uniform(at.left, at.right), at.baseline + uniform(-0.8, 0.3) * at.em)
        matrix = cv2.getRotationMatrix2D(
            centre, random.choice((-1, 1, 1)) * uniform(10, 45), uniform(0.9, 2.6)
        )
        _laid_over(ink, own, matrix.tolist(), strength)
    if random.random() < 0.5:
        frame, x = np.zeros_like(ink), round(uniform(at.left, at.right))
        cv2.line(
            frame,
            (x, 0),
            (x + round(uniform(-9, 9) * at.em), len(ink)),
            strength,
            1 + int(at.em * uniform(0.05, 0.17)),
        )
        np.maximum(ink, frame, out=ink)


def show_through(ink: Ink, at: Extent) -> None:
    back = cv2.blur(ink, (3, 3))
    _laid_over(ink, back, [[-1, 0, ink.shape[1]], [0, 1, uniform(-0.6, 0.6) * at.em]], uniform(0.08, 0.25))


def pen_stroke(ink: Ink, at: Extent) -> None:
    x = uniform(at.left, at.right)
    _rule(ink, (x, 0), (x + random.choice((-1, 1)) * uniform(1.5, 8) * at.em, len(ink)), at.em)


def fold(ink: Ink, at: Extent) -> None:
    """Or a scanner's streak, or a column's rule that the writing runs over."""
    x = uniform(at.left, at.right)
    _rule(ink, (x, 0), (x + uniform(-0.1, 0.1) * at.em, len(ink)), at.em)


# With the share of lines that have each.
CLUTTER = {
    overprint: 0.05, show_through: 0.02, neighbours: 0.3, underline: 0.11, table_rules: 0.1, specks: 0.04,
    shading: 0.07, halftone: 0.015, pen_stroke: 0.015, fold: 0.015,
}  # fmt: skip
