import subprocess
import sys
import threading
from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pipeocr.export import FORMATS, export, writer
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Block, Cell, ExportFormat, Limits, Line, OcrError, Result, Table, Word
from support.drawing import Sheet, box, encoded
from support.transcripts import PROSE, Transcript, saying, tabulating

TEXTUAL = [name for name, format in FORMATS.items() if not format.needs_source]


def failure(*arguments, **settings):
    with pytest.raises(OcrError) as raised:
        export(*arguments, **settings)
    return raised.value.failure


def test_every_format_of_the_protocol_has_its_own_suffix():
    assert set(FORMATS) == set(get_args(ExportFormat))
    assert len({format.suffix for format in FORMATS.values()}) == len(FORMATS)


def test_text_has_a_form_feed_between_pages_even_blank_ones():
    blank = replace(saying("x"), text="", blocks=())
    assert export("text", [saying("one", "two"), blank, saying("三")]).decode() == "one\ntwo\n\f\f三\n"


def test_json_is_one_result_a_line():
    results = [saying("one", "two"), saying("三")]
    assert [
        msgspec.json.decode(line, type=Result) for line in export("json", results).splitlines()
    ] == results


@pytest.mark.parametrize("format", TEXTUAL)
def test_a_writer_gives_the_same_bytes_a_page_at_a_time(format):
    transcript = Transcript().paragraph(30, 30, *PROSE).table(30, 200, [["a", "b"], ["c", "d"]])
    results = [transcript.result(page=page, page_count=2) for page in range(2)]
    pages = writer(format)
    parts = [pages.head(), pages.page(results[0]), pages.page(results[1]), pages.tail()]
    assert parts[1]
    assert b"".join(parts) == export(format, iter(results))


def test_textual_formats_import_no_image_library():
    program = f"""
import sys
from pipeocr.export import writer
for format in {TEXTUAL}:
    writer(format)
print(*{{"numpy", "cv2", "PIL", "pikepdf", "pypdfium2"}} & set(sys.modules))
"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split() == []
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"width": 0}, "width"),
        ({"height": 2**60}, "height"),
        ({"width": 20}, "corner"),
        ({"page": -1}, "page"),
        ({"page": 1}, "page"),
        ({"dpi": (0.0, 300.0)}, "dpi"),
        ({"dpi": (float("nan"), 300.0)}, "dpi"),
        ({"tables": tabulating(["a", "b"], ["c"]).tables}, "rows"),
        ({"tables": tabulating(["a"]).tables * 1001}, "tables"),
    ],
)
def test_an_impossible_result_is_refused_with_its_cause(format, fields, cause):
    refused = failure(format, [replace(saying("secret"), **fields)], encoded(Sheet(400, 50).image))
    assert (refused.code, refused.stage) == ("invalid_request", "export")
    assert cause in refused.message
    assert "secret" not in refused.message


def test_what_is_missing_is_named():
    assert "hocr" in failure("docx", []).message
    assert "tables" in failure("csv", [saying("x")]).message
    assert "image" in failure("pdf", [saying("x")]).message
    with pytest.raises(OcrError, match="source"):
        writer("overlay")


@pytest.mark.parametrize("format", FORMATS)
def test_the_limits_and_cancellation_hold(format):
    transcript = (
        Transcript().paragraph(30, 30, *PROSE).table(30, 200, [["alpha", "beta"], ["gamma", "delta"]])
    )
    request = format, [transcript.result()], encoded(transcript.image)
    assert failure(*request, guard=Guard(Limits(max_export_bytes=10))).limit == "max_export_bytes"
    assert failure(*request, guard=Guard(Limits(max_regions=3))).limit == "max_regions"
    cancel = threading.Event()
    cancel.set()
    assert failure(*request, guard=Guard(cancel=cancel)).code == "cancelled"


quads = st.tuples(*[st.tuples(st.integers(0, 60), st.integers(0, 40))] * 4)
texts = st.text(max_size=6)


def few(parts):
    return st.lists(parts, max_size=3).map(tuple)


lines = st.builds(
    Line, texts, st.just(0.5), quads, few(st.builds(Word, texts, st.just(0.5), quads)), st.booleans()
)
rows = st.none() | few(few(st.integers(0, 3)))
roles = st.sampled_from([None, "paragraph", "heading", "list_item", "code", "table", "page_header", "<new>"])
tables = st.builds(Table, quads, few(st.just(())) | few(st.tuples(st.builds(Cell, texts, quads))))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    few(st.builds(Block, quads, few(lines), rows=rows, role=roles, level=st.integers(0, 10**9))), few(tables)
)
def test_any_shapes_and_any_text_on_the_page_can_be_exported(blocks, tables):
    result = Result(0, 1, 60, 40, None, 0, "", blocks, (), tables)
    assert export("md", [replace(result, tables=None)]).startswith(b"<!-- page 1 -->")
    source = encoded(Sheet(60, 40).image)
    for format in FORMATS:
        assert len(export(format, [result], source)) < 100_000


def test_padding_is_bounded_however_far_apart_the_lines_claim_to_be():
    quads = [box(x, y, x + 1, y + 1) for y in (0, 9_000_000) for x in (0, 9_000_000)]
    block = Block(quads[0], tuple(Line("word", 1, quad, ()) for quad in quads))
    assert len(export("layout", [Result(0, 1, 10**7, 10**7, None, 0, "", (block,), ())])) < 2000
