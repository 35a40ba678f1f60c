import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec.structs import replace

from pipeocr.export import export
from support.transcripts import PROSE, Transcript, saying, tabulating

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
COMMENT = re.compile("<!-- [^<>]* -->\n")
MARKS = [*"\\`*_[]()<>|~&#!-+=:.$ ;", "1", "a", "amp", "---", "1. ", "<b>", "http://a.b"]


def parsed(*results):
    """The body, which is all but the comments."""
    nodes = SyntaxTreeNode(READER.parse(export("md", results).decode())).children
    assert all(COMMENT.fullmatch(node.content) for node in nodes if node.type == "html_block")
    return [node for node in nodes if node.type != "html_block"]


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


def test_an_old_result_without_tables_keeps_their_rows():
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
    assert export("md", [saying(text)]).decode() == f"<!-- page 1 -->\n\n{text}\n"


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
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
    (heading,) = parsed(saying(texts[0], role="heading", level=2))
    assert (heading.tag, plain(heading)) == ("h2", texts[0])
    (items,) = parsed(saying("• " + texts[0], role="list_item"))
    assert [plain(item.children[0]) for item in items.children] == texts[:1]
    (code,) = parsed(saying("```", *texts, role="code"))
    assert code.content.splitlines() == ["```", *texts]
    assert parsed(saying("--> " + texts[0], role="page_header")) == []


def test_without_tables_a_table_is_still_one_and_says_that_it_is_rough():
    rows = [["Item", "Count", "Price"], ["Rope", "", "4.50"]]
    result = Transcript().table(30, 30, rows).result(tables=None)
    result = replace(result, blocks=(replace(result.blocks[0], role="table"),))
    assert list(map(cells, parsed(result))) == [rows]
    assert b"option tables" in export("md", [result])


def test_a_heading_that_spans_is_put_over_each_of_its_columns():
    (table,) = tabulating(["", "Sales", ""], ["Town", "May", "June"], ["Ely", "1", "2"]).tables
    (corner, sales, covered), *rest = table.rows
    table = replace(table, rows=((corner, replace(sales, columns=2), covered), *rest), header_rows=2)
    (found,) = parsed(replace(tabulating(), tables=(table,)))
    assert cells(found) == [["Town", "Sales May", "Sales June"], ["Ely", "1", "2"]]


def test_lists_nest_and_keep_their_numbers_and_letters():
    page = Transcript()
    for row, (text, level) in enumerate([("9. Rope", 1), ("• Hemp", 2), ("(a) Dry", 3), ("10) Tar", 1)]):
        page.paragraph(30 * level, 30 + 40 * row, text, role="list_item", level=level)
    assert export("md", [page.result()]).decode().endswith("9. Rope\n   - Hemp\n     - (a) Dry\n10. Tar\n")


def test_code_keeps_its_indentation_and_its_blank_lines():
    page = (
        Transcript().paragraph(30, 30, "if a:", "b = 1", role="code").paragraph(60, 130, "c()", role="code")
    )
    text = "if a:\n    b = 1\n\n    c()"
    assert [(node.type, node.content) for node in parsed(page.result(text=text))] == [("fence", text + "\n")]


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("mod-", "els", "models"),
        ("with-", "out", "without"),
        ("high-", "ly", "highly"),
        ("well-", "known", "well-known"),
        ("state-of-", "the-art", "state-of-the-art"),
        ("anti-", "Roman", "anti-Roman"),
        ("12-", "inch", "12-inch"),
        ("timber-", "ship", "timber-ship"),
        ("pre-", "and", "pre- and"),
    ],
)
def test_a_word_is_rejoined_unless_the_hyphen_is_its_own(end, start, word):
    page = Transcript().paragraph(30, 30, f"{PROSE[0]} {end}", f"{start} {PROSE[2]}")
    assert list(map(plain, parsed(page.result()))) == [f"{PROSE[0]} {word} {PROSE[2]}"]


def test_a_paragraph_goes_on_in_the_next_column():
    page = Transcript(1500).paragraph(30, 30, *PROSE[:2]).paragraph(760, 30, *PROSE[2:])
    result = page.result()
    result = replace(result, blocks=tuple(replace(block, role="paragraph") for block in result.blocks))
    assert list(map(plain, parsed(result))) == [" ".join(PROSE)]


def numbered(tops, role):
    for number, top in enumerate(tops):
        page = Transcript(900, 1200).paragraph(30, 30, top, role=role).paragraph(30, 300, *PROSE)
        yield page.paragraph(400, 1150, str(number + 7), role="page_footer").result(page=number, page_count=9)


def test_a_header_is_said_once_in_a_comment_and_page_numbers_not_at_all():
    results = list(numbered(["Tides", "Harbours", "Tides"], "page_header"))
    assert list(map(plain, parsed(*results))) == [" ".join(PROSE)] * 3
    assert re.findall("<!-- (.*) -->", export("md", results).decode()) == [
        *["page 1", "page header: Tides", "page 2", "page header: Harbours", "page 3"]
    ]


def test_text_in_a_margin_leaves_the_body_only_when_it_repeats():
    body = parsed(*numbered(["Acme Ltd", "Acme Ltd", "Total 5", "Total 12"], "paragraph"))
    assert [text for text in map(plain, body) if len(text) < 20] == ["Acme Ltd", "Total 5", "Total 12"]


def test_a_number_that_counts_up_with_the_pages_is_kept_in_a_comment():
    text = export("md", numbered(["Invoice 1001", "Invoice 1002"], "paragraph")).decode()
    assert "\nInvoice 1001\n" in text
    assert "<!-- page header: Invoice 1002 -->" in text
