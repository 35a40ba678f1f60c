"""What a PDF says of a font: its name, and from that and its flags, its style."""

import ctypes
import re
from typing import Any

from pypdfium2 import raw

from pipeocr.values.page import Font

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|^(cm|sf)(ss)?bx|^cmb\d", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|slant|-\w*it$|^(cm|sf)(bx)?(ti|sl)\d", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono(?!type)|monl|courier|consol|typewriter|^(cm|sf)tt", re.IGNORECASE)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18


def described(font: Any, number: int) -> Font:
    buffer = ctypes.create_string_buffer(raw.FPDFFont_GetBaseFontName(font, None, 0))
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name, flags = without_subset_tag(buffer.value.decode("latin-1")), max(0, raw.FPDFFont_GetFlags(font))
    bold = bool(flags & _BOLD_FLAG or _BOLD.search(name))
    return Font(
        number,
        name,
        bold,
        bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
        bool(_MONOSPACED.search(name)),
    )


def without_subset_tag(font_name: str) -> str:
    """PDFium takes the ABCDEF+ off some fonts' names, and leaves it on others."""
    return font_name.rpartition("+")[2]
