"""Steers decoding to the characters that the caller allows."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from pipeocr_protocol import OcrError

from .ctc import BLANK

# Characters that print alike. The model is often sure of one of them from the context alone.
_ALIKE = (
    "0OoQD〇○°日口",
    "1lI|i!丨",
    "2Zz",
    "5Ss",
    "6Gb",
    "8B",
    "9gq",
    "-–—−一_",
    ".·。",
    "'’‘",
    '"”“',
    "x×X",
)
# A runner-up with less than this is noise, not a second opinion.
_PLAUSIBLE = 0.02


class Allowlist:
    def __init__(self, allowed: str, alphabet: Sequence[str]) -> None:
        self._allowed = {*unicodedata.normalize("NFC", allowed), " "}
        self.classes = [index for index, text in enumerate(alphabet) if text in self._allowed]
        if len(self.classes) < 2:
            message = "the allowlist has no character, but the space, that this bundle can write"
            raise OcrError.of("invalid_request", "request", message)

    def steer(self, probabilities: NDArray[np.float32], letters: Sequence[str]) -> None:
        """Move the probability of each forbidden winner to an allowed character, or to the blank.

        `letters` names the columns. A forbidden character becomes one that looks like it, unless most of its
        word is forbidden too: with digits allowed, `1O5` becomes `105`, but `Total` does not become `01`.
        """
        columns = {letter: column for column, letter in enumerate(letters) if letter in self._allowed}
        printed = [(row, best) for row in probabilities if (best := int(row.argmax())) != BLANK]
        for _, run in groupby(printed, lambda step: letters[step[1]].isalnum()):
            word = [(row, best, _stand_in(letters[best], row, columns)) for row, best in run]
            native = sum(letters[best] in columns for _, best, _ in word)
            fits = all(stand_in != BLANK for *_, stand_in in word) or 2 * native >= len(word)
            for row, best, stand_in in word:
                target = stand_in if fits or letters[best] in columns else BLANK
                for column in np.flatnonzero(row > _PLAUSIBLE / 2).tolist():
                    alike = column == best or letters[target] in _look_alikes(letters[column])
                    if alike and column != BLANK and letters[column] not in columns:
                        row[target] += row[column]
                        row[column] = 0


def _stand_in(letter: str, probabilities: NDArray[np.float32], columns: dict[str, int]) -> int:
    if letter in columns:
        return columns[letter]
    candidates = [columns[other] for other in _look_alikes(letter) if other in columns]
    candidates = candidates or [column for column in columns.values() if probabilities[column] >= _PLAUSIBLE]
    return max(candidates, key=lambda column: probabilities[column], default=BLANK)


def _look_alikes(letter: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", letter)[:1]
    groups = [group for group in _ALIKE if plain and plain in group]
    return [letter.swapcase(), plain, plain.swapcase(), *"".join(groups)]
