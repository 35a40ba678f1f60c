"""Greedy CTC decoding."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats

BLANK = 0
_JUST_OVER_HALF = 0.51
# A runner-up with this probability came close.
_CLOSE = 0.1
# Doubt between the forms of one mark is not worth a second reading.
_FORMS = ("'‘’", '"“”', "-–—")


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
    # The runner-up, where it came close, and its probability. Few characters have one, so these go by index.
    rivals: dict[int, tuple[str, float]] = field(default_factory=dict, kw_only=True)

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
            self.scores[printed],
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
    rivals = {}
    for index in np.flatnonzero(peaks < 1 - _CLOSE).tolist():
        odds = probabilities[starts[index] : ends[index]].max(axis=0)
        odds[[BLANK, classes[index]]] = 0
        if odds.max() > _CLOSE:
            rivals[index] = letters[odds.argmax()], float(odds.max())
    space_after = np.maximum.reduceat(spaces, starts)
    shown = np.zeros((len(starts), 3)) if styles is None else styles[starts].astype(np.float64)
    return Transcript(
        characters, chosen[starts], (starts + ends) / 2, space_after, risks, shown, rivals=rivals
    )


def prefer_word_kind(transcript: Transcript) -> Transcript:
    """Prefer a close runner-up that is of a kind with the rest of its word: `1980` to `198O`, `will` to `wil1`."""
    if not transcript.rivals:
        return transcript
    characters, scores, risks = list(transcript.characters), transcript.scores.copy(), transcript.risks.copy()
    for index, (rival, odds) in transcript.rivals.items():
        if any(rival in forms and characters[index] in forms for forms in _FORMS):
            risks[index] = max(0, risks[index] - odds)
        before, after = (
            list(takewhile(bool, map(_kind, side)))
            for side in (characters[max(0, index - 2) : index][::-1], characters[index + 1 : index + 3])
        )
        near = before[:1] + after[:1] if before and after else before + after
        if len(near) < 2 or near[0] != near[1]:
            continue
        fitting = {"Ll", "Lu"} if near[0] == "Ll" and not before else {near[0]}
        if _kind(rival) in fitting and _kind(characters[index]) not in {"", *fitting}:
            characters[index], scores[index] = rival, odds
    return replace(transcript, characters=characters, scores=scores, risks=risks)


def _kind(character: str) -> str:
    """Digit, capital or small letter. Anything else ends a word."""
    category = unicodedata.category(character[0])
    return category if category in ("Nd", "Lu", "Ll") else ""
