"""Greedy CTC decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeocr_protocol import OcrError

Floats = NDArray[np.float64]

BLANK = 0
# The bits of 1.000001, since a vectorised softmax can overshoot by a rounding error.
_ONE = 0x3F800008


@dataclass(frozen=True)
class Transcript:
    """The characters of one crop, spaces included, with a value for each in every array."""

    characters: list[str]
    # The probability at the step that emitted it.
    scores: Floats
    # Its place in steps, from the crop's left edge.
    centres: Floats
    # The highest probability of a space between it and the next.
    space_after: Floats
    # The chance that it is wrong, or that a character next to it was left out.
    risks: Floats


def alphabet_of(dictionary: Sequence[str]) -> tuple[str, ...]:
    """What each class stands for: the blank, the dictionary and a space."""
    return ("", *dictionary, " ")


def likeliest(probabilities: NDArray[np.float32], classes: int) -> NDArray[np.intp]:
    """The best class at each step, the lowest of any that tie, once the output has been checked."""
    if probabilities.ndim != 2 or probabilities.shape[1] != classes or probabilities.dtype != np.float32:
        raise OcrError.of("postprocess_failed", "recognise", "the recogniser's output has the wrong shape")
    # As integers, probabilities keep their order, and NaN and negative numbers come out above 1:
    # so the one pass that finds the best class also finds any value that is not a probability.
    bits = probabilities.view(np.uint32)
    best: NDArray[np.intp] = bits.argmax(axis=1)
    if not len(best) or bits[np.arange(len(best)), best].max() > _ONE:
        raise OcrError.of("postprocess_failed", "recognise", "the recogniser's output is not a probability")
    return best


def collapse(
    probabilities: NDArray[np.float32], best: NDArray[np.intp], alphabet: Sequence[str]
) -> Transcript:
    """Drop blanks, and repeats that no blank separates."""
    steps = np.arange(len(best))
    chosen = np.minimum(probabilities[steps, best], 1, dtype=np.float64)
    changes = np.flatnonzero(np.concatenate(([True], best[1:] != best[:-1], [True])))
    emitted = best[changes[:-1]] != BLANK
    starts, ends = changes[:-1][emitted], changes[1:][emitted]
    if not len(starts):
        return Transcript([], *np.empty((4, 0)))
    classes = best[starts]
    # What a step gives to anything but a blank, a space or the characters on either side of it is doubt.
    owner = np.maximum(np.searchsorted(starts, steps, "right") - 1, 0)
    this, following = classes[owner], classes[np.minimum(owner + 1, len(classes) - 1)]
    spaces = probabilities[:, -1]
    expected = probabilities[steps, this] + probabilities[steps, following] * (following != this)
    stray = 1 - probabilities[:, BLANK] - spaces - expected
    peaks = np.maximum.reduceat(chosen * (best != BLANK), starts)
    risks = np.maximum(np.maximum.reduceat(stray, starts), (1 - peaks) * (classes != len(alphabet) - 1))
    characters = [alphabet[index] for index in classes.tolist()]
    return Transcript(
        characters, chosen[starts], (starts + ends) / 2, np.maximum.reduceat(spaces, starts), risks
    )
