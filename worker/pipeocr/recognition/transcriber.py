"""From crops to transcripts: runs the model within the request's limits, in pieces where a line is long."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.reader import StyledSteps
from pipeocr.inference.recognisers import Recogniser, Steps
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr.values.profile import RecognitionProfile

from .allowlist import Allowlist
from .ctc import BLANK, Transcript, collapse, joined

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
        outputs = zip(self._run(crops, width), crops, strict=True)
        return [self._decoded(steps).moved(0, self.model.step / crop.shape[1]) for steps, crop in outputs]

    def alone(self, crop: Raster) -> Transcript:
        width, longest = crop.shape[1], self.profile.piece_width
        if longest is None or width <= longest:
            return self.together([crop], max(width, self.profile.min_width))[0]
        return self._in_pieces(crop, max(longest // self.model.step, 4 * _SHARED))

    def _in_pieces(self, crop: Raster, longest: int) -> Transcript:
        """Each piece stops between two blank steps well inside it, and the next takes over from there."""
        step, start, parts = self.model.step, 0, []
        while True:
            left = max(0, start - _SHARED // 2)
            piece = crop[:, left * step : (left + longest) * step]
            (steps,) = self._run([piece], max(piece.shape[1], self.profile.min_width))
            last = left + longest >= crop.shape[1] // step
            end = len(steps.probabilities) if last else _quietest_step(steps.probabilities[:-_SHARED, BLANK])
            parts.append(self._decoded(steps, slice(start - left, end)).moved(start, 1))
            if last:
                return joined(parts).moved(0, step / crop.shape[1])
            start = left + end

    def _run(self, crops: Sequence[Raster], width: int) -> list[Steps]:
        self.guard.checkpoint("recognise")
        self.guard.afford(len(crops) * width // self.model.step * self.model.bytes_per_step, "recognise")
        return list(self.model(crops, width, self.allowlist.classes if self.allowlist else ()))

    def _decoded(self, steps: Steps, span: slice = slice(None)) -> Transcript:
        letters = [self.alphabet[index] for index in steps.classes.tolist()]
        if self.allowlist:
            self.allowlist.steer(steps.probabilities, letters)
        styles = steps.styles[span] if isinstance(steps, StyledSteps) else None
        return collapse(steps.probabilities[span], letters, styles)


def _quietest_step(blanks: NDArray[np.float32]) -> int:
    """A late cut with blanks on both sides, so that no character can fall to both pieces or to neither."""
    window = blanks[-_SHARED:]
    return len(blanks) - _SHARED + 1 + int(np.argmax(window[:-1] + window[1:]))
