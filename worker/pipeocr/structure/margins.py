"""Finds the header and the footer of one page by their place. Repetition is for the exports to see."""

import numpy as np

from pipeocr.values.geometry import rectangle
from pipeocr.values.text import LARGER, bands, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import CLAUSE_END, PAGE_NUMBER

from .blocks import Draft
from .style import DIFFERENT, Measure, Style

# The share of a page's height, at each end, in which they lie.
MARGIN = 0.125
# In heights of the type: anything less high is a clipping, and has no margins.
SHORTEST_PAGE = 40
# One at the left, one in the middle and one at the right.
MOST_RUNS = 3


def mark_margins(blocks: list[Draft], page: UprightPage, measure: Measure, body: Style) -> None:
    ys = page.from_image(rectangle(0, 0, *page.pixels.shape[1::-1]))[:, 1]
    height, layers = np.ptp(ys), bands(blocks)
    has_prose = any(block.role == "paragraph" and len(block.rows) > 1 for block in blocks)
    if len(layers) > 1 and has_prose and height > SHORTEST_PAGE * body.height:
        for role, edge, step in (("page_header", ys.min(), 1), ("page_footer", ys.max(), -1)):
            outer, inner = layers[::step][:2]
            (_, top, _, bottom), (_, inner_top, _, inner_bottom) = extent(outer), extent(inner)
            gap = max(inner_top - bottom, top - inner_bottom) / body.height
            reach = max(abs(top - edge), abs(bottom - edge))
            if reach < MARGIN * height and _is_apart(outer, gap, step, measure, body):
                for block in outer:
                    block.role, block.level = role, None


def _is_apart(blocks: list[Draft], gap: float, step: int, measure: Measure, body: Style) -> bool:
    """Whether a line has a page number, or is set off by white and is neither a sentence nor a heading."""
    runs = [run for block in blocks for row in block.rows for run in row]
    height, stem, _ = map(max, zip(*(measure(block.main) for block in blocks), strict=True))
    small = height * DIFFERENT < body.height
    if len(runs) > MOST_RUNS or height > LARGER * body.height or any(len(b.rows) > 1 + small for b in blocks):
        return False
    heading = step > 0 and stem > LARGER * body.stem
    plain = not heading and not any(b.role == "code" or CLAUSE_END.search(b.text) for b in blocks)
    return any(PAGE_NUMBER.match(run.text) for run in runs) or (plain and gap > LARGER * (2 - small))
