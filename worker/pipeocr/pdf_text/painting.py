"""What is left of a page for the recogniser, once its own text has been taken."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box
from pipeocr.values.page import Glyph, PdfText, Raster

_PAPER = 250  # and lighter


def painted_out(
    pixels: Raster, text: PdfText, words: Sequence[Sequence[Glyph]], dpi: float, guard: Guard
) -> Raster:
    """Under each word, what the page shows without text; but any other text that crosses the word stays."""
    # The pipeline would raise the contrast of text that is too faint to see, once nothing else is left.
    hidden = [[glyph] for glyph in text.glyphs if not glyph.layer]
    if not words and not hidden:
        return pixels
    guard.hold(pixels.nbytes, "recognise")
    guard.afford(5 * text.ink.nbytes, "recognise")
    height, width = text.ink.shape
    ink, taken = text.ink.copy(), np.zeros_like(text.ink)
    for glyphs in (*words, *hidden):
        # The fringe of a glyph reaches a pixel beyond its outline.
        box = Box.around(np.array([glyph.box for glyph in glyphs]), 1).within(width, height)
        for layer in {glyph.layer for glyph in glyphs}:
            box.of(ink)[...] &= 0xFF ^ layer
        box.of(taken)[...] = 1
    taken &= ink == 0
    backdrop = text.backdrop if pixels.ndim == 3 else cv2.extractChannel(text.backdrop, 0)
    rest = np.asarray(cv2.copyTo(backdrop, taken, pixels.copy()), np.uint8)
    if words:
        for figure in text.figures:
            Box.around(np.array(figure), 1).within(width, height).of(ink)[...] = 1
        _erase_ruling(rest, ink, dpi)
    return rest


def _erase_ruling(pixels: Raster, may_be_text: Raster, dpi: float) -> None:
    """Takes out each shape longer than an inch that has no text on it. An emptied table would be read as 品."""
    channels = pixels.size // may_be_text.size
    marked = cv2.bitwise_not(cv2.inRange(pixels, np.full(channels, float(_PAPER)), np.full(channels, 255.0)))
    # Each with all that it encloses, so that a table is kept whole if one of its cells is still to be read.
    outlines, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        left, top, width, height = cv2.boundingRect(outline)
        if max(width, height) > dpi:
            box, shape = Box(left, top, left + width, top + height), np.zeros((height, width), np.uint8)
            cv2.drawContours(shape, [outline], 0, (1,), cv2.FILLED, offset=(-left, -top))
            if not cv2.countNonZero(cv2.copyTo(box.of(may_be_text), shape)):
                cv2.drawContours(pixels, [outline], 0, (255, 255, 255), cv2.FILLED)
