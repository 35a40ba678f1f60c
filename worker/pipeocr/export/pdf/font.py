"""The font of a text layer: a code for each character that a document uses, and the way back to Unicode."""

import struct

from pikepdf import Dictionary, Name, Pdf, String

from pipeocr.values.script import breadth

from ..checks import refusal
from .frames import ADVANCES, BOTTOM, EM, FILE, NARROW, SPACE, TOP, WIDE
from .streams import deflated

NAME = Name("/PipeocrFrames")
MAX_CODE = 0xFFFF
# The most entries that one section of a CMap may hold.
SECTION = 100

TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <{lowest}> <{highest}> endcodespacerange
{body}
endcmap CMapName currentdict /CMap defineresource pop end end
"""


class Codes(dict[int, str]):
    """A table for `str.translate` that gives each new character the next code, in hexadecimal."""

    def __missing__(self, character: int) -> str:
        if len(self) == MAX_CODE:
            raise refusal(f"a PDF's text can have at most {MAX_CODE:,} different characters")
        self[character] = f"{len(self) + 1:04X}"
        return self[character]


class Font:
    """Pages refer to `object`, which stays empty until `finish`."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._codes = Codes()
        self.object = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=NAME))

    def __len__(self) -> int:
        return len(self._codes)

    def encode(self, text: str) -> str:
        return text.translate(self._codes)

    def finish(self) -> None:
        characters = [chr(character) for character in self._codes]
        glyphs = [_glyph(character) for character in characters]
        data = FILE.read_bytes()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=NAME,
            Flags=4,
            FontBBox=[0, BOTTOM, EM, TOP],
            ItalicAngle=0,
            Ascent=TOP,
            Descent=BOTTOM,
            CapHeight=TOP,
            StemV=80,
            FontFile2=deflated(self._pdf, data, Length1=len(data)),
        )
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=NAME,
            CIDSystemInfo=Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0),
            FontDescriptor=self._pdf.make_indirect(descriptor),
            W=[0, [ADVANCES[glyph] for glyph in (NARROW, *glyphs)]],
            CIDToGIDMap=deflated(self._pdf, struct.pack(f">{len(glyphs) + 1}H", 0, *glyphs)),
        )
        self.object.Encoding = Name("/Identity-H")
        self.object.DescendantFonts = [self._pdf.make_indirect(descendant)]
        entries = [f"<{code:04X}> <{it.encode('utf-16-be').hex()}>" for code, it in enumerate(characters, 1)]
        self.object.ToUnicode = deflated(self._pdf, to_unicode(entries, "bfchar", 4))


def advance(text: str) -> float:
    """The width of text at a font size of 1."""
    if text.isascii() and " " not in text:
        return len(text) * ADVANCES[NARROW] / EM
    return sum(ADVANCES[_glyph(character)] for character in text) / EM


def _glyph(character: str) -> int:
    return SPACE if character == " " else WIDE if breadth(character) == 2 else NARROW


def to_unicode(entries: list[str], kind: str, digits: int) -> bytes:
    """A map from codes of so many hexadecimal digits to text."""
    sections = (entries[start : start + SECTION] for start in range(0, len(entries), SECTION))
    body = "\n".join("\n".join((f"{len(part)} begin{kind}", *part, f"end{kind}")) for part in sections)
    return TO_UNICODE.format(lowest="0" * digits, highest="F" * digits, body=body).encode()
