"""One labelled crop, cut as the product cuts them."""

import random
from collections.abc import Callable
from itertools import pairwise
from random import uniform
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader_letters import SCRIPTS, UPSIDE_DOWN
from pipeocr.values.page import Raster
from pipeocr.values.resample import stretched, strip
from pipeocr.values.view import View

from . import damage, unread
from .alphabet import ALPHABET, CLASS_OF, RARE_CLASS, SPACE
from .clutter import CLUTTER, Extent
from .fonts import Fonts
from .kinds import KINDS, set_text
from .typeset import Mark, Setter

HEIGHT, STEP = 24, 4
# A step whose class is left open.
OPEN = -1

# A crop no longer than this is most often one cell of a table.
_CELL_STEPS = 11
# Type is set at these sizes in pixels. Small ones are hinted, as on a screen; large ones may then be shrunk.
_SIZES = (11, 12, 13, 14, 16, 19, 27, 34)
# The kinds whose characters need more pixels than Latin ones.
_DENSE = ("korean", "chinese", "traditional", "japanese", "vertical")


class Line(NamedTuple):
    crop: Raster
    # None where only `classes` says what is wanted.
    label: list[int] | None
    # By step: each class at the middle of its character; and the nearest character of the long list, or OPEN.
    classes: NDArray[np.int16]
    rare: NDArray[np.int16]
    styles: NDArray[np.uint8]
    kind: str


def draw(fonts: Fonts, steps: int) -> Line:
    shares = {name: kind.share for name, kind in KINDS.items()} | {
        "unread": 3.5,
        "upside down": 2,
        "nothing": 1.8,
    }
    if steps <= _CELL_STEPS:
        shares |= {"cells": 50, "numbers": 25, "nothing": 10, "upside down": 0, "unread": 0, "vertical": 0}
    kind = random.choices(list(shares), list(shares.values()))[0]
    while True:
        try:
            return _drawn(fonts, steps, kind)
        except (LookupError, ValueError):  # no class or font has a character, or the text does not fit
            kind = kind if random.random() < 0.9 else "numbers"


def _drawn(fonts: Fonts, steps: int, kind: str) -> Line:
    harm: Callable[[damage.Ink, float], damage.Ink]
    harm = random.choices(list(damage.DAMAGE), [share for share, _ in damage.DAMAGE.values()])[0]
    least = max(damage.DAMAGE[harm][1], 12 * (kind in _DENSE))
    size = random.choice([size for size in _SIZES if size >= least] + [27, 34])
    setter = _typeset(fonts, kind, size, steps)
    ink, x, baseline = setter.ink(size)
    at = Extent(size, size, ink.shape[1] - size, len(ink) - size, baseline, size)
    marks = setter.marks[:-1] if setter.marks and setter.marks[-1].classes == (SPACE,) else setter.marks
    if kind == "nothing" and random.random() < 0.55:
        ink = unread.texture(ink, size)
    for add, share in CLUTTER.items():
        if random.random() < share:
            add(ink, at)
    left, top, right, bottom = _framed(at)
    crop = _photographed(
        ink, size, harm, (left, top, right, bottom), steps, least=12 if kind in _DENSE else 7.5
    )
    scale = steps / (right - left)
    marks = [Mark((m.left + x - left) * scale, (m.right + x - left) * scale, *m[2:]) for m in marks]
    return _labelled(crop, marks, steps, kind)


def _typeset(fonts: Fonts, kind: str, size: int, steps: int) -> Setter:
    is_usual = random.random() < (0.85 if steps > 20 else 0.55)
    steps_a_character = random.triangular(2, 3.4, 2.5) if is_usual else uniform(2.6, 5)
    room = 1 if kind == "cells" and steps <= _CELL_STEPS else max(1, steps / steps_a_character - 0.4)
    if kind in ("unread", "nothing"):
        setter = Setter(fonts, fonts.family("a"), size)
        (unread.set_script if kind == "unread" else unread.set_nothing)(setter, room)
        return setter
    if kind == "upside down":
        kind = random.choice(("english", "english", "form", "russian", "chinese", "japanese", "korean"))
    return set_text(fonts, kind, size, room, most=max(room, min(room + 4, steps / 2 - 0.4)))


