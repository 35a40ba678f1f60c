"""Rounds weights to bytes that give the same sums on every processor."""

import numpy as np
from numpy.typing import NDArray

from .layers import Floats


def round_weights(rows: Floats, *, paired: bool) -> tuple[NDArray[np.int8], Floats]:
    """Bytes, and one scale for each row, for a matrix of outputs x inputs.

    x86 without VNNI adds the products of each two neighbouring inputs in 16 bits, and saturates. If `paired`,
    no such two weights add up to more than 128, so that 255 times their sum still fits. That keeps more
    precision than 7-bit weights, since the largest weight of a row is seldom next to another large one.
    """
    reach = np.abs(rows).max(axis=1)
    if paired:
        pairs = np.pad(rows, ((0, 0), (0, rows.shape[1] % 2)))
        reach = np.maximum(reach, np.abs(pairs[:, 0::2] + pairs[:, 1::2]).max(axis=1))
    scales = np.maximum(reach / 127, 1e-6).astype(np.float32).astype(np.float64)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def rounding_loss(rows: Floats, rounded: NDArray[np.int8], scales: Floats, typical: Floats) -> Floats:
    """What rounding takes from each output when the input is `typical`, for the bias to give back."""
    losses = np.rint((rows / scales[:, None] - rounded) * typical * 256).astype(np.int64)
    return np.asarray(losses.sum(axis=1) / 256)  # a sum of integers is the same in any order
