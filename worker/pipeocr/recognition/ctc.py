"""Greedy CTC decoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats

BLANK = 0
_JUST_OVER_HALF = 0.51


@dataclass(frozen=True)
class Transcript:
    """The characters of one crop, spaces included, with a value for each in every array."""

    characters: list[str]
    # The probability at the step that emitted it.
    scores: Floats
    # Its place: in steps from `collapse`, and as a fraction of the crop's width from a `Transcriber`.
    centres: Floats
    # The highest probability of a space between it and the next.
    space_after: Floats
    # The chance that it is wrong, or that a character next to it was left out.
    risks: Floats
    # The chances that it is bold, italic and monospaced: 0 from a model that cannot tell.
    styles: Floats

    def __getitem__(self, span: slice) -> "Transcript":
        return Transcript(self.characters[span], *(values[span] for values in self.arrays))

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        return self.scores, self.centres, self.space_after, self.risks, self.styles

    def moved(self, start: float, scale: float) -> "Transcript":
        return replace(self, centres=start + scale * self.centres)

    def without_spaces(self) -> "Transcript":
        """A space that was emitted is left as a chance of more than a half after the character before it."""
        printed = np.flatnonzero([not character.isspace() for character in self.characters])
        if not len(printed):
            return self[:0]
        chances = np.maximum.reduceat(self.space_after, printed)
        emitted = np.concatenate((printed[1:], [len(self.characters)])) - printed > 1
        return Transcript(
            [self.characters[index] for index in printed.tolist()],
            np.maximum(self.scores, 1 - self.risks)[
                printed
            ],  # the first of a character's steps may be its weakest
            self.centres[printed],
            np.where(emitted, np.maximum(chances, _JUST_OVER_HALF), np.minimum(chances, 1 / 2)),
            np.add.reduceat(self.risks, printed),
            self.styles[printed],
        )


def joined(parts: Sequence[Transcript]) -> Transcript:
    arrays = map(np.concatenate, zip(*(part.arrays for part in parts), strict=True))
    return Transcript([it for part in parts for it in part.characters], *arrays)


def alphabet_of(dictionary: Sequence[str]) -> tuple[str, ...]:
    """What each class stands for: the blank, the dictionary and a space."""
    return ("", *dictionary, " ")


def collapse(
    probabilities: NDArray[np.float32], letters: Sequence[str], styles: NDArray[np.float32] | None = None
) -> Transcript:
    """Take each step's best column, the first of any that tie. Drop blanks and unbroken repeats."""
    best = probabilities.argmax(axis=1)
    steps = np.arange(len(best))
    chosen = np.minimum(probabilities[steps, best], 1, dtype=np.float64)
    changes = np.flatnonzero(np.concatenate(([True], best[1:] != best[:-1], [True])))
    emitted = best[changes[:-1]] != BLANK
    starts, ends = changes[:-1][emitted], changes[1:][emitted]
    if not len(starts):
        none = np.empty(0)
        return Transcript([], none, none, none, none, np.empty((0, 3)))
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
    space_after = np.maximum.reduceat(spaces, starts)
    shown = np.zeros((len(starts), 3)) if styles is None else styles[starts].astype(np.float64)
    return Transcript(characters, chosen[starts], (starts + ends) / 2, space_after, risks, shown)
