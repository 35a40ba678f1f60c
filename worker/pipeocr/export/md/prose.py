"""Tells rows that merely wrapped from those that were ended on purpose, as in an address."""

from collections.abc import Sequence
from itertools import pairwise

from pipeocr_protocol import Block, Line

from ..characters import one_line
from ..shapes import Frame, direction, words_of
from .hyphens import HYPHENS, Vocabulary

# In line heights: the narrowest column of prose, and the longest word. A run of Chinese can break anywhere.
NARROWEST = 12
LONGEST_WORD = 6


def row_text(row: Sequence[Line]) -> str:
    return one_line(" ".join(line.text for line in row)).strip()


def flowed(rows: Sequence[Sequence[Line]], words: Vocabulary) -> list[str]:
    """The rows' texts, with each joined to the next if it had no room for that one's first word."""
    frame = Frame.at(direction(rows[0][0]))
    boxes = [[frame.box(line.quad) for line in row] for row in rows]
    left = min(box.left for row in boxes for box in row)
    right = max(box.right for row in boxes for box in row)
    found = [[row_text(rows[0])]]
    for (row, following), spans in zip(pairwise(rows), boxes, strict=False):
        start, stop, height = min(b.left for b in spans), max(b.right for b in spans), spans[-1].height
        room = start - left if row[0].right_to_left else right - stop
        needed = min(frame.box(words_of(following[0])[0].quad).width, LONGEST_WORD * height) + height
        # A bullet may be a line of its own. Cells are further apart.
        whole = sum(box.width for box in spans) > stop - start - 2 * height
        text = row_text(following)
        broken = text[0].islower() and found[-1][-1].endswith(HYPHENS)
        prose = stop - start > NARROWEST * height or (text[0].islower() and " " in found[-1][-1])
        if not (whole and (broken or (prose and room < needed))):
            found.append([])
        found[-1].append(text)
    return list(map(words.joined, found))


def is_next_column(above: Block, block: Block) -> bool:
    """Whether a block starts higher on the page than the paragraph before it ends."""
    frame = Frame.at(direction(above.lines[-1]))
    higher = frame.box(block.lines[0].quad).bottom < frame.box(above.lines[-1].quad).top
    return higher and len(above.lines) > 1 and above.role == block.role == "paragraph"
