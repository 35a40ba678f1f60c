"""A part of a page that is to be read, and the one transform that leads from it back to the page."""

from functools import cached_property

import cv2
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from .geometry import Corners, Floats
from .page import Raster

# The pixels to sample along each side, to judge a background.
_SAMPLES = 48
# Paper varies by less than this share of the contrast of what is on it.
_GRAIN = 0.08


class View(Struct, frozen=True, eq=False, dict=True):
    pixels: Raster
    # The colour to put where there are no pixels.
    paper: tuple[float, ...]
    # A point of the view is at `point @ axes + origin` on the page.
    origin: Floats = field(default_factory=lambda: np.zeros(2))
    axes: Floats = field(default_factory=lambda: np.eye(2))
    # It holds a stamp or a watermark, which is no part of the running text.
    is_overprint: bool = False

    @classmethod
    def of(cls, pixels: Raster) -> "View":
        return cls(pixels, paper_of(pixels))

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def is_document(self) -> bool:
        """Whether most of it is one background, which a photograph's is not."""
        return is_paper(self.pixels)

    @cached_property
    def halved(self) -> "View":
        """Halving is several times quicker than averaging by any other factor, and every stage shares it."""
        width, height = self.size
        even = self.pixels[: height // 2 * 2, : width // 2 * 2]
        pixels = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        return replace(self, pixels=np.asarray(pixels, np.uint8), axes=2 * self.axes)

    def to_page(self, corners: Corners) -> Corners:
        return corners @ self.axes + self.origin


def paper_of(pixels: Raster) -> tuple[float, ...]:
    """The background colour: the median, since ink covers less than half of a page."""
    ordered = np.sort(_sampled(pixels).reshape(-1, *pixels.shape[2:]), axis=0, kind="stable")
    return tuple(map(float, np.atleast_1d(ordered[len(ordered) // 2])))


def is_paper(pixels: Raster) -> bool:
    """Whether more than half of the pixels have one shade. Green stands for a colour."""
    shades = np.sort(_sampled(pixels[..., 1] if pixels.ndim == 3 else pixels), axis=None, kind="stable")
    half = len(shades) // 2
    spread = int((shades[half:] - shades[: len(shades) - half]).min())
    return not spread or spread + 1 <= _GRAIN * int(shades[-1] - shades[0])


def _sampled(pixels: Raster) -> Raster:
    """An even grid that keeps off the very edges, where a scanner leaves its border."""
    down, across = (1 + side // _SAMPLES for side in pixels.shape[:2])
    return pixels[down // 2 :: down, across // 2 :: across]
