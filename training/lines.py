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
from pipeocr.values.script import breadth
from pipeocr.values.view import View

from . import damage, shapes, words
from .alphabet import ALPHABET, CLASS_OF
from .clutter import CLUTTER, Extent
from .fonts import Fonts, glyph
from .texts import KINDS, Span
from .typeset import SPACE, Mark, Setter

HEIGHT, STEP = 24, 4
# A step whose class is left open.
OPEN = -1

# A crop no longer than this is most often one cell of a table.
_CELL_STEPS = 11
# Type is set at these sizes in pixels. Small ones are hinted, as on a screen; large ones may then be shrunk.
_SIZES = (11, 12, 13, 14, 16, 19, 27, 34)
_UNREAD = {  # the language of each script's words
    "Arabic": ("ar", "fa", "ur"), "Hebrew": ("he",), "Devanagari": ("hi",), "Tamil": ("ta",), "Thai": (0x0E01, 0x0E39),
    "Telugu": (0x0C15, 0x0C28), "other": ("bn",),
}  # fmt: skip
_OTHER_BLOCKS = (
    (0x10D0, 0x10F0),
    (0x0561, 0x0586),
    (0x1200, 0x1247),
    (0x0A95, 0x0AA8),
    (0x0D15, 0x0D28),
    (0x1780, 0x17A2),
    (0x1000, 0x1020),
)


class Line(NamedTuple):
    crop: Raster
    # None where only `classes` says what is wanted.
    label: list[int] | None
    # By step.
    classes: NDArray[np.int16]
    styles: NDArray[np.uint8]
    kind: str


def draw(fonts: Fonts, steps: int) -> Line:
    shares = {name: kind.share for name, kind in KINDS.items()} | {
        "unread": 3,
        "upside down": 1.3,
        "nothing": 1.3,
    }
    if steps <= _CELL_STEPS:
        shares |= {"cells": 50, "numbers": 25, "nothing": 8, "upside down": 0, "unread": 0}
    kind = random.choices(list(shares), list(shares.values()))[0]
    while True:
        try:
            return _drawn(fonts, steps, kind)
        except (
            KeyError,
            IndexError,
            ValueError,
        ):  # no class or font has a character, or the text does not fit
            kind = kind if random.random() < 0.9 else "numbers"


def _drawn(fonts: Fonts, steps: int, kind: str) -> Line:
    harm: Callable[[damage.Ink, float], damage.Ink]
    harm = random.choices(list(damage.DAMAGE), [share for share, _ in damage.DAMAGE.values()])[0]
    least = max(damage.DAMAGE[harm][1], 12 * (kind in ("korean", "cjk")))
    size = random.choice([size for size in _SIZES if size >= least] + [27, 34])
    pitch = (
        random.triangular(2, 3.4, 2.5)
        if random.random() < (0.85 if steps > 20 else 0.55)
        else uniform(2.6, 5)
    )
    room = 1 if kind == "cells" and steps <= _CELL_STEPS else max(1, steps / pitch - 0.4)
    setter = _typeset(fonts, kind, size, room, most=max(room, min(room + 4, steps / 2 - 0.4)))
    ink, x, baseline = setter.ink(size)
    at = Extent(size, size, ink.shape[1] - size, len(ink) - size, baseline, size)
    marks = setter.marks[:-1] if setter.marks and setter.marks[-1].classes == (SPACE,) else setter.marks
    if kind == "nothing" and random.random() < 0.55:
        ink = _texture(ink, size)
    for add, share in CLUTTER.items():
        if random.random() < share:
            add(ink, at)
    left, top, right, bottom = _framed(at)
    if right - left < size and random.random() < 0.5:  # a lone letter's box is often much wider than it
        left, right = at.left - uniform(0.2, 0.5) * size, at.right + uniform(0.2, 0.5) * size
    crop = _photographed(
        ink, size, harm, (left, top, right, bottom), steps, least=12 if kind in ("korean", "cjk") else 9.5
    )
    scale = steps / (right - left)
    marks = [
        Mark((m.left + x - left) * scale, (m.right + x - left) * scale, m.classes, m.style) for m in marks
    ]
    return _labelled(crop, marks, steps, kind)


