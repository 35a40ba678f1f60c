import subprocess

from msgspec.structs import replace
from pytesseract.pytesseract import file_to_dict

from pipeocr.export import export
from support.drawing import bounds, encoded
from support.toolchains import need
from support.transcripts import PROSE, Transcript, saying, words_in


def table_of(tsv):
    """Parsed as pytesseract parses Tesseract's."""
    found = file_to_dict(tsv.decode(), "\t", -1)
    return [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)]


def test_it_matches_tesseract_s_own_row_for_row():
    need("tesseract")
    transcript = Transcript().paragraph(30, 30, *PROSE[:2])
    command = ["tesseract", "stdin", "stdout", "--psm", "6", "tsv"]
    theirs = table_of(
        subprocess.run(command, input=encoded(transcript.image), capture_output=True, check=True).stdout
    )
    ours = table_of(export("tsv", [transcript.result()]))
    for our, their in zip(ours, theirs, strict=True):
        assert list(our) == list(their)
        assert all(our[name] == their[name] for name in our if name.endswith("_num") or name == "level")
        assert all(abs(our[name] - their[name]) < 14 for name in ("left", "top", "width", "height"))
        assert (our["conf"] == -1) == (their["conf"] == -1)


def test_words_have_their_boxes_and_pages_their_numbers():
    _, result = Transcript().paragraph(30, 30, *PROSE).turned(7)
    rows = table_of(export("tsv", [replace(result, page=page, page_count=9) for page in (2, 6)]))
    assert [row["page_num"] for row in rows if row["level"] == 1] == [3, 7]
    assert [
        (
            row["text"],
            row["conf"],
            (row["left"], row["top"], row["left"] + row["width"], row["top"] + row["height"]),
        )
        for row in rows
        if row["level"] == 5
    ] == [(word.text, 98, bounds(word.quad)) for word in words_in(result)] * 2


def test_a_line_read_without_words_is_one_word():
    transcript = Transcript()
    transcript.add(replace(transcript.line(30, 30, "Total 4.50"), words=()))
    assert table_of(export("tsv", [transcript.result()]))[-1]["text"] == "Total 4.50"


def test_text_cannot_start_a_field_or_a_row():
    assert table_of(export("tsv", [saying("a\tb\nc\u2028d")]))[-1]["text"] == "a b c d"
