"""Results that release 0.1.0 stored, or that its hosts send back, have no rows and no directions."""

import msgspec
import pytest
from msgspec.structs import replace

from pipeocr.export import export
from pipeocr.export.upgrade import upgraded
from pipeocr_protocol import Result
from support.drawing import encoded
from support.transcripts import PROSE, Transcript

PAGE = Transcript().paragraph(30, 30, *PROSE).table(30, 200, [["1", "1", "2"], ["1", "", "1"]])
PAGE.paragraph(30, 300, "שלום עולם")


def as_stored(result):
    fields = msgspec.to_builtins(result)
    for block in fields["blocks"]:
        del block["rows"]
        for line in block["lines"]:
            line.pop("right_to_left", None)
    return msgspec.convert(fields, Result)


@pytest.mark.parametrize("format", ["layout", "md", "hocr", "pdf"])
def test_an_old_result_exports_as_a_new_one_does(format):
    result, source = PAGE.result(), encoded(PAGE.image)
    assert as_stored(result) != result
    assert export(format, [as_stored(result)], source) == export(format, [result], source)


def test_rows_are_found_again_after_a_program_has_removed_lines():
    result = PAGE.result()
    table = replace(result.blocks[1], lines=result.blocks[1].lines[:-1])
    assert upgraded(replace(result, blocks=(result.blocks[0], table))).blocks[1].rows == ((0, 1, 2), (3,))


def test_lines_that_are_not_in_the_text_are_a_row_each():
    assert upgraded(replace(as_stored(PAGE.result()), text="")).blocks[1].rows == (
        (0,),
        (1,),
        (2,),
        (3,),
        (4,),
    )
