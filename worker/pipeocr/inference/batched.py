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

# The detector's square, which holds a page at its usual scale either way up; and what it sees past a seam.
SIDE, _OVERLAP = 1216, 64
# The recogniser's rows, their width, and the least room between two crops in a row.
ROWS, ROW_WIDTH, _GAP = 8, 1280, 48
# The classes that come back for each step.
_BEST = 6
# The nearest to the zeros with which the recogniser's crops were padded in training.
_GREY = 128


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
    """Sets crops side by side in the rows of a batch. None may be wider than `ROW_WIDTH`."""

    step = STEP
    takes_low_crops = False
    # Its own memory is the device's.
    bytes_per_step = 3_000

    def __init__(self, run: Run, profile: Profile) -> None:
        self._run, self._lock = run, threading.Lock()
        self._shape, self._classes = _batch_shape(profile), profile.recognition.classes

    def __call__(self, crops: Sequence[Raster], width: int, also: Sequence[int] = ()) -> list[Steps]:
        # For each row, where its next crop could start; and for each crop, its row and its start.
        free: list[int] = []
        places = {}
        for index in sorted(range(len(crops)), key=lambda index: -crops[index].shape[1]):
            size = crops[index].shape[1]
            row = next((row for row, start in enumerate(free) if start + size <= ROW_WIDTH), len(free))
            free += [0] * (row == len(free))
            places[index] = row, free[row]
            free[row] += size + -size % STEP + _GAP
        read = {}
        for first in range(0, len(free), ROWS):
            own = {
                index: (row - first, left) for index, (row, left) in places.items() if 0 <= row - first < ROWS
            }
            batch = np.full(self._shape, _GREY, np.uint8)
            for index, (row, left) in own.items():
                batch[row, :, left : left + crops[index].shape[1]] = _in_colour(crops[index])
            probabilities, classes = self._best(batch)
            for index, (row, left) in own.items():
                steps = np.s_[row, left // STEP : -(-(left + crops[index].shape[1]) // STEP)]
                read[index] = self._steps(probabilities[steps], classes[steps], also)
        return [read[index] for index in range(len(crops))]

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
