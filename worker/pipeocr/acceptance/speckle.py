"""Tells the speckled shading of a fax or a photocopy from print that was not read."""

import cv2
import numpy as np

from pipeocr.values.reading import Reading
from pipeocr.values.resample import grey, line_crop

# In pixels: the height at which a line is looked at, and the side that a speck stays under.
_HEIGHT, _SPECK = 32, 8


def is_speckled(reading: Reading) -> bool:
    """Whether whole letters stand among more specks than print has: one for each height of the line's length."""
    outline = reading.outline
    shades = grey(
        line_crop(reading.candidate.view, outline, max(1, round(_HEIGHT * outline.aspect)), _HEIGHT)
    )
    dark = cv2.threshold(shades, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    ink = dark if dark.mean() < 1 / 2 else 1 - dark
    _, tops, widths, heights, areas = np.asarray(cv2.connectedComponentsWithStats(ink)[2][1:]).T
    is_speck = np.maximum(widths, heights) < _SPECK
    is_dot_matrix = areas[is_speck].sum() > areas[~is_speck].sum()
    # Stops and leaders lie lower.
    return bool(np.count_nonzero(is_speck & (tops < _HEIGHT / 2)) > outline.aspect and not is_dot_matrix)
