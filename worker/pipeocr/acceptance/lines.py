"""Readings as the protocol's lines and words, in the page's coordinates."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Corners, Floats, parts_of, to_quads, turned
from pipeocr.values.profile import RecognitionProfile
from pipeocr.values.reading import Reading
from pipeocr.values.script import as_typed
from pipeocr_protocol import Block, Character, Line, Quad, Word

from .confidence import confidences_of

# Around a word's ink, in heights of its line.
_PAD = 0.07
_WHOLE = (0.0, 0.0, 1.0, 1.0)
_DECIMALS = 4


def lines_of(
    readings: Sequence[Reading], size: tuple[int, int], *, characters: bool, profile: RecognitionProfile
) -> list[Line]:
    if not readings:
        return []
    typed = [_as_typed(reading) if profile.right_to_left else (reading, False) for reading in readings]
    readings = [reading for reading, _ in typed]
    # The words of all the lines are measured together, from their characters without the spaces.
    every = list(chain.from_iterable(reading.characters for reading in readings))
    at = np.flatnonzero([not character.isspace() for character in every])
    owners = np.arange(len(readings)).repeat([len(reading.characters) for reading in readings])[at]
    scores, risks, bounds, styles = (
        np.concatenate(arrays)[at]
        for arrays in zip(*[(it.scores, it.risks, it.bounds, it.styles) for it in readings], strict=True)
    )
    starts = np.flatnonzero(np.diff(at + owners, prepend=-2) > 1)
    ends, lines = np.append(starts, len(at))[1:], owners[starts]
    pads = _PAD / np.array([(reading.outline.aspect, 1) for reading in readings])[lines]
    boxes = (
        np.minimum.reduceat(bounds[:, :2], starts) - pads,
        np.maximum.reduceat(bounds[:, 2:], starts) + pads,
    )
    printed, spans = [every[index] for index in at.tolist()], list(map(slice, starts.tolist(), ends.tolist()))
    texts = ["".join(printed[span]) for span in spans]
    if profile.adaptive:
        confidences = confidences_of(
            texts, 1 - np.multiply.reduceat((1 - risks).clip(0, 1), starts), readings, lines
        )
    else:
        confidences = np.add.reduceat(scores, starts) / (ends - starts)
    letters = []
    if characters:
        quads = to_quads(_on_page(readings, owners, bounds), *size)
        letters = list(map(Character, printed, scores.round(_DECIMALS).tolist(), quads))
    words = list(
        map(
            Word,
            texts,
            confidences.round(_DECIMALS).tolist(),
            to_quads(_on_page(readings, lines, np.hstack(boxes)), *size),
            [tuple(letters[span]) or None for span in spans],
            *(np.add.reduceat(styles - 1 / 2, starts) > 0).T.tolist(),
        )
    )
    shares = pairwise(lines.searchsorted(np.arange(len(readings) + 1)).tolist())
    return [
        Line(
            it.text,
            round(it.confidence, _DECIMALS),
            quad,
            tuple(words[a:b]),
            it.vertical,
            right_to_left=leftward,
        )
        for (it, leftward), quad, (a, b) in zip(typed, quads_of(readings, size), shares, strict=True)
    ]


def quads_of(readings: Sequence[Reading], size: tuple[int, int]) -> list[Quad]:
    wholes = np.tile(_WHOLE, (len(readings), 1))
    return to_quads(_on_page(readings, np.arange(len(readings)), wholes), *size) if readings else []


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


def _on_page(readings: Sequence[Reading], owners: NDArray[np.intp], bounds: Floats) -> Corners:
    """The corners of each of `bounds`, which is in the reading that `owners` gives for it."""
    bounds = bounds.clip(0, 1)
    shapes = parts_of(
        np.array([it.candidate.view.to_page(it.outline.corners) for it in readings])[owners], bounds
    )
    for index, reading in enumerate(readings):
        if reading.vertical or reading.outline.bend is not None:
            own = slice(*owners.searchsorted((index, index + 1)))
            around = reading.candidate.view.to_page(reading.outline.around(bounds[own]))
            shapes[own] = turned(around, int(reading.vertical))
    return shapes
