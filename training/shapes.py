"""Things in a line that no font supplies, drawn as glyphs."""

import random
from random import uniform

import cv2
import numpy as np

from .fonts import Face, Glyph, glyph


def nothing(width: float) -> Glyph:
    return Glyph(np.zeros((0, 0), np.uint8), 0, 0, width)


def turned(drawn: Glyph, size: int, quarters: int) -> Glyph:
    """A character of a vertical line, as it lies once the line is level."""
    ink = np.rot90(drawn.ink, quarters)
    return Glyph(ink, (size - ink.shape[1]) // 2, -round(len(ink) / 2 + size * 0.38), size)


def _stroke(size: int) -> int:
    return max(1, round(size * uniform(0.03, 0.08)))


def tick_box(character: str, size: int) -> Glyph:
    fine = 3  # drawn larger, for smooth edges
    side, stroke = round(size * uniform(0.65, 1.15)), _stroke(size * fine)
    ink = np.zeros((side * fine, side * fine), np.uint8)
    ink[:stroke] = ink[-stroke:] = ink[:, :stroke] = ink[:, -stroke:] = random.choice((255, 255, 150))
    if random.random() < 0.15:  # with a shadow
        ink[-2 * stroke :] = ink[:, -2 * stroke :] = 255
    inset = uniform(0, 0.25)
    near, far = inset, 1 - inset
    strokes = {
        "☐": [],
        "☑": [
            [
                (uniform(0.15, 0.27), 0.52),
                (0.42, uniform(0.7, 0.85)),
                (uniform(0.75, 0.95), uniform(0.05, 0.3)),
            ]
        ],
        "☒": [[(near, near), (far, far)], [(near, far), (far, near)]],
    }[character]
    colour = 255
    if character == "☑" and random.random() < 0.2:  # a screen's: a light tick on a filled square
        ink[:], colour = random.randint(150, 255), 0
    paths = [(np.array(path) * side * fine).astype(np.int32) for path in strokes]
    cv2.polylines(ink, paths, False, colour, round(side * fine * uniform(0.06, 0.15)))
    small = np.asarray(cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
    return Glyph(small, 0, -round(side / 2 + size * uniform(0.28, 0.4)), side + size * uniform(0, 0.3))


def leader(face: Face, size: int, width: float) -> Glyph:
    dot = glyph(face, size, random.choice("........-"))
    pitch = max(dot.advance * random.choice((1, 1, 1, uniform(1, 2.6))), dot.ink.shape[1] + 1)
    count, gap = max(5, int(width / pitch)), random.choice((0, uniform(0, 0.5) * size))
    ink = np.zeros((len(dot.ink), round(count * pitch) + 1), np.uint8)
    for index in range(count):
        ink[:, round(index * pitch) :][:, : dot.ink.shape[1]] = dot.ink
    return Glyph(ink, round(gap) + dot.left, dot.top, count * pitch + gap + uniform(0, 0.3) * size)


def blank(size: int, width: float) -> Glyph:
    """A line to write on."""
    ink = np.full((_stroke(size), round(width)), 255, np.uint8)
    return Glyph(ink, round(size * 0.15), round(size * uniform(0, 0.15)), width + size * 0.3)


def column_rule(size: int, width: float) -> Glyph:
    """Between two cells. It is as tall as any crop, which no `|` is."""
    ink = np.full((round(size * 1.45), _stroke(size)), random.choice((255, 120)), np.uint8)
    return Glyph(ink, round(width * uniform(0.3, 0.7)), -round(size * 1.05), width)


def comb_cell(size: int) -> Glyph:
    width, height, stroke = round(size * uniform(0.9, 1.6)), round(size * uniform(1.15, 1.8)), _stroke(size)
    ink = np.zeros((height, width + stroke), np.uint8)
    level, is_closed = random.choice((255, 255, 120)), random.random() < 0.75
    teeth = 0 if is_closed else round(height * uniform(0.3, 0.7))
    ink[-stroke:] = ink[teeth:, :stroke] = ink[teeth:, -stroke:] = level
    ink[:stroke] = level * is_closed
    apart = random.choice((0, 0, 0, 1, round(size * 0.2))) * is_closed
    return Glyph(ink, 0, -round(height / 2 + size * 0.33), width + apart)


def bubble(size: int) -> Glyph:
    """An answer sheet's, empty or filled. It is rounder and thinner than any O."""
    width = round(size * uniform(0.9, 1.4))
    height = round(width * random.choice((1, 1, uniform(0.55, 0.9))))
    ink = np.zeros((height + 3, width + 3), np.uint8)
    thickness = -1 if random.random() < 0.2 else 1
    cv2.ellipse(ink, ((width / 2 + 1, height / 2 + 1), (width, height), 0), 255, thickness, cv2.LINE_AA)
    return Glyph(ink, 0, -height, width * uniform(1.2, 1.7))
