"""The decoded page that every stage after decoding works on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Height x width for grey, or height x width x 3 in BGR order. Grey stays grey: it is a third of the work.
Raster = NDArray[np.uint8]


@dataclass(frozen=True)
class Page:
    pixels: Raster
    index: int = 0
    count: int = 1
    dpi: tuple[float, float] | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]
