"""Greedy CTC decoding, of many crops at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats

BLANK = 0
_JUST_OVER_HALF = 0.51

Indexes = NDArray[np.intp]


class Output(NamedTuple):
    """What a model made of some or all of a line."""

    # Steps x `letters`, of which the blank is the first and the space is the last; and steps x 3.
    probabilities: NDArray[np.float32]
    letters: Sequence[str]
    styles: NDArray[np.float32]
    line: int
    # Where its first step starts, and how wide a step is, as fractions of the line.
    start: float
    pitch: float


@dataclass(slots=True)
class Transcript:
    """The characters of some lines, one line after another, with a value for each in every array."""

    characters: list[str]
    lines: Indexes
    # The probability at the step that emitted it.
    scores: Floats
    # Its place, as a fraction of its line.
    centres: Floats
    # The highest probability of a space between it and the next.
    space_after: Floats
    # The chance that it is wrong, or that a character next to it was left out.
    risks: Floats
    # The chances that it is bold, italic and monospaced: 0 from a model that cannot tell.
    styles: Floats

    def __getitem__(self, at: slice | Indexes) -> "Transcript":
        every = self.characters
        characters = every[at] if isinstance(at, slice) else [every[index] for index in at.tolist()]
        return Transcript(characters, *[values[at] for values in self.arrays])

    @property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self.lines, self.scores, self.centres, self.space_after, self.risks, self.styles

    @property
    def text(self) -> str:
        """With one code point for each character."""
        text = "".join(self.characters)
        return text if len(text) == len(self.characters) else "".join(it[0] for it in self.characters)

    @property
    def line_edges(self) -> NDArray[np.bool_]:
        """Before each character and after the last: whether a line starts or ends there."""
        return np.not_equal(np.concatenate((self.lines, [-2])), np.concatenate(([-1], self.lines)))

    def without_spaces(self) -> "Transcript":
        """A space that was emitted is left as a chance of more than a half after the character before it."""
        is_printed = np.array([not character.isspace() for character in self.characters] + [False])
        edges = (is_printed | self.line_edges).nonzero()[0]
        starts, kept = edges[:-1], is_printed[edges[:-1]]
        glyphs, chances = self[starts[kept]], np.maximum.reduceat(self.space_after, starts)
        emitted = edges[1:] - starts > 1
        chances = np.where(emitted, np.maximum(chances, _JUST_OVER_HALF), np.minimum(chances, 1 / 2))
        glyphs.scores = np.maximum(glyphs.scores, 1 - glyphs.risks)  # its first step may be its weakest
        glyphs.space_after, glyphs.risks = chances[kept], np.add.reduceat(self.risks, starts)[kept]
        return glyphs


def shares(lines: Indexes, count: int) -> list[slice]:
    """For each of `count` lines, where its values are."""
    return [slice(*ends) for ends in pairwise(lines.searchsorted(np.arange(count + 1)).tolist())]


def along(lines: Indexes, fractions: Floats) -> Floats:
    """Places in many lines, on one scale that keeps the lines apart."""
    return np.asarray(2 * lines + np.minimum(fractions, 1))


def joined(parts: Sequence[Transcript]) -> Transcript:
    arrays = map(np.concatenate, zip(*[part.arrays for part in parts], strict=True))
    return Transcript([it for part in parts for it in part.characters], *arrays)


def alphabet_of(dictionary: Sequence[str]) -> tuple[str, ...]:
    """What each class stands for: the blank, the dictionary and a space."""
    return ("", *dictionary, " ")


def collapse(outputs: Sequence[Output]) -> Transcript:
    """Take each step's best column, the first of any that tie. Drop blanks and unbroken repeats."""
    tables, letters, styles, *places = zip(*outputs, strict=True)
    lines, origins, pitches = map(np.array, places)
    lengths, widths = np.array([table.shape for table in tables]).T
    flat, best = np.concatenate(tables, axis=None), np.concatenate([table.argmax(1) for table in tables])
    # For each step: its output, and where its row ends and starts in `flat`.
    source = np.arange(len(outputs)).repeat(lengths)
    row_ends = widths[source].cumsum()
    rows = row_ends - widths[source]
    is_change = (best[1:] != best[:-1]) | (source[1:] != source[:-1])
    changes = np.concatenate(([True], is_change, [True])).nonzero()[0]
    emitted = best[changes[:-1]] != BLANK
    starts, ends = changes[:-1][emitted], changes[1:][emitted]
    classes, of = best[starts], source[starts]
    # What a step gives to anything but a blank, a space or the characters on either side of it is doubt.
    following = np.bincount(starts, minlength=len(best)).cumsum()
    near, near_of = np.append(classes, BLANK), np.append(of, -1)
    is_owned = near_of[following - 1] == source
    this, after = near[following - 1] * is_owned, near[following]
    is_other = (near_of[following] == source) & (after != this)
    spaces, chosen = flat[row_ends - 1] * is_owned, np.minimum(flat[rows + best], 1, dtype=np.float64)
    others = flat[rows + after * is_other] * is_other
    stray = (1 - flat[rows] - spaces - flat[rows + this] - others) * is_owned
    peaks = np.maximum.reduceat(chosen * (best != BLANK), starts)
    every = list(chain.from_iterable(letters))
    return Transcript(
        [every[index] for index in (classes + (widths.cumsum() - widths)[of]).tolist()],
        lines[of],
        chosen[starts],
        origins[of] + pitches[of] * ((starts + ends) / 2 - (lengths.cumsum() - lengths)[of]),
        np.maximum.reduceat(spaces, starts).astype(np.float64),
        np.maximum(np.maximum.reduceat(stray, starts), (1 - peaks) * (classes != widths[of] - 1)),
        np.concatenate(styles)[starts].astype(np.float64),
    )
