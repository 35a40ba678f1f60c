"""Our own reader: small crops in, and by step the chances of each class and of each style."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.page import Raster
from pipeocr.values.resample import grey

from .reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from .recognisers import Steps
from .session import Session
from .tensors import Run

# A class is left out of a crop's steps unless it reaches this probability in one of them.
_NEGLIGIBLE = 0.002


class StyledSteps(Steps, frozen=True):
    # Steps x 3: the chances of bold, italic and monospaced. They mean nothing between words.
    styles: NDArray[np.float32]


class Reader:
    height = 24
    # Columns to a step. A Latin character should take 2 to 3.4 steps, and a Chinese one 3.5 to 6.
    step = 4
    takes_low_crops = False
    bytes_per_step = 12_000

    def __init__(self, run: Run, characters: str, rare: str) -> None:
        """`rare` is the long list: Chinese and Japanese characters and signs, which share a class in the model."""
        self._run = run
        # What each class stands for. `reader_letters` explains those that are not plain characters.
        self.alphabet = ("", *characters, *rare, " ")
        self._common = np.append(np.arange(len(characters) + 1), len(self.alphabet) - 1)
        self._shared = self.alphabet.index(CJK)
        self._rare = np.append(self._shared, np.arange(len(rare)) + len(characters) + 1)
        self._is_unbroken = np.zeros(len(self.alphabet), bool)
        self._is_unbroken[[self.alphabet.index(it) for it in (*SCRIPTS.keys() - {CJK}, UPSIDE_DOWN)]] = True

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session.run, session.metadata["characters"], session.metadata["rare"])

    def __call__(
        self, crops: Sequence[Raster], width: int = 0, also: Sequence[int] = ()
    ) -> list[StyledSteps]:
        """Each crop is read at its own width, an even number of steps, since padding would change its reading."""
        return [self._read(crop, also) for crop in crops]

    def _read(self, crop: Raster, also: Sequence[int]) -> StyledSteps:
        chances, peaks, styles, at, shares, listed = self._run(grey(crop)[None, :, :, None])
        matters = peaks > _NEGLIGIBLE
        matters[0] = matters[-1] = True
        classes, kept = self._common[matters], chances[:, matters]
        if len(at) or len(also):
            wanted = np.zeros(len(self.alphabet), bool)
            wanted[classes] = wanted[self._rare[listed]] = wanted[list(also)] = True
            classes, matters = wanted.nonzero()[0], wanted[self._common]
            kept = np.zeros((len(chances), len(classes)), np.float32)
            kept[:, classes.searchsorted(self._common[matters])] = chances[:, matters]
        if len(at):
            shared = chances[at, self._shared]
            deciding = _deciding_steps(at, shared > 1 / 2)
            parts = shared[:, None] * shares[deciding]
            kept[at, classes.searchsorted(self._shared)] -= parts.sum(axis=1)
            kept[at[:, None], classes.searchsorted(self._rare[listed[deciding]])] += parts
        if (unbroken := self._is_unbroken[classes]).any():
            # These classes fill every step under their text. With blanks between, they come once a character.
            kept[1::2, 0] += kept[1::2, unbroken].sum(axis=1)
            kept[1::2, unbroken] = 0
        return StyledSteps(classes, kept, styles)


def _deciding_steps(steps: NDArray[np.int64], wins: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A character can spread over neighbouring steps. For each of these, the first that the character wins."""
    is_next = steps[1:] - steps[:-1] == 1
    follows = np.append(False, is_next & wins[:-1])
    leads = np.append(is_next & wins[1:] & ~wins[:-1], False) & ~follows
    return np.asarray(np.maximum.accumulate(np.where(follows, 0, np.arange(len(steps)))) + leads)
