import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from pipeocr.export import export
from support.transcripts import PROSE, Transcript, saying, tabulating

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKS = [*"\\`*_[]()<>|~&#!-+=:.$ ;", "1", "a", "amp", "---", "1. ", "<b>", "http://a.b"]


def parsed(*results):
    return SyntaxTreeNode(READER.parse(export("md", results).decode())).children


def plain(node):
    """A paragraph's or a cell's text. Any markup in it is a failure."""
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    parts = node.children[0].children
    assert {part.type for part in parts} <= {"text", *breaks}
    return "".join(breaks.get(part.type, part.content) for part in parts)


def cells(table):
    return [[plain(cell) for cell in row.children] for section in table.children for row in section.children]


@pytest.mark.parametrize("degrees", [0, 5, 270])
def test_a_table_stands_between_its_paragraphs_with_empty_cells_in_place(degrees):
    rows = [["Item", "Count", "Price"], ["Rope", "", "-12.50"]]
    transcript = (
        Transcript().paragraph(30, 30, *PROSE).table(30, 200, rows).paragraph(30, 320, "Paid in full")
    )
    before, table, after = parsed(transcript.turned(degrees)[1])
    assert (plain(before), cells(table), plain(after)) == (" ".join(PROSE), rows, "Paid in full")


def test_without_tables_their_rows_are_still_rows():
    result = Transcript().table(30, 30, [["Rope", "4.50"], ["Tar", "2.00"]]).result(tables=None)
    assert list(map(plain, parsed(result))) == ["Rope 4.50\nTar 2.00"]


def test_an_address_keeps_its_lines():
    address = "Ada Quill", "14 Harbour Lane", "Port Ellen"
    assert list(map(plain, parsed(Transcript().paragraph(30, 30, *address).result()))) == ["\n".join(address)]


def test_pages_do_not_run_together():
    assert [node.type for node in parsed(tabulating(["a"]), tabulating(["b"]), saying("c"), saying("d"))] == [
        *["table"] * 2,
        *["paragraph"] * 2,
    ]


def test_harmless_marks_are_left_alone():
    text = "-12.50 for R&D, $4.50 (net) to file_name #3!"
    assert export("md", [saying(text)]).decode() == text + "\n"


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from(MARKS), max_size=6).map("".join).map(str.strip).filter(bool),
        min_size=1,
        max_size=3,
    )
)
def test_text_that_looks_like_markdown_stays_text(texts):
    (paragraph,) = parsed(saying(*texts))
    assert paragraph.type == "paragraph"
    assert plain(paragraph).split() == " ".join(texts).split()
    (table,) = parsed(tabulating(texts, texts))
    assert cells(table) == [texts, texts]
