import math

import pytest
from hocr_spec import HocrValidator
from lxml import etree, html
from msgspec.structs import replace

from pipeocr.export import export
from support.drawing import bounds
from support.transcripts import PROSE, Transcript, saying, words_in


def parts(kind, *results):
    """The text and properties of each element of a class, as a browser's parser finds them."""
    return [
        (
            element.text_content().strip(),
            dict(part.split(" ", 1) for part in element.get("title").split("; ")),
        )
        for element in html.fromstring(export("hocr", results)).find_class(kind)
    ]


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_the_specification_s_validator_accepts_it(degrees, tmp_path):
    _, result = Transcript().paragraph(30, 30, *PROSE).turned(degrees)
    path = tmp_path / "page.hocr"
    path.write_bytes(
        export(
            "hocr",
            [
                replace(result, dpi=(300.0, 300.0)),
                replace(result, blocks=()),
                saying("שלום", role="code"),
            ],
        )
    )
    report = HocrValidator("standard").validate(str(path))
    assert report.is_valid(), report.format("text")
    names = etree.parse(path).xpath("//@id")
    assert len(names) == len(set(names))


def test_words_have_their_boxes_and_confidence():
    result = Transcript().paragraph(30, 30, *PROSE).result()
    assert parts("ocrx_word", result) == [
        (word.text, {"bbox": " ".join(map(str, bounds(word.quad))), "x_wconf": "98"})
        for word in words_in(result)
    ]
    assert [tuple(text.split()) for text, _ in parts("ocr_line", result)] == [
        tuple(line.split()) for line in PROSE
    ]


@pytest.mark.parametrize("degrees", [0, 5, -5])
def test_the_baseline_follows_a_skewed_line(degrees):
    _, result = Transcript().paragraph(30, 30, PROSE[0]).turned(degrees)
    ((_, line),) = parts("ocr_line", result)
    gradient, offset = map(float, line["baseline"].split())
    assert gradient == pytest.approx(math.tan(math.radians(degrees)), abs=0.003)
    assert int(line["bbox"].split()[3]) + offset == pytest.approx(result.lines[0].quad[3][1] - 5, abs=1.5)


@pytest.mark.parametrize(("degrees", "angle"), [(90, "270"), (180, "180"), (270, "90")])
def test_a_turned_line_has_its_anticlockwise_angle(degrees, angle):
    ((_, line),) = parts("ocr_line", Transcript().paragraph(30, 30, PROSE[0]).turned(degrees)[1])
    assert line["textangle"] == angle


def test_markup_and_characters_that_xml_forbids_stay_text():
    result = saying("</span><script>&lt;", "a\x00b\x1bc𠮷")
    assert [text for text, _ in parts("ocrx_word", result)] == ["</span><script>&lt;", "a�b�c𠮷"]
    assert "a�b�c𠮷" in etree.fromstring(export("hocr", [result])).xpath("string()")


def test_a_paragraph_has_its_role_and_level():
    page = html.fromstring(export("hocr", [saying("x", role="heading", level=2), saying("y", role='"><')]))
    found = [(par.get("data-role"), par.get("data-level")) for par in page.find_class("ocr_par")]
    assert found == [("heading", "2"), ('"><', None)]
