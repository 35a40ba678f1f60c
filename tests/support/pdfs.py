"""What outside readers make of a PDF."""

import io
import re
import subprocess

import numpy as np
import pikepdf
import pypdfium2

from .drawing import bounds
from .files import saved
from .toolchains import need


def pdftotext(pdf, *flags):
    need("pdftotext")
    done = subprocess.run(["pdftotext", *flags, "-", "-"], input=pdf, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout.decode()


def assert_sound(pdf, folder):
    need("qpdf")
    (folder / "checked.pdf").write_bytes(pdf)
    done = subprocess.run(["qpdf", "--check", folder / "checked.pdf"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def rendered(pdf, size, page=0):
    """The page as PDFium shows it, in RGB, at a given size."""
    with pypdfium2.PdfDocument(pdf) as document:
        bitmap = pypdfium2.PdfBitmap.new_native(*size, pypdfium2.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        pypdfium2.raw.FPDF_RenderPageBitmap(bitmap, document[page], 0, 0, *size, 0, 0)
        return bitmap.to_pil()


def difference(one, other):
    """The share of pixels that clearly differ."""
    one, other = (np.asarray(image.convert("RGB"), int) for image in (one, other))
    return (abs(one - other).max(axis=2) > 48).mean()


def selectable_words(pdf, size, rotation=0):
    """Each word that PDFium would select, with its box in an image that the page shows after `rotation`."""
    with pypdfium2.PdfDocument(pdf) as document:
        shown = document[0]
        text = shown.get_textpage()
        place = pypdfium2.PdfPosConv(shown, (0, 0, *size, -rotation // 90 % 4))
        characters = "".join(
            chr(pypdfium2.raw.FPDFText_GetUnicode(text, n)) for n in range(text.count_chars())
        )
        words = []
        for word in re.finditer(r"\S+", characters):
            boxes = [text.get_charbox(n) for n in range(*word.span())]
            corners = [place.to_bitmap(*corner) for box in boxes for corner in (box[:2], box[2:])]
            words.append((word[0].encode("utf-16", "surrogatepass").decode("utf-16"), bounds(corners)))
        return words


def made_visible(pdf):
    """The same PDF with its invisible text in red."""
    with pikepdf.open(io.BytesIO(pdf)) as document:
        for stream in document.objects:
            if isinstance(stream, pikepdf.Stream) and stream.get("/Subtype") != "/Image":
                stream.write(stream.read_bytes().replace(b"BT 3 Tr", b"BT 0 Tr 1 0 0 rg"))
        return saved(document)
