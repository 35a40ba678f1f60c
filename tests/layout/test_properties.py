"""What holds for any lines at all, however strangely they lie."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.layout import arrange
from pipeocr.values.geometry import is_convex, rectangle, to_quads
from pipeocr_protocol import Line, Word
from support.drawing import box

WIDTH, HEIGHT = 600, 400
PAGE = np.full((HEIGHT, WIDTH), 255, np.uint8)
PAGE[::60] = PAGE[:, ::100] = 0
TEXTS = ["river", "the", "Morning", "1", "12.50", "•", "2.", "城市生活今天天气", "Name:", "$", "-"]


@st.composite
def lines(draw):
    size = draw(st.sampled_from([10, 10, 10, 1, 14, 60]))
    x, y = draw(st.integers(0, 11)) * 50, draw(st.integers(0, 26)) * 15
    angle = np.radians(draw(st.sampled_from([0] * 12 + [2, -15, 45, 90, 180, 270])))
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    vertical = draw(st.integers(0, 9)) == 9

    def quad(start, stop):
        shape = rectangle(0, start, size, stop) if vertical else rectangle(start, 0, stop, size)
        return to_quads(shape @ axes + (x, y), WIDTH, HEIGHT)[0]

    words, at = [], 0
    for text in draw(st.lists(st.sampled_from(TEXTS), min_size=1, max_size=6)):
        words.append(Word(text, 0.9, quad(at, stop := at + len(text) * size / 2)))
        at = stop + size * draw(st.sampled_from([0.3, 0.3, 0.3, -0.2, 1, 4]))
    measured = draw(st.integers(0, 9)) < 9
    return Line(" ".join(word.text for word in words), 0.9, quad(0, stop), tuple(words) * measured, vertical)


def arranged(lines, rotation=0, right_to_left=False, pixels=PAGE):
    return arrange(
        lines, pixels, order="reading", rotation=rotation, tables=True, right_to_left=right_to_left
    )


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(lines(), max_size=40, unique_by=lambda line: (line.quad, line.text)),
    st.sampled_from([0, 90, 180, 270]),
    st.booleans(),
    st.sampled_from([PAGE, np.full_like(PAGE, 255)]),
)
def test_nothing_is_lost_doubled_misshapen_or_left_to_the_order_of_the_input(
    given, rotation, mirrored, pixels
):
    result = arranged(given, rotation, mirrored, pixels)
    assert result == arranged(given[::-1], rotation, mirrored, pixels)

    out = [line for block in result.blocks for line in block.lines]
    assert Counter(word for line in out for word in line.words) == Counter(w for n in given for w in n.words)
    assert sorted(result.text.split()) == sorted(" ".join(line.text for line in given).split())
    rows = [[block.lines[at].text for at in row] for block in result.blocks for row in block.rows]
    assert [text for row in rows for text in row] == [line.text for line in out]
    assert [row.split() for row in result.text.split("\n") if row] == [" ".join(row).split() for row in rows]

    cells = [cell for table in result.tables for row in table.rows for cell in row]
    assert all(len({len(row) for row in table.rows}) == 1 for table in result.tables)
    assert Counter("".join(cell.text for cell in cells).replace(" ", "")) <= Counter(result.text)

    quads = np.array([part.quad for part in (*result.blocks, *out, *result.tables, *cells)]).reshape(-1, 4, 2)
    assert is_convex(quads).all()
    assert ((quads >= 0) & (quads <= (WIDTH, HEIGHT))).all()


def test_columns_within_columns_to_any_depth_are_all_read():
    text, depth = "the river runs under the bridge to the sea", 100
    given = []
    for step in range(depth):
        x, y = 30 * step, 30 * step
        quads = [box(x, y, 30 * depth + 200, y + 2)]
        quads += [box(x, top, x + 25, top + 2) for top in (y + 9, y + 11, y + 13, 30 * depth)]
        given += [Line(text, 0.9, quad, ()) for quad in quads]
    assert arranged(given).text.count(text) == len(given)
