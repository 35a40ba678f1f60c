"""Stand-ins for the models, and for the values that pass between the stages."""

import cv2
import numpy as np

from pipeocr.inference.recognisers import STEP, Steps
from pipeocr.values.candidate import Candidate, Origin
from pipeocr.values.geometry import rectangle
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.reading import Reading
from pipeocr.values.resample import grey
from pipeocr.values.view import View

BLANK_VIEW = View.of(np.full((2000, 2000), 255, np.uint8))
PHOTO_VIEW = View.of(np.random.default_rng(0).integers(0, 256, (2000, 2000), np.uint8))


def detection(**changes):
    numbers = {"max_side": 960, "threshold": 0.3, "min_score": 0.6, "unclip": 1.5}
    return DetectionProfile(
        **{"scaling": "capped", "mean": (0.5,) * 3, "deviation": (0.5,) * 3} | numbers | changes
    )


class DarknessDetector:
    """Takes every dark pixel for the core of a line, closing gaps of up to `reach`. It notes the size of each tile."""

    bytes_per_pixel = 1

    def __init__(self, reach=0):
        self.shapes, self._kernel = [], np.ones((min(reach, 8) + 1, reach + 1), np.uint8)

    def __call__(self, pixels):
        self.shapes.append(pixels.shape[:2])
        return cv2.morphologyEx((grey(pixels) < 100).astype(np.float32), cv2.MORPH_CLOSE, self._kernel)


# A script for the fakes. Each letter is a block of its own shade, with a white window near its top.
SHADES = {"a": 0, "b": 40, "c": 80}


def write_blocks(pixels, left, top, text):
    """Returns the box of the ink."""
    for index, letter in enumerate(text):
        if letter != " ":
            x = left + 18 * index
            pixels[top : top + 20, x : x + 13] = SHADES[letter]
            pixels[top + 3 : top + 8, x + 3 : x + 10] = 255
    return left, top, left + 18 * len(text) - 5, top + 20


class BlockRecogniser:
    """Reads what `write_blocks` writes. Like a real model, it is unsure of text that is the wrong way up."""

    step, takes_low_crops, bytes_per_step = STEP, False, 1

    def __call__(self, crops, width, also=()):
        return [Steps(np.arange(len(SHADES) + 2), self._read(grey(crop), width)) for crop in crops]

    def _read(self, crop, width):
        table = np.zeros((width // STEP, len(SHADES) + 2), np.float32)
        table[:, 0] = 1
        _, _, blocks, centres = cv2.connectedComponentsWithStats((crop < 128).astype(np.uint8))
        for (x, y, across, down, _), (_, middle) in zip(blocks[1:], centres[1:], strict=True):
            shade = crop[y : y + down, x : x + across].min()
            letter = 1 + np.abs(np.array(list(SHADES.values())) - shade).argmin()
            sure = 1 if middle > y + down / 2 else 0.5
            table[min((x + across // 2) // STEP, len(table) - 1)] = (1 - sure) / (table.shape[1] - 1)
            table[min((x + across // 2) // STEP, len(table) - 1), letter] = sure
        return table


def candidate(left, top, right, bottom, score=0.9, origin=Origin.DETECTOR, view=BLANK_VIEW):
    return Candidate(view, rectangle(left, top, right, bottom), score, origin)


def reading(text, where, sure=1.0, unread=0.0, **more):
    """`text`, spread evenly over a candidate, with each character as `sure` as the next."""
    edges = np.linspace(0, 1, len(text) + 1)
    bounds = np.column_stack([edges[:-1], 0 * edges[1:], edges[1:], 0 * edges[1:] + 1])
    scores, styles = np.full(len(text), sure), np.zeros((len(text), 3))
    return Reading(
        where,
        where.outline(),
        list(text),
        scores,
        1 - scores,
        bounds,
        styles,
        np.array([[0.5, unread]]),
        **more,
    )


def steps(pattern, letters, sure=1.0):
    """Probabilities in which each step gives `sure` to one letter of the pattern; `_` is the blank."""
    table = np.full((len(pattern), len(letters)), (1 - sure) / (len(letters) - 1), np.float32)
    table[np.arange(len(pattern)), [letters.index(it.strip("_")) for it in pattern]] = sure
    return table
