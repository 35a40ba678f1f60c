"""Groups rows into blocks: paragraphs, the items of a list, and the parts of a receipt or a form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from pipeocr.values.text import (
    BROAD_GAP,
    FLUSH,
    INDENT,
    LARGER,
    SOME,
    TALL,
    WIDEST_PITCH,
    B,
    Row,
    Run,
    TextBox,
    extent,
)
from pipeocr.values.wording import SENTENCE_END, is_wordy


@dataclass(slots=True, eq=False)
class Draft(TextBox):
    """A block, before its lines and its quad are made."""

    rows: list[Row]
    # The longest run, which stands for the block's type.
    main: Run
    text: str
    role: str = "paragraph"
    level: int | None = None

    @classmethod
    def of(cls, rows: list[Row], role: str = "paragraph") -> "Draft":
        runs = [run for row in rows for run in row]
        main, text = longest(runs), "\n".join([" ".join([run.text for run in row]) for row in rows])
        return cls(*extent(runs), main.size, rows, main, text, role)

    @property
    def is_tabular(self) -> bool:
        return 2 * sum(len(row) > 1 for row in self.rows) > max(2, len(self.rows))


def spaced_apart(rows: list[Row], unlike: Callable[[Run, Run], bool]) -> Iterator[list[Row]]:
    """Part the rows at each step down that is clearly longer than those near it, or than any line spacing.

    A change to `unlike` type parts them too, where there is room between them or the first is a short line.
    """
    leads = list(map(longest, rows))
    pitches = [b.middle - a.middle for a, b in pairwise(leads)]
    kinds = [min(len(a), len(b), 2) for a, b in pairwise(rows)]
    tight = sorted(pitches)[int(SOME * len(pitches))] if pitches else 0
    right, start = max(lead.right for lead in leads), 0
    for at, (a, b) in enumerate(pairwise(leads)):
        pitch, size, cells = pitches[at], max(a.size, b.size), kinds[at]
        least = min(a.size, b.size)
        # Steps of less than a line are between the parts of a formula, or to a cell that is centred.
        near = range(max(at - 2, 0), min(at + 3, len(pitches)))
        usual = min([pitches[n] for n in near if pitches[n] > least and kinds[n] >= cells], default=pitch)
        # Paragraphs of one short line each show no spacing of their own.
        if (
            cells == 1
            and least < tight < usual
            and a.right < right - INDENT * a.em
            and not b.text[0].islower()
        ):
            usual = tight
        # The rows of a table may lie twice as far apart as lines of text.
        spaced = pitch > min(WIDEST_PITCH * size * cells, max(usual + size / 2, (1 + SOME) * usual))
        alone = cells == 1 and (pitch > 2 * size or (at - start < 2 and a.right < b.right - INDENT * b.em))
        if spaced or a.direction != b.direction or (alone and unlike(a, b)):
            yield rows[start : at + 1]
            start = at + 1
    yield rows[start:]


def paragraphs(rows: list[Row], marked: set[Run]) -> Iterator[Draft]:
    """Part evenly spaced rows at an item, at other type, and where a paragraph starts."""
    right = max(row[-1].right for row in rows)
    start, in_list = 0, rows[0][0] in marked
    for at in range(1, len(rows)):
        a, b = rows[at - 1][-1], rows[at][0]
        # Within a sentence, a number or a dash may come first on a line by chance.
        set_off = max(right - a.right, b.left - rows[at - 1][0].left) > INDENT * a.em
        item = b in marked and (in_list or set_off or bool(SENTENCE_END.search(a.text)))
        alone = len(rows[at - 1]) == len(rows[at]) == 1
        if item or (alone and (_changes_type(a, b) or _starts_paragraph(rows, at, in_list))):
            yield Draft.of(rows[start:at], "list_item" if in_list else "paragraph")
            start, in_list = at, item
    yield Draft.of(rows[start:], "list_item" if in_list else "paragraph")


def longest(boxes: list[B]) -> B:
    return boxes[0] if len(boxes) == 1 else max(boxes, key=lambda box: box.right - box.left)


def _changes_type(a: Run, b: Run) -> bool:
    """Height and width are each a rough guide to the size of type, so they are weighed together."""
    ratio = a.size * a.em / (b.size * b.em)
    return max(ratio, 1 / ratio) > TALL and max(a.size / b.size, b.size / a.size) ** 2 > LARGER


def _starts_paragraph(rows: list[Row], at: int, in_list: bool) -> bool:
    """Whether, after the end of a sentence, a line is indented or follows a short line of justified text."""
    earlier, a, b, later = (
        rows[max(at - 2, 0)][0],
        rows[at - 1][0],
        rows[at][0],
        rows[min(at + 1, len(rows) - 1)][0],
    )
    if not (SENTENCE_END.search(a.text) and is_wordy(b.text)):
        return False
    indent, full = b.left - min(a.left, later.left), b.right > max(earlier.right, later.right) - INDENT * b.em
    # The second line of an item hangs, and a centred line is short at both ends.
    if (
        BROAD_GAP * b.em < indent < 2 * INDENT * b.em
        and b.left > a.left - FLUSH * b.em
        and full
        and not in_list
    ):
        return True
    return a.right < earlier.right - 2 * b.em and abs(b.right - earlier.right) < FLUSH * b.em
