"""Groups rows into paragraphs, and into the parts of a receipt or a form."""

from collections.abc import Iterator
from itertools import pairwise

from .pieces import Direction
from .runs import Row, Run
from .wording import ITEM, SENTENCE_END, is_wordy


def blocks_of(rows: list[Row]) -> Iterator[list[Row]]:
    leads = [row[0] if len(row) == 1 else max(row, key=_prominence) for row in rows]
    pitches = [b.middle - a.middle for a, b in pairwise(leads)]
    start = 0
    for index in range(1, len(rows)):
        a, b = leads[index - 1], leads[index]
        if a.direction is not Direction.ALONG or b.direction is not Direction.ALONG:
            apart = a.direction is not b.direction and len(rows[index - 1]) == len(rows[index]) == 1
        elif len(rows[index - 1]) > 1 and len(rows[index]) > 1:
            apart = _is_spaced(pitches, index - 1, max(a.size, b.size), widest=5)
        else:
            apart = (
                _is_spaced(pitches, index - 1, max(a.size, b.size), widest=3.2)
                or not same_type(a, b)
                or _starts_paragraph(rows, index)
            )
        if apart:
            yield rows[start:index]
            start = index
    yield rows[start:]


def same_type(a: Run, b: Run) -> bool:
    """Height and width are each a rough guide to the size of type, so they are weighed together."""
    small, large = (a, b) if a.size < b.size else (b, a)
    return large.size < 1.15 * small.size or large.size * large.em < 1.75 * small.size * small.em


def _prominence(run: Run) -> tuple[bool, float]:
    return run.direction is Direction.ALONG, run.width


def _is_spaced(pitches: list[float], index: int, size: float, widest: float) -> bool:
    """Whether this step down is clearly longer than those near it, or too long for any line spacing."""
    pitch = pitches[index]
    if not 1.4 * size < pitch < widest * size:
        return pitch > 1.4 * size
    # Steps of less than a line are between the parts of a formula, or to a cell that is centred.
    near = [other for other in pitches[max(index - 2, 0) : index + 3] if other > size]
    return pitch > min(near) + max(0.5 * size, 0.25 * min(near))


def _starts_paragraph(rows: list[Row], index: int) -> bool:
    """Whether a line of prose is indented, or follows the short last line of a justified paragraph."""
    last, first = rows[index - 1], rows[index]
    if len(last) > 1 or len(first) > 1:
        return False
    a, b = last[0], first[0]
    earlier = rows[index - 2][0] if index > 1 else None
    later = rows[index + 1][0] if index + 1 < len(rows) else None
    em = b.em
    if later and 0.7 * em < b.left - later.left < 5 * em:
        # Not a centred line, which is short at both ends, nor the second line of an item that hangs.
        fills = b.right > later.right - 0.5 * (b.left - later.left) or b.right > later.right - 4 * em
        centred = abs(b.centre - later.centre) < 0.25 * em
        ended = a.left < b.left + 0.5 * em and (SENTENCE_END.search(a.text) or a.right < b.right - 2 * em)
        if fills and ended and not centred and not ITEM.match(later.text) and is_wordy(b.text):
            return True
    if earlier and a.right < earlier.right - 2 * em and SENTENCE_END.search(a.text):
        justified = abs(b.right - earlier.right) < 0.3 * em
        indented = 0.7 * em < b.left - a.left < 5 * em and abs(a.left - earlier.left) < 0.5 * em
        return (justified or indented) and is_wordy(earlier.text)
    return False
