"""A PDF's own text comes out where the page shows it, and nowhere else."""

import io

import numpy as np
import pikepdf
import pytest
from fontTools.pens.qu2cuPen import Qu2CuPen
from fontTools.pens.recordingPen import RecordingPen
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name

from pipeocr import Limits, OcrError, Options
from pipeocr.export import export
from support.decoding import decode
from support.drawing import bounds, box, font, page_of
from support.files import add_page, pdf_image, saved, set_pdf
from support.pdfs import pdftotext

LINES = ["Invoice Il1-O0: rn/m, 5S & {x_y}", "The harbour master wrote it down."]
SCALE = 200 / 72


def drawn(content, objects=None, change=None, **entries):
    document = pikepdf.new()
    images = {name: pdf_image(document, image) for name, image in (objects or {}).items()}
    page = add_page(document, (300, 100), content, images, **entries)
    if change:
        change(document, page)
    return saved(document)


def at(x, y, text, state="", size=12):
    return f" q {state} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


def sources(result):
    return {line.source for line in result.lines}


def test_text_is_exact_and_all_its_ink_lies_in_its_words(engine):
    data = set_pdf(*LINES, face="italic")
    result = engine.read(data, Options(characters=True))
    assert (result.text.split(), sources(result), result.warnings) == (" ".join(LINES).split(), {"pdf"}, ())
    pixels = decode(data).pixels.copy()
    for word in (word for line in result.lines for word in line.words):
        assert "".join(character.text for character in word.characters) == word.text
        left, top, right, bottom = bounds(word.quad)
        pixels[top:bottom, left:right] = 255
    assert pixels.min() > 200


def test_an_option_reads_the_pixels_instead(engine):
    result = engine.read(set_pdf(LINES[1]), Options(pdf_text="ignore"))
    assert (result.text, sources(result)) == (LINES[1], {"pixels"})


def test_a_picture_beside_the_text_is_read_as_well(engine):
    data = drawn(at(12, 80, "Typed heading") + "150 0 0 40 12 10 cm /I Do", {"I": page_of("Scanned words")})
    assert [(line.text, line.source) for line in engine.read(data).lines] == [
        ("Typed heading", "pdf"),
        ("Scanned words", "pixels"),
    ]


def test_an_emptied_table_is_not_read_but_what_is_drawn_in_one_is(engine):
    grid = "".join(f"{20 + 60 * x} {10 + 28 * y} 60 28 re S " for x in range(3) for y in range(3))
    grid += at(24, 76, "Harbour") + at(84, 48, "Ships") + "q 0 0.5 0.7 rg 205 10 90 40 re f Q "
    result = engine.read(drawn(grid), Options(diagnostics=True))
    assert (result.text.split(), result.warnings, result.diagnostics.rejected) == (
        ["Harbour", "Ships"],
        (),
        (),
    )
    assert (
        "4471"
        in engine.read(drawn(grid + "56 0 0 24 142 12 cm /I Do", {"I": page_of("4471", margin=4)})).text
    )


def outlined(text, x, y):
    """Operators that fill each letter's outline at 14 points, as a design program leaves text."""
    source, operators = TTFont(font(10).path), []
    for letter in text:
        glyph = source.getGlyphSet()[source.getBestCmap()[ord(letter)]]
        glyph.draw(Qu2CuPen(pen := RecordingPen(), 1, all_cubic=True))
        names = {"moveTo": "m", "lineTo": "l", "curveTo": "c", "closePath": "h"}
        steps = (
            " ".join(f"{a:.0f} {b:.0f}" for a, b in points) + f" {names[kind]}" for kind, points in pen.value
        )
        operators.append(f"q {14 / 2048:f} 0 0 {14 / 2048:f} {x:f} {y} cm {' '.join(steps)} f Q")
        x += 14 * glyph.width / 2048
    return " ".join(operators)


