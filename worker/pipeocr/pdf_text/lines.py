"""Set lines as the protocol's lines, words and characters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from pipeocr.values.geometry import to_quads, turned
from pipeocr.values.page import Font, Glyph
from pipeocr.values.script import as_typed, has_right_to_left
from pipeocr_protocol import Character, Line, Word

from .setting import Letters, Placed, SetLine, extent_of

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# A superscript is smaller than this, and raised by more than that, in ems of its line.
_SMALL, _RAISED = 0.9, 0.2
_STRETCH = "\u0640"  # justified Arabic lengthens its words with these
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")


def lines_of(lines: Sequence[SetLine], size: tuple[int, int], *, characters: bool) -> list[Line]:
    if not lines:
        return []
    typed = [_typed(line) for line in lines]
    shapes = [_shapes(line, words, characters) for line, (words, _) in zip(lines, typed, strict=True)]
    quads = iter(to_quads(np.concatenate(shapes), *size))
    made = []
    for line, (words, right_to_left) in zip(lines, typed, strict=True):
        quad, *word_quads = islice(quads, 1 + len(words))
        spelt = []
        for word, where in zip(words, word_quads, strict=True):
            text, font = "".join(letter.glyph.text for letter in word), _main_font(word)
            letters = tuple(Character(it, 1.0, next(quads)) for it in text) if characters else None
            spelt.append(
                Word(
                    text, 1.0, where, letters, bold=font.bold, italic=font.italic, monospaced=font.monospaced
                )
            )
        text = " ".join(word.text for word in spelt)
        made.append(
            Line(text, 1.0, quad, tuple(spelt), line.vertical, right_to_left=right_to_left, source="pdf")
        )
    return made


def with_measured_fonts(glyphs: list[Glyph]) -> list[Glyph]:
    """A font is monospaced, whatever its name, if its narrow letters take as much room as the others."""
    widths: dict[Font, dict[str, float]] = defaultdict(dict)
    for glyph in glyphs:
        if glyph.text.isascii() and glyph.text.isalpha():
            widths[glyph.font][glyph.text] = glyph.advance / glyph.size
    even = {
        font: font._replace(monospaced=True)
        for font, found in widths.items()
        if found.keys() & set("iljtr")
        and found.keys() & set("aenosmu")
        and max(found.values()) < 1.1 * min(found.values())
    }
    return [it._replace(font=even[it.font]) if it.font in even else it for it in glyphs] if even else glyphs


def _typed(line: SetLine) -> tuple[list[Letters], bool]:
    """The words and their letters in the order in which they are typed, and whether that is from the right."""
    largest = max((letter for word in line.words for letter in word), key=lambda letter: letter.glyph.size)
    words = [[it for it in word if it.glyph.text != _STRETCH] or word for word in line.words]
    words = [list(_with_superscripts(word, largest)) for word in words]
    shown = [letter for word in words for letter in (None, *word)][1:]
    texts = [letter.glyph.text if letter else " " for letter in shown]
    if not has_right_to_left("".join(texts)):
        return words, False
    order, right_to_left = as_typed(texts)
    brackets = [text for _, text in order if text in "()[]{}«»"]
    # Some files give a bracket's shape, and others its meaning. One that closes does not come first.
    mirror = _MIRRORED if len(brackets) > 1 and brackets[0] in ")]}»" else {}
    letters = [(it := shown[at]) and it.respelt(text.translate(mirror)) for at, text in order]
    return [[it for it in word if it] for is_word, word in groupby(letters, bool) if is_word], right_to_left


def _with_superscripts(word: Letters, largest: Placed) -> Iterator[Placed]:
    """Raised numbers, such as notes and powers, or `century.2` would read as part of the word."""
    size = largest.glyph.size

    def is_raised(letter: Placed) -> bool:
        return letter.glyph.size < _SMALL * size and largest.base - letter.base > _RAISED * size

    for raised, group in groupby(word, is_raised):
        run = list(group)
        is_number = raised and all(letter.glyph.text in "0123456789,–-−" for letter in run)
        yield from (it.respelt(it.glyph.text.translate(_SUPERSCRIPTS)) for it in run) if is_number else run


def _main_font(word: Letters) -> Font:
    """That of its middle letter, and not of the punctuation around it."""
    letters = [letter for letter in word if letter.glyph.text[0].isalnum()] or word
    return letters[len(letters) // 2].glyph.font


def _shapes(line: SetLine, words: list[Letters], characters: bool) -> np.ndarray:
    """The corners of the line, then of each word, then, if wanted, of each character."""
    extents = [extent_of([letter for word in words for letter in word]), *map(extent_of, words)]
    for letter in (letter for word in words for letter in word) if characters else ():
        (left, top, right, bottom), count = letter.extent, len(letter.glyph.text)
        step = (right - left) / count
        parts = [(left + at * step, top, left + (at + 1) * step, bottom) for at in range(count)]
        extents += parts[::-1] if has_right_to_left(letter.glyph.text) else parts
    # Outwards by half a pixel, so that rounding leaves no ink outside.
    corners = line.corners((np.array(extents) + np.array([-0.5, -0.5, 0.5, 0.5])).tolist())
    return turned(corners, 1) if line.vertical else corners
