"""What a PDF says of itself: its text, its signatures and the standards that it meets."""

import io

import pikepdf
import pytest
from fontTools.ttLib import TTFont
from msgspec.structs import replace
from pikepdf import Dictionary, Name

from pipeocr import Options
from pipeocr.export import export
from pipeocr.export.pdf import frames
from pipeocr_protocol import OcrError, PageWarning
from support.drawing import box, encoded
from support.files import saved, set_pdf
from support.pdfs import assert_sound, pdftotext, rendered, selectable_words
from support.transcripts import PROSE, Transcript

LETTER = Transcript(760, 300).paragraph(30, 20, *PROSE)
SHIFTED = {letter: chr(ord(letter) + 1) for letter in "abcdefghijklmnopqrstuvwxy"}
PDF_A = "{http://www.aiim.org/pdfa/ns/id/}"


def scan():
    return pikepdf.open(io.BytesIO(encoded(LETTER.image, "PDF")))


def assert_says_only(pdf, text):
    assert pdftotext(pdf).split() == text.split()
    assert [word for word, _ in selectable_words(pdf, (100, 100))] == text.split()


@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize("stated", [False, True])
def test_printed_text_that_is_garbled_is_replaced_and_looks_the_same(engine, in_form, stated, tmp_path):
    span = ("/Span <</ActualText (gibberish)>> BDC", "EMC") if stated else ("", "")
    stamp = " BT /F 12 Tf 12 9 Td (Received in March) Tj ET"
    source = set_pdf(*PROSE, meanings=SHIFTED, before=span[0], after=span[1] + stamp)
    if in_form:
        with pikepdf.open(io.BytesIO(source)) as document:
            page = document.pages[0]
            form = page.as_form_xobject()
            form.write(form.read_bytes())
            page.Resources, page.Contents = (
                Dictionary(XObject={"/Xxxxxx": form}),
                document.make_stream(b"/#cb#ce Do"),
            )
            source = saved(document).replace(b"/Xxxxxx", b"/#cb#ce")  # a name in a Chinese encoding
    pdf = export("pdf", [engine.read(source, Options(pdf_text="ignore"))], source)
    assert sorted(pdftotext(pdf).split()) == sorted([*" ".join(PROSE).split(), "Received", "in", "March"])
    assert sorted(word for word, _ in selectable_words(pdf, (100, 100))) == sorted(pdftotext(pdf).split())
    assert rendered(pdf, (800, 240)) == rendered(source, (800, 240))
    assert_sound(pdf, tmp_path)
    assert export("pdf", [engine.read(pdf, Options(pdf_text="ignore"))], pdf) == pdf


def saying_instead(change, **fields):
    def changed(line):
        words = tuple(replace(word, text=change(word.text)) for word in line.words)
        return replace(line, text=" ".join(word.text for word in words), words=words, **fields)

    result = LETTER.result()
    return replace(
        result, blocks=tuple(replace(it, lines=tuple(map(changed, it.lines))) for it in result.blocks)
    )


def test_an_earlier_layer_is_replaced_if_it_is_wrong_and_kept_if_it_is_nearly_right():
    wrong = export(
        "pdf", [saying_instead(lambda text: text.translate(str.maketrans(SHIFTED)))], saved(scan())
    )
    assert_says_only(export("pdf", [LETTER.result()], wrong), LETTER.result().text)
    close = export("pdf", [saying_instead(lambda text: text.replace("wrote", "wrole"))], saved(scan()))
    assert export("pdf", [LETTER.result()], close) == close


def test_an_invisible_layer_that_lies_elsewhere_is_replaced():
    elsewhere = Transcript(760, 300).paragraph(30, 250, "of some other page").result()
    source = export("pdf", [elsewhere], saved(scan()))
    assert_says_only(export("pdf", [LETTER.result()], source), LETTER.result().text)


def test_a_reading_that_is_in_doubt_replaces_nothing():
    source = export("pdf", [LETTER.result()], saved(scan()))
    unread = (PageWarning("unreadable_text", "", (box(0, 0, 760, 300),)),)
    assert export("pdf", [replace(saying_instead(lambda text: "npuBeT"), warnings=unread)], source) == source


def test_a_ligature_that_was_corrected_can_be_found():
    source = export("pdf", [saying_instead(lambda text: text.replace("wrote", "wroe"))], saved(scan()))
    assert_says_only(export("pdf", [saying_instead(str, source="pdf")], source), LETTER.result().text)


def with_signature_field(document, **entries):
    field = document.make_indirect(Dictionary(FT=Name.Sig, T="Signer", **entries))
    document.Root.AcroForm = Dictionary(
        Fields=[document.make_indirect(Dictionary(T="Approvals", Kids=[field]))], SigFlags=3
    )
    return saved(document)


def test_a_signature_is_broken_only_when_that_is_allowed():
    signature = Dictionary(ByteRange=[0, 1, 2, 3], Contents="seal")
    source = with_signature_field(scan(), V=signature)
    with pytest.raises(OcrError, match=r"invalid_request: .*digitally signed.*break_signatures"):
        export("pdf", [LETTER.result()], source)
    assert export("pdf", [replace(LETTER.result(), blocks=())], source) == source
    pdf = export("pdf", [LETTER.result()], source, break_signatures=True)
    assert_says_only(pdf, LETTER.result().text)
    assert b"ByteRange" not in pdf


def test_a_field_that_waits_for_a_signature_is_not_one():
    assert_says_only(export("pdf", [LETTER.result()], with_signature_field(scan())), LETTER.result().text)


@pytest.mark.parametrize(
    ("claim", "scale", "kept", "version"),
    [("1B", 1, "1B", "1.4"), ("1A", 1, "1B", "1.4"), ("2U", 1, "2U", "1.5"), ("1B", 50, "", "1.5")],
)
def test_a_pdf_a_claim_is_kept_as_far_as_it_holds(claim, scale, kept, version):
    document = scan()
    with document.open_metadata(set_pikepdf_as_editor=False) as metadata:
        metadata[PDF_A + "part"], metadata[PDF_A + "conformance"] = claim
        metadata["{http://www.aiim.org/pdfua/ns/id/}part"] = "1"
        metadata["dc:title"] = "Harbour log"
    result = replace(LETTER.result(), width=760 * scale, height=300 * scale)
    with pikepdf.open(io.BytesIO(export("pdf", [result], saved(document)))) as made:
        metadata = made.open_metadata()
        assert (metadata.pdfa_status, made.pdf_version, metadata["dc:title"]) == (
            kept,
            version,
            "Harbour log",
        )
        assert b"pdfuaid:part" not in made.Root.Metadata.read_bytes()


def test_the_font_file_is_what_its_script_makes(tmp_path):
    frames.make(tmp_path / "made.ttf")
    made, kept = TTFont(tmp_path / "made.ttf"), TTFont(frames.FILE)
    assert all(made.getTableData(tag) == kept.getTableData(tag) for tag in ("glyf", "hmtx", "hhea"))
