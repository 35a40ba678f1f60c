"""For CUDA, where a session plans its convolutions anew, for about a second, whenever the shape changes."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeocr.runtime.threads import out_of_turn

from .tensors import Run


class PaddedRuns:
    """Pads each input to powers of two, keeps a session for each such shape, and cuts the output back."""

    def __init__(self, new_session: Callable[[], Run], *, is_detector: bool) -> None:
        self._new_session, self._is_detector = new_session, is_detector
        self._sessions: dict[tuple[int, ...], Run] = {}
        self._lock = threading.Lock()

    def __call__(self, tensor: NDArray[Any]) -> list[NDArray[Any]]:
        height, width = tensor.shape[2:]
        if self._is_detector:  # mirrored, since a plain border makes it pass over text in photographs
            padded = np.pad(
                tensor, [(0, 0), (0, 0), _to_power(height, 256), _to_power(width, 256)], "symmetric"
            )
            return [self._run(padded)[..., :height, :width]]
        padded = np.pad(tensor, [(0, 0), (0, 0), (0, 0), _to_power(width, 128)])
        steps = self._run(padded)
        return [steps[:, : max(1, steps.shape[1] * width // padded.shape[3])]]

    def _run(self, tensor: NDArray[Any]) -> NDArray[Any]:
        with out_of_turn(), self._lock:
            if tensor.shape not in self._sessions:
                self._sessions[tensor.shape] = self._new_session()
        return self._sessions[tensor.shape](tensor)[0]


def _to_power(side: int, least: int) -> tuple[int, int]:
    return 0, max(least, 1 << (side - 1).bit_length()) - side
