"""Stand-ins for the models, and for the settings that a manifest would give."""

import numpy as np

from pipeocr.values.geometry import rectangle
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.region import Region
from pipeocr.values.resample import grey
from pipeocr.values.view import View

BLANK_VIEW = View.of(np.full((2000, 2000), 255, np.uint8))


def detection(**changes):
    numbers = {"max_side": 960, "threshold": 0.3, "min_score": 0.6, "unclip": 1.5}
    return DetectionProfile(
        **{"scaling": "capped", "mean": (0.5,) * 3, "deviation": (0.5,) * 3} | numbers | changes
    )


class DarknessDetector:
    """Takes every dark pixel for the core of a line, and notes the size of each tile."""

    bytes_per_pixel = 1

    def __init__(self):
        self.shapes = []

    def __call__(self, pixels):
        self.shapes.append(pixels.shape[:2])
        return (grey(pixels) < 100).astype(np.float32)


def region(left, top, right, bottom, score=0.9, view=BLANK_VIEW):
    return Region(view, rectangle(left, top, right, bottom), score)


def steps(pattern, letters, sure=1.0):
    """Probabilities in which each step gives `sure` to one letter of the pattern; `_` is the blank."""
    table = np.full((len(pattern), len(letters)), (1 - sure) / (len(letters) - 1), np.float32)
    table[np.arange(len(pattern)), [letters.index(it.strip("_")) for it in pattern]] = sure
    return table
