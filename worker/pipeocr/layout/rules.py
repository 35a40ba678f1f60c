"""Looks for ruled lines at the few places where one would change the order."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeocr.values.upright import CONTRAST, UprightPage

# In sizes from the middle of a line. A rule goes on beyond the letters, which a bracket or an `l` does not.
BEYOND_LETTERS = 0.75
# The places along a rule at which it is looked for, from one end to the other.
ALONG = np.linspace(-1, 1, 12)[:, None]


def are_ruled(page: UprightPage, gaps: ArrayLike, *, down: bool) -> NDArray[np.bool_]:
    """Whether a rule, or the edge of a picture or a panel, runs down each gap, or else across it.

    A gap is where it starts and stops, then the middle of the rule and how far it must reach each way.
    """
    start, stop, middle, reach = np.reshape(gaps, (-1, 4)).T
    if not len(start):
        return np.zeros(0, np.bool_)
    counts = np.ceil(stop - start).clip(1).astype(np.intp)
    firsts = np.cumsum(counts) - counts
    through = np.repeat(start - firsts, counts) + np.arange(counts.sum()) + [[[-1]], [[1]]]
    along = np.repeat(middle + ALONG * reach, counts, axis=1)
    before, after = page.shades(through, along) if down else page.shades(along, through)
    edges = np.abs(after - before) > CONTRAST
    edges[:, 1:] |= edges[:, :-1]  # A hairline on a slanted page steps sideways.
    # Where another rule crosses it, it has no edge.
    return np.logical_or.reduceat(edges.sum(axis=0) >= len(ALONG) - 1, firsts)
