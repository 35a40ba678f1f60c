"""Runs a model on crops within the request's limits, in pieces where a line is long."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from pipeocr.inference.reader import StyledSteps
from pipeocr.inference.recognisers import Recogniser, Steps
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster
from pipeocr.values.profile import RecognitionProfile

from .allowlist import Allowlist
from .ctc import BLANK, Output

# Neighbouring pieces share this many steps, and are joined in the middle half of them.
_SHARED = 48


class Crop(NamedTuple):
    pixels: Raster
    # Which line it shows, and from where to where, as fractions of that.
    line: int
    left: float = 0
    right: float = 1


@dataclass(frozen=True)
class Transcriber:
    model: Recogniser
    profile: RecognitionProfile
    alphabet: Sequence[str]
    guard: Guard
    allowlist: Allowlist | None = None
    # Whether the model wants all the crops of a round at once, as a GPU does.
    takes_rounds: bool = False

    def full_width(self, aspect: float) -> float:
        """The width of a line at the model's height, which a limit bounds."""
        width, message = aspect * self.profile.height, "a line is {} pixels wide when scaled"
        self.guard.limits.check("max_line_width", int(width), "recognise", message)
        return width

    def read(self, crops: Sequence[Crop], width: int = 0) -> list[Output]:
        """With a `width`, all are padded to it and share one run."""
        step, pieces = self.model.step, [self._pieces(crop.pixels) for crop in crops]
        every = [piece for some in pieces for piece in some]
        runs = [every] if width or self.takes_rounds else [[piece] for piece in every]
        steps = (it for run in runs for it in self._run(run, width or run[0].shape[1]))
        return [
            output
            for crop, some in zip(crops, pieces, strict=True)
            for output in self._outputs(
                crop, list(islice(steps, len(some))), some[0].shape[1] // step - _SHARED
            )
        ]

    def _pieces(self, crop: Raster) -> list[Raster]:
        step, width = self.model.step, crop.shape[1]
        longest = max((self.profile.piece_width or width) // step, 2 * _SHARED) * step
        if self.profile.piece_width is None or width <= max(longest, self.profile.piece_width):
            return [crop]
        return [
            crop[:, at : at + longest] for at in range(0, width - _SHARED * step, longest - _SHARED * step)
        ]

    def _run(self, crops: Sequence[Raster], width: int) -> Sequence[Steps]:
        width = max(width, self.profile.min_width)
        self.guard.checkpoint("recognise")
        self.guard.afford(len(crops) * width // self.model.step * self.model.bytes_per_step, "recognise")
        return self.model(crops, width, self.allowlist.classes if self.allowlist else ())

    def _outputs(self, crop: Crop, pieces: list[Steps], stride: int) -> list[Output]:
        """Each piece stops between two blank steps, so that no character can fall to both pieces or to neither."""
        pitch = (crop.right - crop.left) * self.model.step / crop.pixels.shape[1]
        outputs, start = [], 0
        for index, steps in enumerate(pieces):
            table, letters = steps.probabilities, [self.alphabet[it] for it in steps.classes.tolist()]
            styles = steps.styles if isinstance(steps, StyledSteps) else np.zeros((len(table), 3), np.float32)
            end, edge = len(table), _SHARED // 4
            if index + 1 < len(pieces):
                theirs = pieces[index + 1].probabilities[edge : _SHARED - edge, BLANK]
                blanks = table[stride + edge :, BLANK][: len(theirs)] + theirs
                end = stride + edge + 1 + int(np.argmax(blanks[:-1] + blanks[1:]))
            if self.allowlist:
                self.allowlist.steer(table, letters)
            left = crop.left + pitch * (index * stride + start)
            outputs.append(Output(table[start:end], letters, styles[start:end], crop.line, left, pitch))
            start = end - stride
        return outputs
