"""Compares a result with the text that its PDF page already has, whether printed or left by an earlier OCR."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipeocr.imaging.pdf.glyphs import TextObject
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Glyph
from pipeocr_protocol import Block, Line, Quad, Result, Word

from ..shapes import DESCENT, Frame, direction, words_of

# Text this many times thicker than a line is a watermark across it, and not the line itself.
MAX_THICKNESS = 3
# A word that was read with less confidence is no evidence against the file.
CONFIDENT = 0.9
# A font's text is false if more than this share of it is contradicted.
MOST_CONTRADICTED = 0.2
# For smaller faults it is given up only if the result has at least this share of it to put in its place.
LEAST_REPLACED = 0.95
SHORTEST_TELLING_WORD = 3


class Comparison(NamedTuple):
    # The names of the fonts whose text is not what the page shows.
    false_fonts: set[str]
    # The result's blocks, with only the words that lie on no other font's text.
    blocks: list[Block]


class _Held:
    """The glyphs of a page, by the middles of the places that they take."""

    def __init__(self, objects: Sequence[TextObject]) -> None:
        self.glyphs = sorted(
            (glyph for item in objects for glyph in item.glyphs), key=lambda it: _middle(it)[1]
        )
        self.middles = np.reshape([_middle(glyph) for glyph in self.glyphs], (-1, 2))

    def within(self, quad: Quad, frame: Frame) -> tuple[list[Glyph], NDArray[np.float64]]:
        """Those in a line's box and of about its size, in order, and how far along the line each is."""
        box, ys = frame.box(quad), [y for _, y in quad]
        first, last = np.searchsorted(self.middles[:, 1], (min(ys), max(ys) + 1)).tolist()
        along, across = (self.middles[first:last] @ [[frame.cos, -frame.sin], [frame.sin, frame.cos]]).T
        is_inside = (box.left <= along) & (along <= box.right) & (box.top <= across) & (across <= box.bottom)
        inside = [
            at
            for at in np.flatnonzero(is_inside).tolist()
            if self.glyphs[first + at].size < MAX_THICKNESS * box.height
        ]
        inside.sort(key=along.__getitem__)
        return [self.glyphs[first + at] for at in inside], along[inside]


def compare(result: Result, objects: Sequence[TextObject], guard: Guard) -> Comparison:
    if not objects:
        return Comparison(set(), list(result.blocks))
    held = _Held(objects)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    fonts_under: dict[int, list[set[str]]] = {}
    for line in result.lines:
        guard.checkpoint("export")
        frame = Frame.at(direction(line))
        glyphs, along = held.within(line.quad, frame)
        text = _letters("".join(glyph.text for glyph in glyphs))
        fonts_under[id(line)] = []
        for word in words_of(line):
            box = frame.box(word.quad)
            names = [it.font.name for it in glyphs[slice(*np.searchsorted(along, (box.left, box.right)))]]
            fonts_under[id(line)].append(set(names))
            verdict = _verdict(word, line, text)
            for name in names:
                tallies[name][verdict] += 1
    for quad in (quad for warning in result.warnings for quad in warning.quads):
        for glyph in held.within(quad, Frame.at(0))[0]:
            tallies[glyph.font.name]["doubted"] += 1
    for glyph, (x, y) in zip(held.glyphs, held.middles.tolist(), strict=True):
        tallies[glyph.font.name]["all"] += 0 <= x <= result.width and 0 <= y <= result.height

    false = {name for name, tally in tallies.items() if _is_false(tally)}
    if any(not fonts - false for words in fonts_under.values() for fonts in words):
        # An invisible layer that matches nothing, on a page that shows words, belongs to some other page.
        painted = {item.glyphs[0].font.name for item in objects if item.is_painted}
        false |= {
            name
            for name, tally in tallies.items()
            if name not in painted and not tally["agreed"] + tally["doubted"]
        }

    def remainder(line: Line) -> Line:
        pairs = zip(words_of(line), fonts_under[id(line)], strict=True)
        words = tuple(word for word, fonts in pairs if not fonts or fonts & false)
        return replace(line, words=words, text=line.text if words else "")

    return Comparison(
        false, [replace(block, lines=tuple(map(remainder, block.lines))) for block in result.blocks]
    )


def _verdict(word: Word, line: Line, held: str) -> str:
    letters = _letters(word.text)
    if letters in held or (line.right_to_left and not Counter(letters) - Counter(held)):
        return "agreed" if len(letters) >= SHORTEST_TELLING_WORD or letters == held != "" else "short"
    # What was taken from the file itself differs only where it was corrected, as a ligature is.
    return (
        "corrected" if line.source == "pdf" else "contradicted" if word.confidence >= CONFIDENT else "doubted"
    )


def _is_false(tally: Counter[str]) -> bool:
    wrong = tally["contradicted"] + tally["corrected"]
    if wrong > MOST_CONTRADICTED * (wrong + tally["agreed"]) and wrong > tally["doubted"]:
        return True
    return (
        tally["corrected"] > 0 and wrong + tally["agreed"] + tally["short"] >= LEAST_REPLACED * tally["all"]
    )


def _middle(glyph: Glyph) -> tuple[float, float]:
    along, up, turn = glyph.advance / 2, (0.5 - DESCENT) * glyph.size, math.radians(glyph.degrees)
    return glyph.x + along * math.cos(turn) + up * math.sin(turn), glyph.y + along * math.sin(
        turn
    ) - up * math.cos(turn)


def _letters(text: str) -> str:
    """Only the letters and digits, without accents or case."""
    return "".join(
        it
        for it in unicodedata.normalize("NFKD", text).casefold().replace("ı", "i")
        if it.isalnum() and unicodedata.category(it) != "Lm"
    )
