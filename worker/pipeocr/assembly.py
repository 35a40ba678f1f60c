"""Turns readings into the protocol's lines and words, and says what was found but is not among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import msgspec
import numpy as np

from pipeocr_protocol import Block, Character, Line, PageWarning, Quad, Word

from .recognition import Reading
from .values.geometry import Corners, aspect_of, parts_of, to_quads, turned
from .values.script import as_typed

DEFAULT_MIN_CONFIDENCE = 0.5
_PLAUSIBLE = 0.5
# Around a word's ink, in heights of its line.
_PAD_X, _PAD_Y = 0.06, 0.08

_WARNINGS = {
    "unreadable_text": "found but not read; if it is clear print, its script may need another bundle",
    "partly_read": "read with marks left out: symbols, or letters that need another bundle",
    "low_confidence": "left out by min_confidence",
}


@dataclass(frozen=True)
class Sorted:
    accepted: list[Reading]
    rejected: list[Reading]
    # For each warning's code, the readings that it is about.
    warned: dict[str, list[Reading]]


def sort_out(readings: Sequence[Reading], min_confidence: float, *, restricted: bool, wary: bool) -> Sorted:
    """`restricted` says that an allowlist was in force, so that unread ink is what the caller asked for.

    If `wary`, a line must also be plausible.
    """
    outcome = Sorted([], [], {code: [] for code in _WARNINGS})
    for reading in readings:
        gaps = not restricted and (
            reading.longest_unread >= 2 or reading.unread >= max(2, reading.count / 10)
        )
        # Of a script that it lacks, the model keeps only the commas.
        empty = not reading.count or (gaps and not any(map(str.isalnum, reading.characters)))
        legible = not empty and not (wary and _plausibility(reading) < min(min_confidence, _PLAUSIBLE))
        if legible and reading.confidence >= min_confidence:
            outcome.accepted.append(reading)
            code = "partly_read" if gaps else None
        else:
            outcome.rejected.append(reading)
            if legible and reading.confidence >= DEFAULT_MIN_CONFIDENCE:
                code = "low_confidence"
            else:
                code = "unreadable_text" if _is_clear_text(reading) and not (restricted and empty) else None
        if code:
            outcome.warned[code].append(reading)
    return outcome


def warnings_of(outcome: Sorted, size: tuple[int, int]) -> tuple[PageWarning, ...]:
    return tuple(
        PageWarning(
            code,
            f"{len(readings)} {'line was' if len(readings) == 1 else 'lines were'} {_WARNINGS[code]}",
            tuple(_quads([_on_page(reading, reading.corners[None]) for reading in readings], size)),
            len(readings),
        )
        for code, readings in outcome.warned.items()
        if readings
    )


def lines_of(
    readings: Sequence[Reading], size: tuple[int, int], *, characters: bool, right_to_left: bool
) -> list[Line]:
    if right_to_left:
        readings = [_as_typed(reading) for reading in readings]
    spans = [_word_spans(reading) for reading in readings]
    shapes = [_shapes(reading, words, characters) for reading, words in zip(readings, spans, strict=True)]
    quads = iter(_quads(shapes, size))
    lines = []
    for reading, words in zip(readings, spans, strict=True):
        scores = reading.scores.tolist()
        quad, *word_quads = islice(quads, 1 + len(words))
        letters = [
            Character(text, round(score, 4), next(quads))
            for text, score in (zip(reading.characters, scores, strict=True) if characters else ())
        ]
        made = tuple(
            Word(
                "".join(reading.characters[a:b]),
                round(sum(scores[a:b]) / (b - a), 4),
                where,
                tuple(letters[a:b]) or None,
            )
            for (a, b), where in zip(words, word_quads, strict=True)
        )
        lines.append(Line(reading.text, round(reading.confidence, 4), quad, made, reading.vertical))
    return lines


def without_measured_words(block: Block, *, whole_line: bool) -> Block:
    """The block with no words, or with each line as its own one word."""

    def word(line: Line) -> Word:
        letters = tuple(letter for word in line.words for letter in word.characters or ())
        return Word(line.text, line.confidence, line.quad, letters or None)

    lines = (msgspec.structs.replace(line, words=(word(line),) if whole_line else ()) for line in block.lines)
    return Block(block.quad, tuple(lines))


def _plausibility(reading: Reading) -> float:
    """A texture or a logo can get past either model alone, but seldom convinces both."""
    right = 1 - reading.expected_errors / reading.count
    if reading.count == 1 and reading.text.isalpha() and not reading.text.isascii():
        right /= 1 + reading.unread  # any dense pattern is close to some Chinese character
    if reading.region.view.is_on_paper:
        # In a document, a reading that is all but certain needs nothing more.
        return max(reading.region.score, 0.52, reading.text in ("-", "–", "—")) * right
    # A photograph is full of shapes that pass for a letter or two.
    return reading.region.score * right - 0.15 / reading.count


def _is_clear_text(reading: Reading) -> bool:
    """Some of it could be made out, or else the detector was sure and it is more than a speck."""
    region = reading.region
    return reading.count >= 4 or (
        region.score >= 0.7 and (region.length >= 1.4 * region.thickness or reading.unread >= 2)
    )


def _as_typed(reading: Reading) -> Reading:
    order, _ = as_typed(reading.characters)
    indexes = [index for index, _ in order]
    characters = [character for _, character in order]
    moved = {name: getattr(reading, name)[indexes] for name in ("scores", "risks", "bounds")}
    return replace(reading, characters=characters, **moved)


def _word_spans(reading: Reading) -> list[tuple[int, int]]:
    spans, start = [], 0
    for space, run in groupby(reading.characters, str.isspace):
        end = start + len(list(run))
        if not space:
            spans.append((start, end))
        start = end
    return spans


def _shapes(reading: Reading, words: list[tuple[int, int]], characters: bool) -> Corners:
    """The corners of the line, then of each word, then, if wanted, of each character."""
    corners = reading.corners
    pad_x = _PAD_X / aspect_of(corners)
    each = reading.bounds.tolist()
    bounds = [(0.0, 0.0, 1.0, 1.0)]
    for start, end in words:
        lefts, tops, rights, bottoms = zip(*each[start:end], strict=True)
        bounds.append((min(lefts) - pad_x, min(tops) - _PAD_Y, max(rights) + pad_x, max(bottoms) + _PAD_Y))
    return _on_page(reading, parts_of(corners, np.array(bounds + each * characters).clip(0, 1)))


def _on_page(reading: Reading, shapes: Corners) -> Corners:
    return reading.region.view.to_page(turned(shapes, 1) if reading.vertical else shapes)


def _quads(shapes: list[Corners], size: tuple[int, int]) -> list[Quad]:
    return to_quads(np.concatenate(shapes), *size) if shapes else []