def test_outlines_clipping_text_and_tiles_are_read_from_the_pixels(engine):
    def with_tile(document, page):
        entries = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 300, "YStep": 100}
        tile = document.make_stream(at(12, 30, "Bill to-day").encode(), BBox=[0, 0, 300, 100], **entries)
        tile.Resources = Dictionary(Font=page.Resources.Font)
        page.Resources.Pattern = Dictionary(P=tile)

    for content in (
        outlined("Bill to-day", 12, 30),
        "q BT 7 Tr /F 14 Tf 12 30 Td (Bill to-day) Tj ET 0 20 200 30 re f Q",
        "/Pattern cs /P scn 0 0 300 60 re f",
    ):
        assert engine.read(drawn(at(12, 80, "Typed") + content, change=with_tile)).text.split() == [
            "Typed",
            "Bill",
            "to-day",
        ]


def with_hidden_layer(document, page):
    layer = document.make_indirect(Dictionary(Type=Name.OCG, Name="Notes"))
    document.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    page.Resources.Properties = Dictionary(L=layer)
    page.Resources.ExtGState = Dictionary(Clear=Dictionary(ca=0))


SECRET = "secret 4471"
HIDDEN = {
    "white": at(12, 30, SECRET, "1 g"),
    "nearly white": at(12, 30, SECRET, "0.98 g"),
    "invisible": at(12, 30, SECRET, "3 Tr"),
    "transparent": at(12, 30, SECRET, "/Clear gs"),
    "in a hidden layer": f"/OC /L BDC {at(12, 30, SECRET)} EMC",
    "under a black bar": at(12, 30, SECRET) + "10 25 120 18 re f",
    "on a black bar": "10 25 120 18 re f" + at(12, 30, SECRET),
    "under a white box": at(12, 30, SECRET) + "q 1 g 10 25 120 18 re f Q",
    "under a picture": at(12, 30, SECRET) + "q 120 0 0 18 10 25 cm /I Do Q",
    "clipped": at(12, 30, SECRET, "0 0 5 5 re W n"),
    "off the page": at(-200, 30, SECRET) + at(12, 130, SECRET),
    "minute": at(12, 30, SECRET, size=1),
    "white, beneath other text": at(13, 70, SECRET, "1 g"),
    "small, beneath other text": at(13, 72, SECRET, "1 g", size=4),
    "painted out and written over": at(12, 68, SECRET) + "q 1 g 10 60 120 22 re f Q",
}


@pytest.mark.parametrize("how", HIDDEN)
def test_hidden_text_does_not_come_out(engine, how):
    data = drawn(HIDDEN[how] + at(12, 70, "Shown in full"), {"I": page_of(" ")}, with_hidden_layer)
    result = engine.read(data)
    assert [(line.text, line.source) for line in result.lines] == [("Shown in full", "pdf")]


def test_a_redaction_takes_out_only_what_it_covers(engine):
    result = engine.read(drawn(at(12, 50, "Paid to Ada Quill in March") + "52 46 52 15 re f"))
    assert result.text.split() == ["Paid", "to", "in", "March"]


def test_light_text_a_shadow_and_an_underlined_name_come_out_once(engine):
    content = "0 60 300 40 re f" + at(12, 75, "Light on dark", "1 g")
    content += at(12.6, 39.4, "With a shadow", "0.6 g") + "".join(at(200 + 9 * n, 5, "") for n in range(6))
    content += at(12, 40, "With a shadow") + at(12, 15, "john_doe") + "12 12.5 52 1.8 re f"
    assert engine.read(drawn(content)).text.split() == [
        "Light",
        "on",
        "dark",
        "With",
        "a",
        "shadow",
        "john_doe",
    ]


