"""Readings as the protocol's lines and words, in the page's coordinates."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

import msgspec
import numpy as np

from pipeocr.values.geometry import Corners, Floats, to_quads, turned
from pipeocr.values.profile import RecognitionProfile
from pipeocr.values.reading import Reading
from pipeocr.values.script import as_typed
from pipeocr_protocol import Block, Character, Line, Quad, Word

# Around a word's ink, in heights of its line.
_PAD = 0.07
_WHOLE = (0.0, 0.0, 1.0, 1.0)
_DECIMALS = 4


def lines_of(
    readings: Sequence[Reading], size: tuple[int, int], *, characters: bool, profile: RecognitionProfile
) -> list[Line]:
    typed = [_as_typed(reading) if profile.right_to_left else (reading, False) for reading in readings]
    spans = [_word_spans(reading) for reading, _ in typed]
    shapes = [_shapes(reading, words, characters) for (reading, _), words in zip(typed, spans, strict=True)]
    quads = iter(_quads(shapes, size))
    lines = []
    for (reading, leftward), words in zip(typed, spans, strict=True):
        scores, chances = reading.scores.tolist(), (1 - reading.risks).clip(0, 1).tolist()
        quad, *word_quads = islice(quads, 1 + len(words))
        letters = [
            Character(text, round(score, _DECIMALS), next(quads))
            for text, score in (zip(reading.characters, scores, strict=True) if characters else ())
        ]
        made = tuple(
            Word(
                "".join(reading.characters[a:b]),
                round(math.prod(chances[a:b]) if profile.adaptive else sum(scores[a:b]) / (b - a), _DECIMALS),
                where,
                tuple(letters[a:b]) or None,
                *styles,
            )
            for (a, b), where, styles in zip(words, word_quads, _styles(reading, words), strict=True)
        )
        confidence = round(reading.confidence, _DECIMALS)
        lines.append(Line(reading.text, confidence, quad, made, reading.vertical, right_to_left=leftward))
    return lines


def quads_of(readings: Sequence[Reading], size: tuple[int, int]) -> list[Quad]:
    return _quads([_on_page(reading, np.array([_WHOLE])) for reading in readings], size)


def without_measured_words(block: Block, *, whole_line: bool) -> Block:
    """The block with no words, or with each line as its own one word."""

    def word(line: Line) -> Word:
        letters = tuple(letter for word in line.words for letter in word.characters or ())
        return Word(line.text, line.confidence, line.quad, letters or None)

    lines = (msgspec.structs.replace(line, words=(word(line),) if whole_line else ()) for line in block.lines)
    return msgspec.structs.replace(block, lines=tuple(lines))


def _as_typed(reading: Reading) -> tuple[Reading, bool]:
    order, right_to_left = as_typed(reading.characters)
    moved = reading.at([index for index, _ in order])
    return replace(moved, characters=[character for _, character in order]), right_to_left


def _word_spans(reading: Reading) -> list[tuple[int, int]]:
    spans, start = [], 0
    for space, run in groupby(reading.characters, str.isspace):
        end = start + len(list(run))
        if not space:
            spans.append((start, end))
        start = end
    return spans


def _styles(reading: Reading, words: list[tuple[int, int]]) -> list[list[bool]]:
    """Whether each word is bold, italic and monospaced."""
    sums = np.concatenate((np.zeros((1, 3)), np.cumsum(reading.styles - 1 / 2, axis=0)))
    starts, ends = np.reshape(words, (-1, 2)).astype(np.intp).T
    return list((sums[ends] > sums[starts]).tolist())


def _shapes(reading: Reading, words: list[tuple[int, int]], characters: bool) -> Corners:
    """The corners of the line, then of each word, then, if wanted, of each character."""
    beside = _PAD / reading.outline.aspect
    each = reading.bounds.tolist()
    bounds = [_WHOLE]
    for start, end in words:
        lefts, tops, rights, bottoms = zip(*each[start:end], strict=True)
        bounds.append((min(lefts) - beside, min(tops) - _PAD, max(rights) + beside, max(bottoms) + _PAD))
    return _on_page(reading, np.array(bounds + each * characters).clip(0, 1))


def _on_page(reading: Reading, bounds: Floats) -> Corners:
    shapes = reading.outline.around(bounds)
    return reading.candidate.view.to_page(turned(shapes, 1) if reading.vertical else shapes)


def _quads(shapes: list[Corners], size: tuple[int, int]) -> list[Quad]:
    return to_quads(np.concatenate(shapes), *size) if shapes else []
