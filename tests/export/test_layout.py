import pytest

from pipeocr.export import export
from pipeocr.values.script import breadth
from support.drawing import font
from support.transcripts import Transcript


def rows_of(result):
    return export("layout", [result]).decode().splitlines()


@pytest.mark.parametrize("degrees", [0, 4, 90, 180, 263])
def test_columns_stay_aligned_whichever_way_the_page_lies(degrees):
    transcript = Transcript()
    items = [
        ("Item", "Aisle", "Price"),
        ("little illicit lilies", "", "4.50"),
        ("WOMWOM", "Nine", "1,204.00"),
    ]
    for row, (name, aisle, price) in enumerate(items):
        places = (30, name), (260, aisle), (560 - font(24).getlength(price), price)
        transcript.add(*(transcript.line(x, 30 + 36 * row, text) for x, text in places if text))
    rows = rows_of(transcript.turned(degrees)[1])
    assert [row.split() for row in rows] == [" ".join(item).split() for item in items]
    assert rows[0].index("Aisle") == rows[2].index("Nine") > len("little illicit lilies")
    assert len({len(row) for row in rows}) == 1


def test_narrow_letters_push_the_next_column_along_for_every_row():
    transcript = (
        Transcript().paragraph(30, 30, "i" * 40, "MMMM", "WWWW").paragraph(340, 30, "one", "two", "three")
    )
    rows = rows_of(transcript.result())
    assert rows[0].index("one") == rows[1].index("two") == rows[2].index("three") >= 42


def test_wide_characters_take_two_columns():
    transcript = (
        Transcript().paragraph(30, 30, "商品名称", "Tea", face="cjk").paragraph(300, 30, "first", "second")
    )
    one, two = rows_of(transcript.result())
    assert breadth(one.removesuffix("first")) == breadth(two.removesuffix("second"))


def test_indents_and_gaps_are_kept():
    transcript = (
        Transcript()
        .paragraph(130, 30, "a heading set in")
        .paragraph(30, 100, "the first line", "and another")
    )
    heading, gap, first, second = rows_of(transcript.result())
    assert heading.startswith("     ")
    assert (gap, first, second) == ("", "the first line", "and another")


def test_vertical_writing_comes_out_in_reading_order():
    transcript = Transcript()
    transcript.add(transcript.column(200, 30, "春眠不觉晓"), transcript.column(160, 30, "处处闻啼鸟"))
    assert rows_of(transcript.result()) == ["春眠不觉晓", "处处闻啼鸟"]