LETTERS = "abcdefghijklmnopqrstuvwxyz"
GARBLINGS = {
    "shifted": dict(zip(LETTERS, LETTERS[1:] + "a", strict=True)),
    "private": {letter: chr(0xE000 + n) for n, letter in enumerate(LETTERS)},
    "punctuation": {letter: chr(33 + n % 15) for n, letter in enumerate(LETTERS)},
    "chinese": {letter: chr(0x4E00 + 7 * n) for n, letter in enumerate(LETTERS)},
    "thai": {letter: chr(0x0E01 + n) for n, letter in enumerate(LETTERS)},
    "two digits swapped": {"3": "8", "8": "3"},
    "one letter wrong": {"w": "k"},
}


@pytest.mark.parametrize("how", GARBLINGS)
def test_garbled_text_is_read_from_the_pixels(engine, how):
    lines = ["The harbour master wrote down every ship", "with 380 barrels and 1834 planks aboard"]
    result = engine.read(set_pdf(*lines, meanings=GARBLINGS[how]))
    assert result.text.split() == " ".join(lines).split()
    assert "pixels" in sources(result)


@pytest.mark.parametrize(
    "meanings",
    [{}, {"ﬁ": "i", "ﬂ": "l"}, {"ﬁ": "f", "ﬂ": "f"}, {"ﬁ": "\ufffd", "ﬂ": "\ue001"}, {"ﬁ": "Þ", "ﬂ": "ß"}],
)
def test_ligatures_are_spelt_out_whatever_the_file_calls_them(engine, meanings):
    data = set_pdf(
        "A signiﬁcant ﬂood in the ﬁeld", "was brieﬂy deﬁned as final", meanings=meanings, face="serif"
    )
    result = engine.read(data)
    assert result.text == "A significant flood in the field\nwas briefly defined as final"
    assert sum(len(line.words) for line in result.lines if line.source == "pixels") <= 1


@pytest.mark.parametrize(
    "text",
    [
        "Начальник порта записал каждый корабль",
        "Ο λιμενάρχης κατέγραψε κάθε πλοίο",
        "Tiếng Việt được viết ở đây",
        "ნავსადგურის უფროსი წერს",
    ],
)
def test_other_scripts_come_from_the_file(engine, text):
    result = engine.read(set_pdf(text))
    assert (result.text, sources(result), result.warnings) == (text, {"pdf"}, ())


@pytest.mark.parametrize("meaning", ["n", "¦", "\uf0b7"])
def test_a_bullet_is_one_whatever_its_code(engine, meaning):
    assert engine.read(set_pdf("• First item", meanings={"•": meaning})).text == "• First item"


def test_an_arabic_ligature_keeps_its_order(engine):
    for meanings in ({}, {"\ufefb": "لا"}):
        assert engine.read(set_pdf("\ufee1\ufefb\ufeb3", meanings=meanings)).text == "سلام"


def test_right_to_left_text_comes_in_the_order_in_which_it_is_typed(engine):
    (line,) = engine.read(set_pdf("(בוט) 2024 םלוע םולש")).lines
    assert (line.text, line.right_to_left) == ("שלום עולם 2024 (טוב)", True)
    assert bounds(line.words[0].quad)[0] > bounds(line.words[1].quad)[2]


