"""Our own reader: small crops in, and by step the chances of each class and of each style."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.page import Raster

from .reader_letters import CJK, SCRIPTS, UPSIDE_DOWN
from .recognisers import Steps
from .session import Session
from .tensors import Run, four_bytes

# A class is left out of a crop's steps unless it reaches this probability in one of them.
_NEGLIGIBLE = 0.002


@dataclass(frozen=True)
class StyledSteps(Steps):
    # Steps x 3: the chances of bold, italic and monospaced. They mean nothing between words.
    styles: NDArray[np.float32]


class Reader:
    height = 24
    # Columns to a step. A Latin character should take 2 to 3.4 steps.
    step = 4
    takes_low_crops = False
    bytes_per_step = 30_000

    def __init__(self, run: Run, characters: str) -> None:
        self._run = run
        # What each class stands for. `reader_letters` explains those that are not plain characters.
        self.alphabet = ("", *characters, " ")
        self._is_unbroken = np.isin(self.alphabet, [*SCRIPTS.keys() - {CJK}, UPSIDE_DOWN])

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session.run, session.metadata["characters"])

    def __call__(
        self, crops: Sequence[Raster], width: int = 0, also: Sequence[int] = ()
    ) -> list[StyledSteps]:
        """Each crop is read at its own width, a multiple of `step`, since padding would change its reading."""
        return [self._read(crop, also) for crop in crops]

    def _read(self, crop: Raster, also: Sequence[int]) -> StyledSteps:
        probabilities, peaks, styles = self._run(four_bytes(crop))
        matters = peaks > _NEGLIGIBLE
        matters[[0, -1, *also]] = True
        classes = np.flatnonzero(matters)
        kept = probabilities[:, classes]
        if (unbroken := self._is_unbroken[classes]).any():
            # These classes fill every step under their text. With blanks between, they come once a character.
            kept[1::2, 0] += kept[1::2, unbroken].sum(axis=1)
            kept[1::2, unbroken] = 0
        return StyledSteps(classes, kept, styles)
