"""The decoded page that every stage after decoding works on."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

# Height x width for grey, or height x width x 3 in BGR order. Grey stays grey: it is a third of the work.
Raster = NDArray[np.uint8]


class Font(NamedTuple):
    """One font of a PDF page. Two may have the same name."""

    number: int
    name: str
    bold: bool
    italic: bool
    monospaced: bool


class Glyph(NamedTuple):
    """One shape that a PDF draws as text, measured in the pixels of its page."""

    # What the file says that it stands for: several letters for a ligature, and U+FFFD if it does not say.
    text: str
    font: Font
    # It starts at this point of its baseline, which runs this many degrees clockwise from level.
    x: float
    y: float
    degrees: float
    size: float
    advance: float
    # The left, top, right and bottom of its ink.
    box: tuple[float, float, float, float]
    follows_space: bool
    # Its font is neither in the file nor on this machine, so the pixels have a blank in its place.
    is_undrawn: bool = False
    # Its bit in `PdfText.ink`; or 0 if it leaves no mark on the page, or only part of one.
    layer: int = 0

    def measure(self, x: float, y: float) -> tuple[float, float]:
        """How far a point is from its start: along its baseline, and below it."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        return (x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin

    def merged(self, other: "Glyph") -> "Glyph":
        """This glyph, with the ink of the other as well."""
        lefts, tops, rights, bottoms = zip(self.box, other.box, strict=True)
        box = min(lefts), min(tops), max(rights), max(bottoms)
        return self._replace(box=box, layer=self.layer | other.layer)


class PdfText(Struct, frozen=True):
    """The text that a PDF page draws. Nothing has checked yet that each glyph is what it claims to be."""

    glyphs: list[Glyph]
    # The page without any text.
    backdrop: Raster
    # For each pixel, a bit for each layer of text that shows there. Texts that overlap are in different layers.
    ink: Raster
    # The left, top, right and bottom of all else that may show text: pictures, outlines and annotations.
    figures: list[tuple[float, float, float, float]]


class Page(Struct, frozen=True):
    pixels: Raster
    index: int = 0
    count: int = 1
    dpi: tuple[float, float] | None = None
    text: PdfText | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]
