"""A PDF keeps all that it has, and each page gains the words that it shows but does not hold as text."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import accumulate, islice
from typing import Any, BinaryIO

import numpy as np
import pikepdf
from pikepdf import Array, Name, Page, Pdf

from pipeocr.imaging.checks import invalid
from pipeocr.imaging.pdf.documents import document, open_objects
from pipeocr.imaging.pdf.glyphs import text_objects
from pipeocr.imaging.pdf.rendering import Canvas
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Result

from ..checks import Output, refusal
from ..source import check_fit, mismatch
from .claims import settle_signatures, settle_standards
from .existing import compare
from .font import Font
from .layer import Layer
from .muting import Muter
from .streams import deflated, save

# PDFium keeps each image that it has met until its document is closed.
PAGES_AN_OPENING = 16
# PDF/A-1 allows no longer array, and no larger number. The font has a width for each character.
PDF_A_1_ARRAY, PDF_A_1_NUMBER = 8191, 32_767


def add_text(
    output: Output,
    results: Iterable[Result],
    file: BinaryIO,
    password: str | None,
    guard: Guard,
    *,
    break_signatures: bool,
) -> None:
    with document(file, password) as opened:
        page_count = len(opened.shown)
    with _opened(file, password) as pdf:
        pages = list(pdf.pages)
        if len(pages) != page_count:
            raise invalid("the PDF is damaged: its page tree can be read in more than one way")
        font, muter = Font(pdf), Muter(pdf)
        changed, longest_side = False, 0
        for batch in _batches(results, page_count):
            with document(file, password) as opened:
                for result in batch:
                    with closing(opened.shown[result.page]) as shown:
                        changed |= _update(pdf, font, muter, pages[result.page], shown, result, guard)
                    longest_side = max(longest_side, result.width, result.height)
        if changed:
            settle_signatures(pdf, break_signatures=break_signatures)
            fits = len(font) < PDF_A_1_ARRAY and longest_side <= PDF_A_1_NUMBER
            font.finish()
            save(pdf, output, keep_version=settle_standards(pdf, is_within_pdf_a_1=fits))
        else:
            # The very same bytes, so that a signature still holds.
            file.seek(0)
            shutil.copyfileobj(file, output)


@contextmanager
def _opened(file: BinaryIO, password: str | None) -> Iterator[Pdf]:
    try:
        with open_objects(file, password) as pdf:
            yield pdf
    except (pikepdf.PdfError, pikepdf.PasswordError):
        raise invalid("the PDF is too damaged to be rewritten") from None


def _batches(results: Iterable[Result], page_count: int) -> Iterator[list[Result]]:
    results = iter(results)
    done = set()
    while batch := list(islice(results, PAGES_AN_OPENING)):
        for result in batch:
            if result.page_count != page_count:
                raise mismatch()
            if result.page in done:
                raise refusal("two results are for the same page")
            done.add(result.page)
        yield batch


def _update(pdf: Pdf, font: Font, muter: Muter, page: Page, shown: Any, result: Result, guard: Guard) -> bool:
    """Whether the page has changed. Its geometry is taken from PDFium, which rendered it to be read."""
    guard.checkpoint("export")
    check_fit(result, *shown.get_size())
    canvas = Canvas(shown, result.width, result.height)
    false_fonts, blocks = compare(result, text_objects(canvas, guard), guard)
    if false_fonts:
        muter.mute(page, false_fonts)
    if has_words := any(line.text.strip() for block in blocks for line in block.lines):
        placement = " ".join(f"{number:.9f}" for number in np.linalg.inv(canvas.to_pixels())[:, :2].flat)
        _append(
            pdf, page, f"{placement} cm\n{Layer(pdf, font, page, result).operators(blocks, result.rotation)}"
        )
    if result.rotation:
        page.Rotate = (shown.get_rotation() + result.rotation) % 360
    return has_words or bool(result.rotation)


def _append(pdf: Pdf, page: Page, operators: str) -> None:
    """Draw last, in the state in which a page starts, however its own content leaves the stack of states."""
    steps = (1 if str(found.operator) == "q" else -1 for found in pikepdf.parse_content_stream(page, "q Q"))
    depths = list(accumulate(steps, initial=0))
    saves = 1 - min(depths)
    contents = page.obj.get(Name.Contents, Array())
    page.Contents = Array(
        [
            pdf.make_stream(b"q\n" * saves),
            *(contents.as_list() if isinstance(contents, Array) else [contents]),
            deflated(pdf, ("\nQ" * (saves + depths[-1]) + f"\nq\n{operators}Q\n").encode()),
        ]
    )
