"""From crops to transcripts: runs the model within the request's limits, in pieces where a line is long."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.recognisers import STEP, Recogniser
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr.values.profile import RecognitionProfile

from .allowlist import Allowlist
from .ctc import BLANK, Transcript, collapse

# Neighbouring pieces share this many steps: a few characters of context on each side of the join.
_SHARED = 32


@dataclass(frozen=True)
class Transcriber:
    model: Recogniser
    profile: RecognitionProfile
    alphabet: Sequence[str]
    guard: Guard
    allowlist: Allowlist | None = None

    def full_width(self, aspect: float) -> float:
        """The width of a line at the model's height, which a limit bounds."""
        width = aspect * self.profile.height
        self.guard.limits.check(
            "max_line_width", int(width), "recognise", "a line is {} pixels wide when scaled"
        )
        return width

    def together(self, crops: Sequence[Raster], width: int) -> list[Transcript]:
        return [collapse(*output) for output in self._run(crops, width)]

    def alone(self, crop: Raster) -> Transcript:
        width, longest = crop.shape[1], self.profile.piece_width
        if longest is None or width <= longest:
            return self.together([crop], max(width, self.profile.min_width))[0]
        return self._in_pieces(crop, max(longest // STEP, 4 * _SHARED))

    def _in_pieces(self, crop: Raster, longest: int) -> Transcript:
        """Each piece stops between two blank steps well inside it, and the next takes over from there."""
        steps, start, parts = crop.shape[1] // STEP, 0, []
        while True:
            left = max(0, start - _SHARED // 2)
            piece = crop[:, left * STEP : (left + longest) * STEP]
            probabilities, letters = self._run([piece], max(piece.shape[1], self.profile.min_width))[0]
            last = left + longest >= steps
            end = len(probabilities) if last else _quietest_step(probabilities[:-_SHARED, BLANK])
            parts.append((start, collapse(probabilities[start - left : end], letters)))
            if last:
                return _joined(parts)
            start = left + end

    def _run(self, crops: Sequence[Raster], width: int) -> list[tuple[NDArray[np.float32], list[str]]]:
        """Each crop's probabilities, and the letters that their columns stand for."""
        self.guard.checkpoint("recognise")
        self.guard.afford(len(crops) * width // STEP * self.model.bytes_per_step, "recognise")
        outputs = [
            (steps.probabilities, [self.alphabet[index] for index in steps.classes.tolist()])
            for steps in self.model(crops, width, self.allowlist.classes if self.allowlist else ())
        ]
        if self.allowlist:
            for output in outputs:
                self.allowlist.steer(*output)
        return outputs


def _quietest_step(blanks: NDArray[np.float32]) -> int:
    """A late cut with blanks on both sides, so that no character can fall to both pieces or to neither."""
    window = blanks[-_SHARED:]
    return len(blanks) - _SHARED + 1 + int(np.argmax(window[:-1] + window[1:]))


def _joined(parts: list[tuple[int, Transcript]]) -> Transcript:
    return Transcript(
        [character for _, part in parts for character in part.characters],
        np.concatenate([part.scores for _, part in parts]),
        np.concatenate([part.centres + offset for offset, part in parts]),
        np.concatenate([part.space_after for _, part in parts]),
        np.concatenate([part.risks for _, part in parts]),
    )