def _typeset(fonts: Fonts, name: str, size: int, room: float, most: float) -> Setter:
    if name in ("unread", "nothing"):
        setter = Setter(fonts, fonts.family("a"), size)
        (_set_unread if name == "unread" else _set_nothing)(setter, room)
        return setter
    kind = KINDS[
        random.choice(("english", "english", "form", "russian", "cjk")) if name == "upside down" else name
    ]
    needed = {
        "russian": "я",
        "cyrillic": "яђї",
        "greek": "άώς",
        "vietnamese": "ệữ",
        "korean": "한",
        "cjk": "あ語",
        "latin": "éő",
    }
    # Now and then a font lacks the script, and another stands in for those letters alone.
    characters = "a0" + needed.get(name, "") * (random.random() < (0.7 if name == "korean" else 0.93))
    if kind.families and random.random() < 0.5:
        family = fonts.family(characters, named=kind.families)
    else:
        family = fonts.family(characters, monospaced=random.random() < kind.monospaced)
    setter, spans = Setter(fonts, family, size), kind.spans()
    # Most lines end with a whole word, as real ones do, so they may come out a little shorter or longer.
    may_cut = random.random() < 0.25 and name != "cells"
    while setter.length < room * 0.9:
        span = next(spans)
        if may_cut or span.look == "comb" or setter.length + breadth(span.text) <= most:
            if setter.marks or span != Span(" "):
                setter.add(span, most)
        elif setter.length > room * 0.7:
            break
        else:
            may_cut = random.random() < 0.15
    return setter


def _set_unread(setter: Setter, room: float) -> None:
    letter, script = random.choice(list(SCRIPTS.items())[1:])
    source = random.choice(_OTHER_BLOCKS) if script == "other" and random.random() < 0.8 else _UNREAD[script]
    language, face = random.choice(source), None
    latin, others = random.choice((0, 0.2, 0.6)), KINDS[random.choice(("english", "form"))].spans()
    while setter.length < room:
        if random.random() < latin:
            setter.add(Span(next(others).text + " "), room)
            continue
        if isinstance(language, str):
            text = words.word(language)
        else:
            text = "".join(
                chr(random.randint(int(source[0]), int(source[1]))) for _ in range(random.randint(2, 7))
            )
            if script == "Telugu":
                text = "".join(consonant + random.choice(("", *"ాిుెం్")) for consonant in text[:4])
        if text.isascii():
            continue
        face = face or setter.fonts.family(text[0]).face(bold=setter.face.bold, italic=False)
        if not face.characters.issuperset(text):
            raise KeyError(text)
        drawn = glyph.__wrapped__(face, setter.size, text)
        setter.place(drawn, (CLASS_OF[letter],))
        setter.length += drawn.advance / setter.size * 2
        setter.add(Span(" "), room)


def _set_nothing(setter: Setter, room: float) -> None:
    size, width = setter.size, room * setter.size * 0.55
    if random.random() < 0.4 and room > 3:
        for _ in range(round(room / 2.5)):
            setter.place(shapes.bubble(size), ())
    elif room > 4:
        setter.place(random.choice((shapes.blank(size, width), shapes.leader(setter.face, size, width))), ())
    else:
        setter.place(shapes.nothing(width)._replace(ink=np.zeros((size, round(width) + 2), np.uint8)), ())


def _texture(ink: damage.Ink, em: int) -> damage.Ink:
    """Like a photograph, a halftone or a bar code."""
    if random.random() < 0.2 and ink.shape[1] > 5 * em:
        return np.tile(damage.noise(ink[:1], em / 8) > 0, (len(ink), 1)).astype(np.float32)
    field = damage.noise(ink, em * uniform(0.2, 1.5)) + damage.noise(ink, uniform(1, 3)) * uniform(0, 1)
    return np.clip(field * uniform(0.1, 0.8) + uniform(-0.3, 0.6), 0, 1)


def _framed(at: Extent) -> tuple[float, float, float, float]:
    top, bottom, em = at.top, at.bottom, at.em
    if random.random() < 0.45 or bottom - top < 0.4 * em:
        top, bottom = (
            min(top, at.baseline - uniform(0.55, 0.75) * em),
            max(bottom, at.baseline + uniform(0, 0.2) * em),
        )
    above, below = (random.triangular(-0.04, 0.33, 0.06) * em for _ in range(2))
    return (
        at.left - uniform(-0.02, 0.38) * em,
        top - above,
        at.right + uniform(-0.02, 0.38) * em,
        bottom + below,
    )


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
    if kind == "upside down":
        classes[:] = CLASS_OF[UPSIDE_DOWN]
        return Line(np.ascontiguousarray(crop[::-1, ::-1]), None, classes, styles, kind)
    label = [index for mark in marks for index in mark.classes]
    if len(label) + sum(a == b for a, b in pairwise(label)) > steps:
        raise ValueError("too few steps")
    for left, right, own, style in marks:
        styles[max(0, round(left)) : max(0, round(right))] = style
        for order, index in enumerate(own):
            classes[min(steps - 1, max(0, int(left + (right - left) * (order + 0.5) / len(own))))] = index
    if kind != "unread":
        return Line(crop, label, classes, styles, kind)
    # Its letters run together, so every step of a word names the script.
    classes[classes == 0] = OPEN
    for left, right, (index, *_), _ in marks:
        if ALPHABET[index] in SCRIPTS:
            classes[max(0, round(left)) : round(right)] = index
    return Line(crop, None, classes, styles, kind)
