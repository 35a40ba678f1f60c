"""Looks for ruled lines at the few places where one would change the order."""

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.upright import CONTRAST, UprightPage, Values

# In sizes from the middle of a line. A rule goes on beyond the letters, which a bracket or an `l` does not.
HEIGHTS = np.linspace(-0.75, 0.75, 7)


def ruled_gaps(page: UprightPage, gaps: Values) -> NDArray[np.bool_]:
    """Whether a rule runs down each gap between words, given as left, right, middle and size."""
    # Nearly every gap is a space, and one look at the paper above it shows that.
    shades, starts, _ = _across(page, gaps, HEIGHTS[:1])
    ruled = np.maximum.reduceat(shades[0], starts) - np.minimum.reduceat(shades[0], starts) > CONTRAST
    if ruled.any():
        shades, starts, gap = _across(page, gaps[ruled], HEIGHTS)
        lightest, darkest = np.maximum.reduceat(shades[3], starts), np.minimum.reduceat(shades[3], starts)
        mean = np.add.reduceat(shades.mean(axis=0), starts) / np.bincount(gap)
        paper = np.where(2 * mean >= lightest + darkest, lightest, darkest)
        ink = np.abs(shades - paper[gap]) > 1.5 * CONTRAST
        ink[:, 1:] |= ink[:, :-1]  # A hairline on a slanted page steps sideways.
        ruled[ruled] = np.logical_or.reduceat(ink.all(axis=0), starts)
    return ruled


def _across(
    page: UprightPage, gaps: Values, heights: Values
) -> tuple[NDArray[np.int16], NDArray[np.intp], NDArray[np.intp]]:
    """The shades along all the gaps at each height, where each gap starts in them, and whose each one is."""
    left, right, middle, size = gaps.T
    # A word's box has a margin, in which the rule may lie.
    left, right = left - 0.1 * size, right + 0.1 * size
    counts = np.ceil(right - left).astype(np.intp)
    starts = np.cumsum(counts) - counts
    gap = np.repeat(np.arange(len(gaps)), counts)
    x = np.repeat(left - starts, counts) + np.arange(len(gap))
    return page.shades(x, np.repeat(middle + heights[:, None] * size, counts, axis=1)), starts, gap


def ruled_across(page: UprightPage, left: float, top: float, right: float, bottom: float) -> bool:
    """Whether a rule, or the edge of a picture or a panel, runs right across this box."""
    shades = page.view(left, top, right, bottom).astype(np.int16)
    edges = np.abs(shades[2:] - shades[:-2]) > CONTRAST
    return bool(((edges[1:] | edges[:-1]).mean(axis=1) > 0.9).any())