@pytest.mark.parametrize("pdf_text", ["auto", "ignore"])
@pytest.mark.parametrize("encoding", ["H", "V"])
def test_chinese_in_a_font_that_is_not_embedded_is_there_unless_it_is_hidden(engine, encoding, pdf_text):
    def with_font(document, page):
        page.Resources.Font.F = pikepdf.Object.parse(
            b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-%s/DescendantFonts[<<"
            b"/Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor<</Flags 6>>"
            b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>" % encoding.encode()
        )

    shown, hidden = (f"<{text.encode('utf-16-be').hex()}> Tj ET" for text in ("港务长记下了", "机密文件"))
    data = drawn(f"BT /F 12 Tf 30 85 Td {shown} 1 g BT /F 12 Tf 200 60 Td {hidden}", change=with_font)
    (line,) = engine.read(data, Options(pdf_text=pdf_text)).lines
    assert (line.text, line.vertical) == ("港务长记下了", encoding == "V")


def test_styles_notes_and_accents(engine):
    def with_fonts(document, page):
        for key, name in ("B", "Times-Bold"), ("I", "Times-Italic"), ("M", "Courier"):
            page.Resources.Font[f"/{key}"] = Dictionary(
                Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}")
            )

    content = (
        r"BT 12 50 Td /B 12 Tf (Bold ) Tj /I 12 Tf (slanted ) Tj /M 12 Tf (code ) Tj /F 12 Tf "
        r"[(caf\302) 440 (e century.)] TJ /F 8 Tf 4 Ts (12) Tj ET"
    )
    (line,) = engine.read(drawn(content, change=with_fonts)).lines
    assert line.text == "Bold slanted code café century.¹²"
    styles = [(word.bold, word.italic, word.monospaced) for word in line.words[:4]]
    assert np.array_equal(styles, np.eye(4, 3))


def test_words_are_found_by_their_places_and_not_by_the_files_order(engine):
    content = "".join(
        at(12 + 7.2 * n, 50, letter) for n, letter in reversed(list(enumerate("base 24 bound")))
    )
    assert engine.read(drawn(content)).text == "base 24 bound"
    assert engine.read(drawn(at(12, 50, "WIDELY SPACED", "3 Tc"))).text == "WIDELY SPACED"
    spaced = "".join(at(x, 50, it) for x, it in zip((12, 23, 34, 45, 60, 71, 82), "ABEKPSV", strict=True))
    assert engine.read(drawn(spaced)).text == "ABEK PSV"
    assert engine.read(drawn(at(12, 50, "set on a slant", "1 0 0.3 1 0 0 cm"))).text == "set on a slant"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_page_says_so_unless_the_turn_is_given(engine, turn):
    with pikepdf.open(io.BytesIO(set_pdf(*LINES))) as document:
        document.pages[0].Rotate = turn
        data = saved(document)
    result = engine.read(data)
    assert (result.text.split(), result.rotation) == (" ".join(LINES).split(), 360 - turn)
    assert engine.read(data, Options(rotate="none")).rotation == 0


def test_options_hold_as_they_do_for_pixels(engine):
    data = drawn(at(12, 70, "Account 2041") + at(12, 30, "Total 15.65") + at(200, 30, "Paid"))
    top, right = box(0, 0, 300 * SCALE, 50 * SCALE), box(150 * SCALE, 0, 300 * SCALE, 100 * SCALE)
    assert engine.read(data, Options(regions=(top,))).text == "Account 2041"
    assert engine.read(data, Options(exclude=(top, right))).text == "Total 15.65"
    assert engine.read(data, Options(regions=())).text == ""
    digits = engine.read(data, Options(allowlist="0123456789."))
    assert set(digits.text) <= set("0123456789. \n")
    assert {"2041", "15.65"} <= set(digits.text.split())
    assert [len(line.words) for line in engine.read(data, Options(words="line")).lines] == [1, 1, 1]
    assert sources(engine.read(data, Options(words="none"))) == {"pdf"}


def test_a_searchable_copy_differs_only_where_the_text_was_wrong(engine):
    for meanings in ({}, {"ﬁ": "i"}):
        data = set_pdf("A signiﬁcant tide", *LINES, meanings=meanings, face="serif")
        copy = export("pdf", [engine.read(data)], data)
        assert (copy == data) == (not meanings)
    assert pdftotext(copy).split() == ["A", "significant", "tide", *" ".join(LINES).split()]


@pytest.mark.parametrize(
    ("limit", "value"), [("max_regions", 1), ("max_text_units", 20), ("max_line_width", 500)]
)
def test_limits_hold(engine, limit, value):
    with pytest.raises(OcrError) as raised:
        engine.read(set_pdf(*LINES), limits=Limits(**{limit: value}))
    assert raised.value.failure.limit == limit
