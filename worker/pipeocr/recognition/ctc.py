"""Greedy CTC decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BLANK = 0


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


def collapse(probabilities: NDArray[np.float32], letters: Sequence[str]) -> Transcript:
    """Take each step's best column, the first of any that tie. Drop blanks, and repeats that no blank parts."""
    best = probabilities.argmax(axis=1)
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
    risks = np.maximum(np.maximum.reduceat(stray, starts), (1 - peaks) * (classes != len(letters) - 1))
    characters = [letters[index] for index in classes.tolist()]
    return Transcript(
        characters, chosen[starts], (starts + ends) / 2, np.maximum.reduceat(spaces, starts), risks
    )