def _framed(at: Extent) -> tuple[float, float, float, float]:
    top, bottom, em = at.top, at.bottom, at.em
    if random.random() < 0.45 or bottom - top < 0.4 * em:
        top, bottom = (
            min(top, at.baseline - uniform(0.55, 0.75) * em),
            max(bottom, at.baseline + uniform(0, 0.2) * em),
        )
    above, below = (random.triangular(-0.04, 0.33, 0.06) * em for _ in range(2))
    before, after = (uniform(-0.02, 0.38) * em for _ in range(2))
    if (
        at.right - at.left + before + after < em and random.random() < 0.5
    ):  # a lone letter's box is often wide
        before, after = (uniform(0.2, 0.5) * em for _ in range(2))
    return at.left - before, top - above, at.right + after, bottom + below


def _photographed(
    ink: damage.Ink,
    em: float,
    harm: Callable[[damage.Ink, float], damage.Ink],
    box: tuple[float, ...],
    steps: int,
    least: float,
) -> Raster:
    cut = int(em * 0.45)  # no crop reaches this far, and damage costs by the pixel
    ink, (left, top, right, bottom) = ink[cut:-cut, cut:-cut], np.array(box) - cut
    ink = harm(ink, em).astype(np.float32, copy=False)
    tilt = 0.0 if harm is damage.screen else random.gauss(0, 0.05) * em
    lean = 0.0 if harm is damage.screen else random.gauss(0, 0.03) * em
    corners = np.array(
        [
            (left + lean, top - tilt),
            (right + lean, top + tilt),
            (right - lean, bottom + tilt),
            (left - lean, bottom - tilt),
        ]
    )
    if em > 20 and random.random() < 0.6:
        scale = random.triangular(least, 21, least + 1) / em
        size = np.maximum(np.rint(np.array(ink.shape[::-1]) * scale), 2)
        corners, em = corners * size / ink.shape[::-1], em * scale
        ink = cv2.resize(ink, size.astype(int).tolist(), interpolation=cv2.INTER_AREA)
    pixels = damage.printed(ink, em, is_screen=harm is damage.screen)
    return stretched(
        strip(View(pixels, tuple(np.atleast_1d(pixels[0, 0]).tolist())), corners, steps * STEP, HEIGHT)
    )


def _labelled(crop: Raster, marks: list[Mark], steps: int, kind: str) -> Line:
    classes, styles = np.zeros(steps, np.int16), np.zeros(steps, np.uint8)
    rare = np.full(steps, OPEN, np.int16)
    if kind == "upside down":
        classes[:] = CLASS_OF[UPSIDE_DOWN]
        return Line(np.ascontiguousarray(crop[::-1, ::-1]), None, classes, rare, styles, kind)
    label = [index for mark in marks for index in mark.classes]
    if len(label) + sum(a == b for a, b in pairwise(label)) > steps:
        raise ValueError("too few steps")
    at, last_rare = -1, None
    for left, right, own, style, listed in marks:
        styles[max(0, round(left)) : max(0, round(right))] = style
        for order, index in enumerate(own):
            at = min(steps - 1, max(at + 1, int(left + (right - left) * (order + 0.5) / len(own))))
            classes[at] = index
        if own == (RARE_CLASS,):
            rare[0 if last_rare is None else (last_rare + at + 1) // 2 :], last_rare = listed, at
    if kind != "unread":
        return Line(crop, label, classes, rare, styles, kind)
    # Its letters run together, so every step of a word names the script.
    classes[classes == 0] = OPEN
    for left, right, (index, *_), *_ in marks:
        if ALPHABET[index] in SCRIPTS:
            classes[max(0, round(left)) : round(right)] = index
    return Line(crop, None, classes, rare, styles, kind)
