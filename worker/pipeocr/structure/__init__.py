"""Says what each block is, from its type, its place on the page and how it begins."""

from collections.abc import Iterable
from functools import cache, partial
from math import inf

from pipeocr.values.text import INDENT, LARGER, MOST, SOME, Direction, Row, Run, extent
from pipeocr.values.upright import UprightPage
from pipeocr.values.wording import BULLET, CAPTION, CLAUSE_END, FOOTNOTE, ITEM, SECTION, is_figure

from .blocks import Draft, paragraphs, spaced_apart
from .listings import mark_code
from .margins import mark_margins
from .style import DIFFERENT, FEWEST_LETTERS, Measure, Style, body_style, style_of, with_bullets

# The least height of a heading at each level but the deepest, against that of the body.
HEADING_SIZES = LARGER**2, LARGER, DIFFERENT
HEADING_ROWS = 3


def blocks_of(stretches: Iterable[list[Row]], page: UprightPage) -> list[Draft]:
    """The blocks in stretches of rows, each with its role."""
    measure = cache(partial(style_of, page=page))
    unlike = partial(_are_unlike, measure)
    groups = [Draft.of(rows) for stretch in stretches for rows in spaced_apart(stretch, unlike)]
    starts = [row[0] for group in groups for row in group.rows if len(row) == 1]
    marked = with_bullets(starts, page) | {run for run in starts if ITEM.match(run.text)}
    mark_code(groups, marked, measure)
    body = body_style(groups, measure)
    blocks: list[Draft] = []
    for group in groups:
        blocks += [group] if group.role == "code" else paragraphs(group.rows, marked)
    _, top, _, bottom = extent(blocks)
    for at, block in enumerate(blocks):
        if block.role == "code":
            continue
        if CAPTION.match(block.text):
            block.role = "caption"
        elif block.is_tabular:
            block.role = "table"
        elif _is_footnote(block, (block.bottom - top) / (bottom - top), measure, body):
            block.role = "footnote"
        elif _is_phrase(block) and _stands_out(block, blocks[at + 1 : at + 2], measure(block.main), body):
            block.role, block.level = "heading", _level(block, measure(block.main), body)
    mark_margins(blocks, page, measure, body)
    _nest_items(blocks)
    return blocks


def _are_unlike(measure: Measure, a: Run, b: Run) -> bool:
    """Whether the first is bolder, the second opens a section, or they lie apart in other type."""
    if SECTION.match(b.text):
        return True
    if ITEM.match(a.text) and b.top > a.bottom + a.size and b.left > a.left + INDENT * a.em:
        return True  # Too far in to be the rest of an item.
    if min(len(a.text), len(b.text)) < FEWEST_LETTERS or (measure(a).pitch and measure(b).pitch):
        return False
    upper, lower = measure(a), measure(b)
    other = bool(upper.pitch or lower.pitch) or lower.stem > LARGER * upper.stem
    return upper.stem > LARGER * lower.stem or (other and b.top > a.bottom + a.size)


def _is_footnote(block: Draft, depth: float, measure: Measure, body: Style) -> bool:
    """It lies low and starts with a number or a sign. It is in small type, or the last line."""
    if depth < MOST or not FOOTNOTE.match(block.text):
        return False
    signed = block.text[0] in "*†‡" and depth == 1
    return signed or measure(block.main).height * DIFFERENT < body.height


def _is_phrase(block: Draft) -> bool:
    """Whether it is worded as a heading could be."""
    text = block.text
    if CLAUSE_END.search(text) or BULLET.match(text) or text[0].islower() or " = " in text:
        return False
    alone = len(block.rows) <= HEADING_ROWS and all(
        len(row) == 1 or is_figure(row[0].text) for row in block.rows
    )
    return (
        alone
        and block.main.direction is not Direction.ASKEW
        and sum(map(str.isalpha, text)) > max(1, SOME * len(text))
    )


def _stands_out(block: Draft, following: list[Draft], style: Style, body: Style) -> bool:
    """Whether it is larger or bolder than the body, or in capitals over a paragraph."""
    larger = style.height > (1 if SECTION.match(block.text) else DIFFERENT) * body.height
    prose = any(len(b.rows) > HEADING_ROWS and not b.is_tabular for b in following)
    return larger or (
        not style.pitch and (style.stem > LARGER * body.stem or (prose and block.text.isupper()))
    )


def _level(heading: Draft, style: Style, body: Style) -> int:
    if numbered := SECTION.match(heading.text):
        return numbered[0].count(".") + 1
    return 1 + sum(style.height < least * body.height for least in HEADING_SIZES)


def _nest_items(blocks: list[Draft]) -> None:
    """An item lies one level below each earlier item of its list whose text starts further to the left."""
    outer: list[float] = []
    for block in blocks:
        first = block.rows[0][0]
        # Measured after the marker, because one bullet may have been read and the next not.
        start = first.left + first.em * bool(BULLET.match(first.text)) if block.role == "list_item" else -inf
        outer = [left for left in outer if 1 < (start - left) / first.em < 2 * INDENT * len(outer)]
        if block.role == "list_item":
            outer.append(start)
            block.level = len(outer)
