"""Finds how a page is turned, skewed and seen in perspective."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from pipeocr.values.geometry import Corners
from pipeocr.values.page import Raster
from pipeocr.values.text import OVERHANG, TextBox
from pipeocr.values.upright import UprightPage, Values, weighted_median
from pipeocr_protocol import Line, Rotation

from .boxes import before

# A line within this angle of another runs the same way.
PARALLEL = np.radians(20)
# A box this many times as long as it is high shows its own angle to a fraction of a degree.
LONG = 12
# One that is shorter than this shows none.
SHORT = 4
# A slope or a slant is believed only if this many lines show it, and more than half of them agree.
WITNESSES = 4


def upright(lines: Sequence[Line], pixels: Raster, rotation: Rotation, right_to_left: bool) -> UprightPage:
    centres, along, thickness = spines(corners_of(lines))
    angle = _reading_angle(centres, along, thickness, rotation)
    cos, sin = np.cos(angle), np.sin(angle)
    lengths = np.hypot(*along.T)
    leading = lengths * (along @ (cos, sin) > np.cos(PARALLEL) * lengths)
    vertical = bool(leading @ [line.vertical for line in lines] > leading.sum() / 2)
    forwards = -1 if right_to_left and not vertical else 1
    return UprightPage(pixels, np.array([[forwards * cos, forwards * sin], [-sin, cos]]), vertical)


def corners_of(lines: Sequence[Line]) -> Corners:
    """Clockwise from where each line starts, which for a vertical one is its top right."""
    quads = [line.quad[1:] + line.quad[:1] if line.vertical else line.quad for line in lines]
    return np.fromiter(chain(*chain(*quads)), np.intp).reshape(-1, 4, 2).astype(np.float64)


def spines(corners: Corners) -> tuple[Values, Values, Values]:
    """Of each line: its centre, the vector from its start to its end, and its thickness."""
    a, b, c, d = corners.transpose(1, 0, 2)
    along, across = (b - a + c - d) / 2, (d - a + c - b) / 2
    area = np.abs(along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0])
    return (a + b + c + d) / 4, along, np.maximum(area / np.maximum(np.hypot(*along.T), 1), 1)


def _reading_angle(centres: Values, along: Values, thickness: Values, rotation: Rotation) -> float:
    """The direction in which most of the text runs, clockwise from the image's x."""
    angles = np.arctan2(along[:, 1], along[:, 0])
    lengths = np.hypot(*along.T) / thickness
    # Lines that agree with the page's rotation count double, so that a label or two cannot outvote them.
    votes = lengths * np.where(np.cos(angles + np.radians(rotation)) > np.cos(2 * PARALLEL), 2, 1)
    compass = np.arange(0, 2 * np.pi, PARALLEL / 2)
    rough = compass[np.argmax((np.cos(angles - compass[:, None]) > np.cos(PARALLEL)) @ votes)]
    offsets = (angles - rough + np.pi) % (2 * np.pi) - np.pi
    parallel = np.abs(offsets) <= PARALLEL
    angle = float(rough + weighted_median(offsets[parallel], lengths[parallel] ** 2))
    if np.count_nonzero(lengths[parallel] > LONG) >= max(WITNESSES, len(lengths) // 2):
        return angle
    sizes = thickness[parallel]
    return angle + _slant_of_rows(centres[parallel], lengths[parallel] * sizes, sizes, angle)


def _slant_of_rows(centres: Values, lengths: Values, sizes: Values, angle: float) -> float:
    """Short boxes, such as a table's, come out level on a slanted page. The steps between them do not."""
    x = centres @ (np.cos(angle), np.sin(angle))
    y = centres @ (-np.sin(angle), np.cos(angle))
    sides = np.column_stack([x - lengths / 2, y - sizes / 2, x + lengths / 2, y + sizes / 2, sizes])
    pairs = before(TextBox(*box) for box in sides.tolist())
    steps = [(b.centre - a.centre, b.middle - a.middle) for b, a in pairs.items() if b.left > a.centre]
    if len(steps) < WITNESSES:
        return 0.0
    run, rise = np.array(steps).T
    slant = weighted_median(rise / run, run)
    # Steps that disagree are between things that are not in rows.
    agreed = np.count_nonzero(np.abs(rise - slant * run) < OVERHANG * sizes.mean())
    return float(np.arctan(slant)) if 2 * agreed > len(steps) + 1 and abs(slant) < PARALLEL / 2 else 0.0


def perspective_slope(y: Values, along: Values, thickness: Values) -> tuple[float, float]:
    """The slope left in the lines, as a + b * y: in a photograph taken from one side, the rows converge."""
    lengths = np.abs(along[:, 0]) / thickness
    usable = (lengths > 2 * SHORT) & (np.abs(along[:, 1]) < PARALLEL / 2 * np.abs(along[:, 0]))
    if np.count_nonzero(usable) <= WITNESSES:
        return 0.0, 0.0
    y, slopes, weights = y[usable], along[usable, 1] / along[usable, 0], lengths[usable] ** 2
    (spread, shared), (_, scatter) = np.cov(y, slopes, aweights=weights, bias=True)
    # Believed only if it explains most of the differences in slope.
    if 2 * shared**2 <= spread * scatter or spread < thickness.mean() ** 2:
        return 0.0, 0.0
    return float(np.average(slopes - shared / spread * y, weights=weights)), float(shared / spread)
