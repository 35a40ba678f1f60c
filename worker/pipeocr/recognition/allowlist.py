"""Steers decoding to the characters that the caller allows."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from .ctc import BLANK

# Characters that print alike. The model is often sure of one of them from the context alone.
_ALIKE = ("0OoQD〇°", "1lI|i!", "2Zz", "5Ss", "6Gb", "8B", "9gq", "-–—−一_", ".·。", "'’‘", '"”“', "x×X")
# A runner-up with less than this is noise, not a second opinion.
_PLAUSIBLE = 0.02


class Allowlist:
    def __init__(self, allowed: str, alphabet: Sequence[str]) -> None:
        self._alphabet = alphabet
        wanted = {*unicodedata.normalize("NFC", allowed), " "}
        self._classes = {text: index for index, text in enumerate(alphabet) if text in wanted}
        self._indexes = np.array(list(self._classes.values()))

    def steer(self, probabilities: NDArray[np.float32], best: NDArray[np.intp]) -> None:
        """Change `best`, and the probabilities to match, so that only allowed characters are left.

        A forbidden character becomes one that looks like it, unless its word is mostly forbidden through
        and through: with digits allowed, `1O5` becomes `105`, but `Total` does not become `01`.
        """
        steps = np.flatnonzero(best != BLANK).tolist()
        for _, run in groupby(steps, lambda step: self._alphabet[int(best[step])].isalnum()):
            word = list(run)
            stand_ins = [self._stand_in(int(best[step]), probabilities[step]) for step in word]
            native = sum(stand_in == best[step] for step, stand_in in zip(word, stand_ins, strict=True))
            fits = BLANK not in stand_ins or 2 * native >= len(word)
            for step, stand_in in zip(word, stand_ins, strict=True):
                if stand_in != best[step]:
                    target = stand_in if fits else BLANK
                    probabilities[step, target] += probabilities[step, best[step]]
                    probabilities[step, best[step]] = 0
                    best[step] = target

    def _stand_in(self, index: int, probabilities: NDArray[np.float32]) -> int:
        text = self._alphabet[index]
        if text in self._classes:
            return index
        plain = unicodedata.normalize("NFKD", text)[:1]
        alike = [
            text.swapcase(),
            plain,
            plain.swapcase(),
            *"".join(group for group in _ALIKE if plain in group),
        ]
        candidates = [self._classes[other] for other in alike if other in self._classes]
        if candidates:
            return max(candidates, key=lambda candidate: probabilities[candidate])
        runner_up = int(self._indexes[probabilities[self._indexes].argmax()])
        return runner_up if probabilities[runner_up] >= _PLAUSIBLE else BLANK
