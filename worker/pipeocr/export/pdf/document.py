"""A PDF keeps all that it has, and each page gains the words that it shows but does not hold as text."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import accumulate, islice
from typing import Any, BinaryIO

import pikepdf
from pikepdf import Array, Matrix, Name, Page, Pdf

from pipeocr.imaging.checks import invalid
from pipeocr.imaging.pdf import document
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Result

from ..checks import Output, refusal
from ..source import check_fit, mismatch
from .existing import without_existing_text
from .font import Font
from .layer import Layer
from .streams import deflated, save

# PDFium keeps each image that it has met until its document is closed.
PAGES_AN_OPENING = 16

# For each /Rotate, from the unit square as it is shown, with y down, to the unit square of the page.
SHOWN_TO_PAGE = {
    0: Matrix(1, 0, 0, -1, 0, 1),
    90: Matrix(0, 1, 1, 0, 0, 0),
    180: Matrix(-1, 0, 0, 1, 1, 0),
    270: Matrix(0, -1, -1, 0, 1, 1),
}


def add_text(output: Output, results: Iterable[Result], file: BinaryIO, guard: Guard) -> None:
    with document(file) as shown:
        page_count = len(shown)
    with _opened(file) as pdf:
        pages = list(pdf.pages)
        if len(pages) != page_count:
            raise invalid("the PDF is damaged: its page tree can be read in more than one way")
        font = Font(pdf)
        changed = False
        for batch in _batches(results, page_count):
            with document(file) as shown:
                for result in batch:
                    with closing(shown[result.page]) as shown_page:
                        changed |= _add_layer(pdf, font, pages[result.page], shown_page, result, guard)
        if changed:
            font.finish()
            save(pdf, output)
        else:
            # The very same bytes, so that a signature still holds.
            file.seek(0)
            shutil.copyfileobj(file, output)


@contextmanager
def _opened(file: BinaryIO) -> Iterator[Pdf]:
    try:
        file.seek(0)
        with Pdf.open(file) as pdf:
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


def _add_layer(pdf: Pdf, font: Font, page: Page, shown_page: Any, result: Result, guard: Guard) -> bool:
    """Whether the page gained any. Its geometry is taken from PDFium, which rendered it to be read."""
    guard.checkpoint("export")
    check_fit(result, *shown_page.get_size())
    to_page = _pixels_to_page(result, shown_page)
    blocks = without_existing_text(result, shown_page, to_page.inverse(), guard)
    if not any(blocks):
        return False
    placement = " ".join(f"{number:.9f}" for number in to_page.shorthand)
    _append(pdf, page, f"{placement} cm\n{Layer(pdf, font, page, result).operators(blocks)}")
    return True


def _pixels_to_page(result: Result, shown_page: Any) -> Matrix:
    left, bottom, right, top = shown_page.get_bbox()
    to_unit = Matrix(1 / result.width, 0, 0, 1 / result.height, 0, 0)
    return (
        to_unit
        @ SHOWN_TO_PAGE[shown_page.get_rotation()]
        @ Matrix(right - left, 0, 0, top - bottom, left, bottom)
    )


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
