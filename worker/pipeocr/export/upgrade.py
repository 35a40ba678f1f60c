"""Fills in what the results of release 0.1.0 lack, and what its hosts drop from newer ones."""

from itertools import chain

from msgspec.structs import replace

from pipeocr.values.script import has_right_to_left
from pipeocr_protocol import Block, Result

# In characters. A line that is not found so near has been edited, and is a row of its own.
FARTHEST = 10_000


def upgraded(result: Result) -> Result:
    """The result with rows in every block, read from its text, and with each line's direction."""
    if all(map(_has_rows, result.blocks)):
        return result
    text, end, blocks = result.text, 0, []
    for block in result.blocks:
        rows: list[list[int]] = []
        for index, line in enumerate(block.lines):
            start = text.find(line.text, end, end + FARTHEST + len(line.text))
            if not rows or start < 0 or "\n" in text[end:start]:
                rows.append([])
            rows[-1].append(index)
            end = end if start < 0 else start + len(line.text)
        lines = tuple(replace(line, right_to_left=has_right_to_left(line.text)) for line in block.lines)
        blocks.append(
            block if _has_rows(block) else replace(block, lines=lines, rows=tuple(map(tuple, rows)))
        )
    return replace(result, blocks=tuple(blocks))


def _has_rows(block: Block) -> bool:
    """Rows that do not name each line once, as after a program has removed some, are as good as none."""
    return block.rows is not None and sorted(chain(*block.rows)) == list(range(len(block.lines)))
