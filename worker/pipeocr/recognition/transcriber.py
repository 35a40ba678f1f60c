"""Runs a model on crops within the request's limits, in pieces where a line is long."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from msgspec import Struct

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


class Transcriber(Struct, frozen=True):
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
        pieces = [self._pieces(crop.pixels) for crop in crops]
        every = [piece for some in pieces for piece in some.values()]
        runs = [every] if width or self.takes_rounds else [[piece] for piece in every]
        steps = (it for run in runs for it in self._run(run, width or run[0].shape[1]))
        read = ({start: next(steps) for start in some} for some in pieces)
        return [output for outputs in map(self._outputs, crops, read) for output in outputs]

    def _pieces(self, crop: Raster) -> dict[int, Raster]:
        """By the step at which each starts."""
        step, width, widest = self.model.step, crop.shape[1], self.profile.piece_width
        if widest is None or width <= widest:
            return {0: crop}
        steps = max(widest // step, 2 * _SHARED)
        starts = range(0, max(1, math.ceil(width / step) - _SHARED), steps - _SHARED)
        return {start: crop[:, start * step : (start + steps) * step] for start in starts}

    def _run(self, crops: Sequence[Raster], width: int) -> Sequence[Steps]:
        width = max(width, self.profile.min_width)
        self.guard.checkpoint("recognise")
        self.guard.afford(len(crops) * width // self.model.step * self.model.bytes_per_step, "recognise")
        return self.model(crops, width, self.allowlist.classes if self.allowlist else ())

    def _outputs(self, crop: Crop, pieces: dict[int, Steps]) -> Iterator[Output]:
        """Each piece stops between two blank steps, so that no character can fall to both pieces or to neither."""
        pitch, start = (crop.right - crop.left) * self.model.step / crop.pixels.shape[1], 0
        for (origin, steps), following in zip_longest(pieces.items(), list(pieces)[1:]):
            table, letters = steps.probabilities, [self.alphabet[it] for it in steps.classes.tolist()]
            styles = steps.styles if isinstance(steps, StyledSteps) else np.zeros((len(table), 3), np.float32)
            end, edge = origin + len(table), _SHARED // 4
            if following:
                theirs = pieces[following].probabilities[edge : _SHARED - edge, BLANK]
                blanks = table[following - origin + edge :, BLANK][: len(theirs)] + theirs
                end = following + edge + 1 + int(np.argmax(blanks[:-1] + blanks[1:]))
            if self.allowlist:
                self.allowlist.steer(table, letters)
            own = slice(start - origin, end - origin)
            yield Output(table[own], letters, styles[own], crop.line, crop.left + pitch * start, pitch)
            start = end
