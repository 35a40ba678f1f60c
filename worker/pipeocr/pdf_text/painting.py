"""What is left of a page for the recogniser, once its own text has been taken."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box
from pipeocr.values.page import Glyph, PdfText, Raster

_PAPER = 250  # and lighter
_EVEN = 12  # the most that one colour varies
# In inches.
_BULLET, _BORDER, _LARGEST_LETTER = 0.08, 0.03, 1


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
        guard.checkpoint("recognise")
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
            guard.checkpoint("recognise")
            box = Box.around(np.array(figure)).within(width, height)
            if box.area and not _is_plain(box.of(rest), dpi):
                box.of(ink)[...] = 1
        _erase_decoration(rest, ink, dpi)
    return rest


def _is_plain(figure: Raster, dpi: float) -> bool:
    """Whether it is a bullet, an underline, or a panel of one colour within its border. A box to tick is neither."""
    height, width = figure.shape[:2]
    if height < min(_BORDER * dpi, width / 4):
        return True
    is_dot = max(width, height) < min(_BULLET * dpi, 1.5 * min(width, height))
    if figure.min() >= _PAPER:
        return True
    if not is_dot and width < min(1.5 * height, _LARGEST_LETTER * dpi):
        return False
    inset = min(round(_BORDER * dpi), round(0.3 * min(width, height)))
    inside = np.atleast_3d(figure[inset : height - inset, inset : width - inset])
    if not inside.size:
        return False
    darkest, lightest = inside.min(axis=0).min(axis=0), inside.max(axis=0).max(axis=0)
    return bool((lightest - darkest).max() < _EVEN and (lightest.min() < _PAPER or not is_dot))


def _erase_decoration(pixels: Raster, may_be_text: Raster, dpi: float) -> None:
    """Takes out the rules and fills with no text left on or beside them. An emptied table would be read as 品."""
    if not cv2.countNonZero(may_be_text):
        pixels.fill(255)
        return
    channels = pixels.size // may_be_text.size
    marked = cv2.bitwise_not(cv2.inRange(pixels, np.full(channels, float(_PAPER)), np.full(channels, 255.0)))
    # Each with all that it encloses, so that a table is kept whole if one of its cells is still to be read.
    outlines, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        left, top, width, height = cv2.boundingRect(outline)
        box = Box(left, top, left + width, top + height)
        if max(width, height) < _LARGEST_LETTER * dpi:  # in outline, an l or a dash is a rectangle
            box = Box.around(np.array(box), _LARGEST_LETTER * dpi).within(*may_be_text.shape[::-1])
        if not cv2.countNonZero(box.of(may_be_text)):
            cv2.drawContours(pixels, [outline], 0, (255, 255, 255), cv2.FILLED)
