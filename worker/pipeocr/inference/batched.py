"""The models on a GPU, or with any provider but the CPU. Each only ever sees one shape of input.

On CUDA, a convolution keeps its plan for the last shape alone, and making plans takes about a second for a model.
"""

import threading
from collections.abc import Sequence
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeocr.bundles import Bundle
from pipeocr.values.page import Raster
from pipeocr.values.profile import Profile

from .detectors import Heat, checked_heat
from .recognisers import NEGLIGIBLE, STEP, Steps, bad_output, check_probabilities
from .rewiring import rewired
from .tensors import Run

# The detector's square, which holds most pages and half of the rest; and what it sees past a seam.
SIDE, _OVERLAP = 832, 64
# The recogniser's rows, their width, and the room between a crop and its next copy.
ROWS, ROW_WIDTH, _GAP = 16, 768, 32
# The classes that come back for each step.
_BEST = 6
# The nearest to the zeros with which the recogniser's crops were padded in training.
_GREY = (128, 128, 128)


def batched_models(bundle: Bundle) -> tuple[bytes, bytes]:
    """The detector and the recogniser, as the classes here need them."""
    detection, half = bundle.profile.detection, (0.5, 0.5, 0.5)
    return (
        rewired(bundle.detector.data, (1, SIDE, SIDE, 3), detection.mean, detection.deviation),
        rewired(bundle.recogniser.data, _batch_shape(bundle.profile), half, half, _BEST),
    )


class BatchedDetector:
    bytes_per_pixel = 16

    def __init__(self, run: Run) -> None:
        self._run, self._lock = run, threading.Lock()

    def __call__(self, pixels: Raster) -> Heat:
        heat = np.empty(pixels.shape[:2], np.float32)
        starts = (range(0, max(1, side - 2 * _OVERLAP), SIDE - 2 * _OVERLAP) for side in pixels.shape[:2])
        for top, left in product(*starts):
            part = _in_colour(pixels[top : top + SIDE, left : left + SIDE])
            height, width = part.shape[:2]
            # Mirrored, since a plain border makes it pass over text in photographs.
            square: NDArray[Any] = cv2.copyMakeBorder(
                part, 0, SIDE - height, 0, SIDE - width, cv2.BORDER_REFLECT
            )
            with self._lock:
                output = self._run(square[None])[0]
            y, x = min(top, _OVERLAP), min(left, _OVERLAP)
            heat[top + y : top + height, left + x : left + width] = checked_heat(output, square)[
                y:height, x:width
            ]
        return heat


class BatchedRecogniser:
    """Gives each crop a row of a batch. None may be wider than `ROW_WIDTH`.

    The model looks at a whole row at once, so other crops beside one, or much padding, spoil its reading.
    Copies of itself do not.
    """

    step = STEP
    takes_low_crops = False
    # Its own memory is the device's.
    bytes_per_step = 3_000

    def __init__(self, run: Run, profile: Profile) -> None:
        self._run, self._lock = run, threading.Lock()
        self._shape, self._classes = _batch_shape(profile), profile.recognition.classes

    def __call__(self, crops: Sequence[Raster], width: int, also: Sequence[int] = ()) -> list[Steps]:
        read = []
        for some in (crops[first : first + ROWS] for first in range(0, len(crops), ROWS)):
            batch = np.zeros(self._shape, np.uint8)
            for row, crop in zip(batch, some, strict=False):
                parted = cv2.copyMakeBorder(_in_colour(crop), 0, 0, 0, _GAP, cv2.BORDER_CONSTANT, value=_GREY)
                row[:] = cv2.copyMakeBorder(parted, 0, 0, 0, ROW_WIDTH - crop.shape[1], cv2.BORDER_WRAP)[
                    :, :ROW_WIDTH
                ]
            for crop, probabilities, classes in zip(some, *self._best(batch), strict=False):
                end = crop.shape[1] // STEP + 1  # the last character can come just after its ink
                read.append(self._steps(probabilities[:end], classes[:end], also))
        return read

    def _best(self, batch: Raster) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        with self._lock:
            step, probabilities, classes = self._run(batch)
        if step.shape != (self._classes,) or probabilities.shape != (ROWS, ROW_WIDTH // STEP, _BEST):
            raise bad_output("has the wrong shape")
        check_probabilities(step)
        check_probabilities(probabilities)
        return probabilities, classes

    def _steps(
        self, probabilities: NDArray[np.float32], classes: NDArray[np.int64], also: Sequence[int]
    ) -> Steps:
        matters = classes[probabilities > NEGLIGIBLE].tolist() + classes[:, 0].tolist()
        kept = np.array(sorted({0, self._classes - 1, *also, *matters}))
        columns = kept.searchsorted(classes)
        is_kept = kept[columns] == classes
        table = np.zeros((len(classes), len(kept)), np.float32)
        table[is_kept.nonzero()[0], columns[is_kept]] = probabilities[is_kept]
        return Steps(kept, table)


def _batch_shape(profile: Profile) -> tuple[int, int, int, int]:
    return ROWS, profile.recognition.height, ROW_WIDTH, 3


def _in_colour(pixels: Raster) -> Raster:
    return pixels if pixels.ndim == 3 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR), np.uint8)
