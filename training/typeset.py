"""Sets spans in type, and remembers where each class and style lies."""

import random
from random import uniform
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.script import is_hangul

from . import shapes
from .alphabet import BOXES, LIGATURES, RAISED, SPACE, classes_of
from .fonts import Face, Family, Fonts, Glyph, glyph
from .rare import RARE_INDEX, is_cjk
from .texts import Span

Ink = NDArray[np.float32]

BOLD, ITALIC, MONOSPACED, STYLED = 1, 2, 4, 8
# In Latin characters.
_WIDE = 1.75


class Mark(NamedTuple):
    left: float
    right: float
    classes: tuple[int, ...]
    style: int
    # Its place in the long list, if its class is that of the list.
    rare: int = 0


class Setter:
    """One line. The pen starts at 0 on a baseline at 0."""

    def __init__(self, fonts: Fonts, family: Family, size: int) -> None:
        self.fonts, self.family, self.size = fonts, family, size
        self.face = family.face(bold=random.random() < 0.17, italic=random.random() < 0.1)
        self.marks: list[Mark] = []
        # How many Latin characters the line is worth.
        self.length = 0.0
        self._pen, self._previous = 0.0, " "
        self._placed: list[tuple[NDArray[np.uint8], int, int]] = []
        self._faces: dict[str, Face] = {}
        self._tracking = size * random.choices((0, uniform(-0.04, 0.06), uniform(0.05, 0.22)), (60, 35, 5))[0]
        self._spacing = (
            1 if self.face.monospaced else random.choice((1, 1, uniform(0.8, 1.4), uniform(1, 2.4)))
        )
        self._wobble = size * 0.025 * (random.random() < 0.08)
        # Web pages leave room around inline code.
        self._padding = size * random.choice((0, uniform(0.05, 0.25)))
        self._kerning = size * uniform(0.03, 0.1) * (random.random() < 0.6)
        # Chinese punctuation is often set in half of an em.
        self._squeeze = size * uniform(0.2, 0.5) * (random.random() < 0.3)

    def add(self, span: Span, room: float) -> None:
        """As much of `span` as keeps the length within `room`."""
        if span.look in ("gap", "leader", "blank"):
            return self._space(span.look, room)
        face = self._face_for(span.look)
        if span.look == "comb":
            return self._comb(span.text, face, room)
        text, padding = span.text, self._padding * (span.look == "code")
        self._pen += padding
        if "f" in text and self._kerning and not face.monospaced and span.look != "small capitals":
            for ligature, letters in LIGATURES.items():
                text = text.replace(letters, ligature) if ligature in face.characters else text
        for character in text:
            breadth = _WIDE if character > "\u3000" and (is_hangul(character) or is_cjk(character)) else 1
            if self.length + breadth > room + 0.4:
                self.length = room
                return None
            self.length += breadth
            self._character(character, face, span.look)
        self._pen += padding
        return None

    def place(
        self, drawn: Glyph, classes: tuple[int, ...], style: int = 0, rise: float = 0, rare: int = 0
    ) -> None:
        if self._wobble:
            rise += random.gauss(0, self._wobble)
        if drawn.ink.size:
            self._placed.append((drawn.ink, round(self._pen) + drawn.left, drawn.top - round(rise)))
        elif classes != (SPACE,):
            raise KeyError("an empty glyph")
        if classes and (classes != (SPACE,) or (self.marks and self.marks[-1].classes != classes)):
            self.marks.append(Mark(self._pen, self._pen + drawn.advance, classes, style, rare))
        self._pen += drawn.advance + self._tracking

    def ink(self, margin: int) -> tuple[Ink, int, int]:
        """The line with `margin` around its ink, and where the pen's start lies in it."""
        left = min(x for _, x, _ in self._placed) - margin
        top = min(y for _, _, y in self._placed) - margin
        right = max(x + ink.shape[1] for ink, x, _ in self._placed) + margin
        bottom = max(y + len(ink) for ink, _, y in self._placed) + margin
        canvas = np.zeros((bottom - top, right - left), np.uint8)
        for ink, x, y in self._placed:
            under = canvas[y - top : y - top + len(ink), x - left : x - left + ink.shape[1]]
            np.maximum(under, ink, out=under)
        return canvas * np.float32(1 / 255), -left, -top

    def _character(self, character: str, face: Face, look: str) -> None:
        if character == " ":
            width = max(glyph(face, self.size, " ").advance * self._spacing, 0.2 * self.size)
            return self.place(shapes.nothing(width + 2 * max(self._tracking, 0)), (SPACE,))
        if character in BOXES and random.random() < 0.8:
            self.length += 0.8
            return self.place(shapes.tick_box(character, self.size), classes_of(character))
        size, rise, read = self.size, 0.0, character
        if look == "raised":
            size, rise, read = (
                round(size * (0.6 + self.size % 4 * 0.05)),
                size * (0.3 + self.size % 3 * 0.05),
                RAISED[int(character)],
            )
        elif look in ("lowered", "ordinal"):
            size, rise = round(size * uniform(0.6, 0.75)), size * (0.33 if look == "ordinal" else -0.15)
        elif look == "small capitals" and character.islower():
            size, character, read = round(size * 0.77), character.upper()[0], character.upper()[0]
        elif face.monospaced and character in "–—…":  # they would look like a hyphen or a rule
            character = read = "-"
        if character not in face.characters:
            face = self._fallback(character, face)
        if self._previous in "TVWYPFГТУΤΥ" and character in "aeouAАаеоруαο.," and not face.monospaced:
            self._pen -= self._kerning
        self._previous = character
        style = STYLED | BOLD * face.bold | ITALIC * face.italic | MONOSPACED * face.monospaced
        drawn, rare = glyph(face, size, character), RARE_INDEX.get(character, 0)
        if look in ("turned left", "turned right"):
            drawn, rare = shapes.turned(drawn, size, 1 if look == "turned left" else 3), 0
        elif character in "，。、：；":
            drawn = drawn._replace(advance=drawn.advance - self._squeeze)
        return self.place(drawn, classes_of(read), style, rise, rare)

    def _face_for(self, look: str) -> Face:
        if look not in ("bold", "italic", "code", "comb"):
            return self.face
        if look not in self._faces:
            family = (
                self.family
                if look in ("bold", "italic")
                else self.fonts.family("a_", monospaced=look == "code" or None)
            )
            bold = look == "bold" or (look == "code" and random.random() < 0.2)
            self._faces[look] = family.face(bold=bold, italic=look == "italic")
        return self._faces[look]

    def _fallback(self, character: str, like: Face) -> Face:
        """As a browser does, one other font stands in for what this one lacks."""
        if character not in self._faces.get("fallback", like).characters:
            key = "가똠" if is_hangul(character) else "们語あ" if is_cjk(character) else character
            self._faces["fallback"] = self.fonts.family(key).face(bold=like.bold, italic=like.italic)
        if character not in self._faces["fallback"].characters:
            raise KeyError(character)
        return self._faces["fallback"]

    def _space(self, look: str, room: float) -> None:
        length = min(uniform(1.5, 4) if look == "gap" else random.triangular(4, 50, 4), room - self.length)
        self.length += length
        width = max(length, 1.5) * self.size * 0.55
        if look == "gap" and random.random() < 0.06:
            return self.place(shapes.column_rule(self.size, width * uniform(0.4, 1)), (SPACE,))
        if look == "gap" or length < 4:
            return self.place(shapes.nothing(width), (SPACE,))
        drawn = (
            shapes.leader(self.face, self.size, width) if look == "leader" else shapes.blank(self.size, width)
        )
        return self.place(drawn, (SPACE,))

    def _comb(self, text: str, face: Face, room: float) -> None:
        cell = shapes.comb_cell(self.size)
        for character in text:
            if self.length + 1.4 > room:
                self.length = room
                return
            self.length += 1.9
            start = self._pen
            self._placed.append((cell.ink, round(start), cell.top))
            if character != " ":
                drawn = glyph(face, self.size, character)
                self._pen += (cell.advance - drawn.advance) / 2 + uniform(-0.05, 0.05) * self.size
                self.place(drawn, classes_of(character))
            self._pen = start + cell.advance
