"""Steers decoding to the characters that the caller allows."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .ctc import BLANK

# Characters that print alike. The model is often sure of one of them from the context alone.
_ALIKE = ("0OoQ〇○°日口", "1lI|i!丨", "2Zz", "5Ss", "6G", "8B", "-–—−一_", ".·。", "'’‘", '"”“', "x×X")
# A runner-up with less than this is noise, not a second opinion.
_PLAUSIBLE = 0.02
_SPACE = -1


class _Step(NamedTuple):
    probabilities: NDArray[np.float32]
    best: int
    # The allowed column that can take the best one's place, or the blank.
    stand_in: int


class Allowlist:
    def __init__(self, allowed: str, alphabet: Sequence[str]) -> None:
        self._allowed = {*unicodedata.normalize("NFC", allowed), " "}
        self.classes = [index for index, text in enumerate(alphabet) if text in self._allowed]
        self.has_letters = len(self.classes) > 1

    def steer(self, probabilities: NDArray[np.float32], letters: Sequence[str]) -> None:
        """Move the probability of each forbidden winner to an allowed character, or drop it.

        `letters` names the columns. With digits allowed, `1O5` becomes `105`; but `Total` does not become `01`,
        nor `INV2041` become `12041`: a run of forbidden characters is replaced only if all of it can be.
        """
        columns = {letter: column for column, letter in enumerate(letters) if letter in self._allowed}
        winners = [(row, best) for row in probabilities if (best := int(row.argmax())) != BLANK]
        steps = [_Step(row, best, _stand_in(letters[best], row, columns)) for row, best in winners]
        all_can_be = all(step.stand_in != BLANK for step in steps if letters[step.best].isalnum())
        for _, characters in groupby(steps, lambda step: letters[step.best].isalnum()):
            word = list(characters)
            # Among other words that must go, one with nothing allowed in it is a word too, not a misreading.
            is_wanted = all_can_be or any(
                letters[step.best].swapcase() in columns or step.best == step.stand_in for step in word
            )
            for allowed, steps_of_run in groupby(word, lambda step: step.best == step.stand_in):
                run = list(steps_of_run)
                replaced = allowed or (is_wanted and all(step.stand_in != BLANK for step in run))
                # Numbers must not close up over the words that are dropped from between them.
                dropped = _SPACE if len({step.best for step in run}) > 1 else BLANK
                for step in run:
                    _move(step, step.stand_in if replaced else dropped, letters, columns)


def _stand_in(letter: str, probabilities: NDArray[np.float32], columns: dict[str, int]) -> int:
    for same in _forms_of(letter):
        if same in columns:
            return columns[same]
    candidates = [columns[other] for other in _look_alikes(letter) if other in columns]
    candidates = candidates or [column for column in columns.values() if probabilities[column] >= _PLAUSIBLE]
    return max(candidates, key=lambda column: probabilities[column], default=BLANK)


def _move(step: _Step, target: int, letters: Sequence[str], columns: dict[str, int]) -> None:
    """Give `target` the winner's probability, and that of every forbidden character that looks like it."""
    for column in np.flatnonzero(step.probabilities > _PLAUSIBLE / 2).tolist():
        letter = letters[column]
        if (
            letter
            and letter not in columns
            and (column == step.best or letters[target] in _look_alikes(letter))
        ):
            step.probabilities[target] += step.probabilities[column]
            step.probabilities[column] = 0


def _forms_of(letter: str) -> list[str]:
    """Itself, in the other case, and without its accent or its full width."""
    plain = unicodedata.normalize("NFKD", letter)[:1]
    return [letter, letter.swapcase(), plain, plain.swapcase()]


def _look_alikes(letter: str) -> list[str]:
    forms = _forms_of(letter)
    return [*forms, *"".join(group for group in _ALIKE if forms[2] in group)]
