"""The recogniser: crops in, checked probabilities out, whatever the precision."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pipeocr.values.page import Raster
from pipeocr_protocol import OcrError

from .tensors import Run, four_bytes, normalising_table, planes

# The recogniser makes one step of output from this many columns.
STEP = 8

# The bits of 1.000001, since a vectorised softmax can overshoot by a rounding error.
_ONE = 0x3F800008
# A class is left out of a crop's steps unless it reaches this probability in one of them.
NEGLIGIBLE = 0.01
# A logit this far under the best stands for a probability of less than 0.0002.
_FAR = 9


class Steps(Struct, frozen=True):
    """A crop's output. Of the thousands of classes, it keeps the few that matter."""

    # In ascending order, so the blank is the first and the space is the last.
    classes: NDArray[np.intp]
    # Steps x `classes`.
    probabilities: NDArray[np.float32]


class Recogniser(Protocol):
    # The columns that make one step of output.
    step: int
    # Whether crops may be lower than the profile's height.
    takes_low_crops: bool
    # About what a run needs for each step, to check against the memory budget.
    bytes_per_step: int

    def __call__(self, crops: Sequence[Raster], width: int, also: Sequence[int] = ()) -> Sequence[Steps]:
        """For crops of one height, padded on the right to `width`. The classes in `also` are always kept."""


class FloatRecogniser:
    step = STEP
    takes_low_crops = False

    def __init__(self, run: Run, classes: int) -> None:
        self._run, self._classes = run, classes
        self._table = normalising_table((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
        self.bytes_per_step = 12 * classes + 100_000

    def __call__(self, crops: Sequence[Raster], width: int, also: Sequence[int] = ()) -> list[Steps]:
        tensor = np.zeros((len(crops), 3, len(crops[0]), width), np.float32)
        for padded, crop in zip(tensor, crops, strict=True):
            padded[..., : crop.shape[1]] = planes(crop, self._table)
        output = self._run(tensor)[0]
        if output.ndim != 3 or output.shape[::2] != (len(crops), self._classes) or not output.size:
            raise bad_output("has the wrong shape")
        check_probabilities(output)
        return [self._kept(steps, also) for steps in output]

    def _kept(self, steps: NDArray[np.float32], also: Sequence[int]) -> Steps:
        matters = steps.max(axis=0) > NEGLIGIBLE
        matters[[0, -1, *also]] = matters[steps.argmax(axis=1)] = True
        return Steps(np.flatnonzero(matters), steps[:, matters])


class Int8Recogniser:
    """Its model gives logits as bytes. A softmax over all of them would cost a tenth of the whole run."""

    step = STEP
    takes_low_crops = True

    def __init__(self, run: Run, classes: int, logit_scale: float) -> None:
        self._run, self._classes = run, classes
        self._odds = np.exp(-logit_scale * np.arange(256, dtype=np.float32))
        self._reach = min(255, round(_FAR / logit_scale))
        self.bytes_per_step = 2 * classes + 30_000

    def __call__(self, crops: Sequence[Raster], width: int, also: Sequence[int] = ()) -> list[Steps]:
        return [self._read(crop, width + -width % STEP, also) for crop in crops]

    def _read(self, crop: Raster, width: int, also: Sequence[int]) -> Steps:
        tensor = four_bytes(crop)
        if missing := width - crop.shape[1]:
            tensor = np.pad(tensor, ((0, 0), (0, 0), (0, missing), (0, 0)), constant_values=128)
        output = self._run(tensor)[0]
        # The model rounds its classes up to a multiple of eight.
        if (
            output.shape != (1, 1, width // STEP, self._classes + -self._classes % 8)
            or output.dtype != np.uint8
        ):
            raise bad_output("has the wrong shape")
        logits = output[0, 0, :, : self._classes]
        best = logits.max(axis=1, keepdims=True)
        matters = (logits > np.maximum(best, self._reach) - self._reach).any(axis=0)
        matters[[0, -1, *also]] = True
        classes = np.flatnonzero(matters)
        odds = self._odds[best - logits[:, classes]]
        return Steps(classes, odds / odds.sum(axis=1, keepdims=True))


def check_probabilities(output: NDArray[np.float32]) -> None:
    # As integers, probabilities keep their order, and NaN and negative numbers come out above 1.
    if output.dtype != np.float32 or output.view(np.uint32).max() > _ONE:
        raise bad_output("is not a probability")


def bad_output(fault: str) -> OcrError:
    return OcrError.of("postprocess_failed", "recognise", f"the recogniser's output {fault}")
