"""Finds program code, and measures its indentation."""

from itertools import pairwise

from pipeocr.values.text import SOME, WIDEST_PITCH, Run
from pipeocr.values.wording import SYNTAX, is_wordy

from .blocks import Draft
from .style import Measure


def mark_code(groups: list[Draft], marked: set[Run], measure: Measure) -> None:
    """Monospaced type is code where there is little of it, or where it has the signs of a program."""
    even = {group for group in groups if _is_monospaced(group, measure) and group.rows[0][0] not in marked}
    even -= {a for a, b in pairwise(groups) if b not in even and _is_term(a, b)}
    rows = [row for group in groups if measure(group.main).pitch for row in group.text.split("\n")]
    typewritten = sum(map(len, rows)) > SOME * sum(len(group.text) for group in groups)
    if typewritten and sum(bool(SYNTAX.search(row)) for row in rows) < SOME * len(rows):
        return
    listings: list[list[Draft]] = []
    for above, group in pairwise(groups[:1] + groups):
        follows = listings and listings[-1][-1] is above and _is_under(group, above)
        if group in even and follows:
            listings[-1].append(group)
        elif group in even:
            listings.append([group])
    for listing in listings:
        left, pitch = min(group.left for group in listing), measure(listing[0].main).pitch
        for group in listing:
            indents = [round((row[0].left - left) / pitch) for row in group.rows]
            texts = zip(indents, group.text.split("\n"), strict=False)
            group.role, group.text = "code", "\n".join(" " * indent + text for indent, text in texts)


def _is_monospaced(group: Draft, measure: Measure) -> bool:
    """One monospaced column does not make a table a program, nor one such line a paragraph."""
    first = group.rows[0][0]
    if not measure(group.main).pitch or (group.is_tabular and not SYNTAX.search(group.main.text)):
        return False
    return bool(measure(first).pitch) or not is_wordy(first.text)


def _is_term(term: Draft, below: Draft) -> bool:
    """Whether an explanation is indented under a line or two, as in a list of options."""
    return _is_under(below, term) and len(term.rows) <= 2 and below.left > term.left + term.size


def _is_under(lower: Draft, upper: Draft) -> bool:
    return 0 < lower.top - upper.bottom < WIDEST_PITCH * upper.size
