"""A PDF as the source."""

import io

import pikepdf
import pytest
from msgspec.structs import replace
from pikepdf import Dictionary, Name

from pipeocr.export import export
from pipeocr_protocol import Image, OcrError
from support.drawing import bounds, encoded
from support.files import saved
from support.pdfs import assert_sound, difference, pdftotext, rendered, selectable_words
from support.transcripts import PROSE, Transcript, words_in

SIZE = 760, 300


def letter(*more):
    return Transcript(*SIZE).paragraph(30, 20, *PROSE, *more)


def scan_of(*images):
    """A PDF of images alone, at a point a pixel."""
    return pikepdf.open(io.BytesIO(encoded(images[0], "PDF", save_all=True, append_images=images[1:])))


def print_on(document, page, operators):
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    document.pages[page].add_resource(font, Name.Font, Name.Words0)
    document.pages[page].contents_add(operators)


def assert_in_place(pdf, result, rotation=0):
    found = selectable_words(pdf, (result.width, result.height), rotation)
    assert sorted(text for text, _ in found) == sorted(result.text.split())
    for word in words_in(result):
        assert (word.text, pytest.approx(bounds(word.quad), abs=2)) in found


@pytest.mark.parametrize("rotate", [0, 90, 180, 270, -90])
@pytest.mark.parametrize("cropped", [False, True])
def test_words_follow_rotate_cropbox_and_userunit(rotate, cropped, tmp_path):
    transcript = letter()
    stored = transcript.image.rotate(rotate, expand=True)
    document = scan_of(stored)
    page = document.pages[0]
    document.Root.Pages.Rotate = rotate
    if cropped:
        page.contents_add(b"1 0 0 1 -40 70 cm\n", prepend=True)
        page.MediaBox = [-100, -50, 1000, 1000]
        page.CropBox = [stored.width - 40, stored.height + 70, -40, 70]
        page.UserUnit = 2
    source = saved(document)
    assert difference(rendered(source, SIZE), transcript.image) < 0.001
    pdf = export("pdf", [transcript.result()], source)
    assert_sound(pdf, tmp_path)
    assert_in_place(pdf, transcript.result())
    assert pdftotext(pdf).strip() == transcript.result().text
    assert rendered(pdf, SIZE) == rendered(source, SIZE)


@pytest.mark.parametrize("degrees", [90, 180, 270, 266])
def test_a_sideways_page_is_set_upright_and_its_paragraphs_come_out_in_order(degrees):
    image, result = letter().paragraph(30, 200, "Yours faithfully,", "Ada Quill").turned(degrees)
    pdf = export("pdf", [result], saved(scan_of(image)))
    assert pdftotext(pdf).split() == result.text.split()
    assert_in_place(pdf, result, result.rotation)
    upright = image.rotate(-result.rotation, expand=True)
    assert difference(rendered(pdf, upright.size), upright) < 0.001


def test_pages_images_bookmarks_and_metadata_are_kept():
    proofs = [letter(f"Sheet {n}") for n in range(20)]
    document = scan_of(*(transcript.image.convert("L") for transcript in proofs))
    document.docinfo.Title = "Harbour log"
    with document.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("The last", 19))
    read = [proofs[n].result(page=n, page_count=20) for n in range(20) if n != 1]
    pdf = export("pdf", read[::-1], saved(document))
    assert [text.split()[-1:] for text in pdftotext(pdf).split("\f")[:20]] == [
        [str(n)] * (n != 1) for n in range(20)
    ]
    with pikepdf.open(io.BytesIO(pdf)) as made, made.open_outline() as outline:
        assert made.docinfo.Title == "Harbour log"
        assert outline.root[0].destination[0].objgen == made.pages[19].objgen
        for ours, theirs in zip(made.pages, document.pages, strict=True):
            assert (
                ours.Resources.XObject.image.read_raw_bytes()
                == theirs.Resources.XObject.image.read_raw_bytes()
            )


def test_a_scan_with_a_printed_stamp_gains_all_but_the_stamp(engine):
    document = scan_of(letter().image)
    print_on(document, 0, b"BT /Words0 22 Tf 30 40 Td (Received 12 March, ref. 4471) Tj ET")
    source = saved(document)
    text = pdftotext(export("pdf", [engine.read(source)], source))
    assert text.split() == [*" ".join(PROSE).split(), "Received", "12", "March,", "ref.", "4471"]


def test_a_watermark_does_not_pass_for_the_words_beneath_it():
    document = scan_of(letter().image)
    print_on(document, 0, b"0.9 g BT /Words0 200 Tf .94 .34 -.34 .94 100 20 Tm (DRAFT) Tj ET")
    assert (
        pdftotext(export("pdf", [letter().result()], saved(document)), "-raw")
        .strip()
        .endswith("\n".join(PROSE))
    )


@pytest.mark.parametrize("degrees", [0, 5])
def test_a_pdf_that_has_all_its_text_comes_back_untouched(degrees):
    image, result = letter().turned(degrees)
    once = export("pdf", [result], saved(scan_of(image)))
    assert pdftotext(once).split() == result.text.split()
    assert export("pdf", [result], once) == once


@pytest.mark.parametrize("ending", [b"2 0 0 2 9 9 cm 5 Tc", b"2 0 0 2 9 9 cm q q", b"Q Q 2 0 0 2 9 9 cm"])
def test_the_state_that_a_page_leaves_behind_does_not_move_the_words(ending):
    document = scan_of(letter().image)
    document.pages[0].contents_add(ending)
    assert_in_place(export("pdf", [letter().result()], saved(document)), letter().result())


def test_pages_that_share_their_contents_get_their_own_words():
    document = scan_of(letter().image, letter().image)
    one, two = document.pages
    one.Contents = two.Contents = document.make_indirect(pikepdf.Array([one.Contents]))
    one.Resources = two.Resources = document.make_indirect(one.Resources)
    results = [
        Transcript(*SIZE).paragraph(30, 30, text).result(page=n, page_count=2)
        for n, text in enumerate(("one", "two"))
    ]
    assert pdftotext(export("pdf", results, saved(document))).split() == ["one", "two"]


def test_permissions_are_kept_and_a_password_is_named():
    limited = pikepdf.Encryption(owner="owner", allow=pikepdf.Permissions(print_highres=False))
    pdf = export("pdf", [letter().result()], saved(scan_of(letter().image), encryption=limited))
    assert_in_place(pdf, letter().result())
    with pikepdf.open(io.BytesIO(pdf)) as made:
        assert not made.allow.print_highres
    locked = saved(scan_of(letter().image), encryption=pikepdf.Encryption(user="user", owner="owner"))
    with pytest.raises(OcrError, match="encrypted_document"):
        export("pdf", [letter().result()], locked)
    pdf = export("pdf", [letter().result()], locked, Image(password="user"))
    assert pdftotext(pdf, "-upw", "user").split() == letter().result().text.split()
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(pdf))


def test_a_broken_table_of_objects_is_mended(tmp_path):
    source = saved(scan_of(letter().image)).replace(b"startxref\n", b"startxref\n1")
    pdf = export("pdf", [letter().result()], source)
    assert_sound(pdf, tmp_path)
    assert_in_place(pdf, letter().result())


@pytest.mark.parametrize(
    "results",
    [
        [letter().result()] * 2,
        [letter().result(page=1, page_count=2)],
        [replace(letter().result(), height=900)],
    ],
    ids=["twice", "another document", "another shape"],
)
def test_results_that_are_not_of_this_document_are_refused(results):
    with pytest.raises(OcrError, match="invalid_request"):
        export("pdf", results, saved(scan_of(letter().image)))
