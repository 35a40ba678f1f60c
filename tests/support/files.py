"""Builds the files that Pillow will not save: PNGs chunk by chunk, and PDFs operator by operator."""

import io
import struct
import zlib
from functools import cache
from pathlib import Path

import pikepdf
from fontTools.ttLib import TTFont
from pikepdf import Name

from pipeocr.export.pdf.font import to_unicode

from .drawing import font


def chunk(kind, data=b""):
    return struct.pack(">I4s", len(data), kind) + data + zlib.crc32(kind + data).to_bytes(4)


def png(width, height, rows, depth=8, colour_type=0, before=b"", after=b"", interlace=0):
    """`rows` are packed samples. `before` and `after` are chunks on either side of the pixels."""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + bytes(row) for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND")


def pdf_image(document, image):
    grey = image.convert("L")
    return document.make_stream(
        zlib.compress(grey.tobytes()),
        Subtype=Name.Image,
        Width=grey.width,
        Height=grey.height,
        ColorSpace=Name.DeviceGray,
        BitsPerComponent=8,
        Filter=Name.FlateDecode,
    )


def add_page(document, size, content, objects=None, **entries):
    """`content` may use the font /F and each of `objects` by its name."""
    page = document.add_blank_page()
    page.MediaBox = [0, 0, *size]
    page.Contents = document.make_stream(content.encode())
    plain = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    page.Resources = pikepdf.Dictionary(Font={"/F": plain}, XObject=pikepdf.Dictionary(**objects or {}))
    for key, value in entries.items():
        page[f"/{key}"] = value
    return page


def saved(document, **settings):
    file = io.BytesIO()
    document.save(file, static_id=True, **settings)
    return file.getvalue()


def typed_pdf(*texts, size=(200, 50), **settings):
    """A page of drawn text for each of `texts`."""
    document = pikepdf.new()
    for text in texts:
        add_page(document, size, f"BT /F 14 Tf 12 20 Td ({text}) Tj ET")
    return saved(document, **settings)


def embedded_font(document, glyphs, meanings=None, face="sans", name="ABCDEF+Embedded"):
    """A font with these glyphs, and a string to draw each line of them. `meanings` says what one stands for instead."""
    source = TTFont(font(10, face).path)
    numbers = {it: source.getGlyphID(source.getBestCmap()[ord(it)]) for it in glyphs if it != "\n"}
    em, order = source["head"].unitsPerEm, source.getGlyphOrder()
    widths = [part for n in numbers.values() for part in (n, [source["hmtx"][order[n]][0] * 1000 // em])]
    pairs = [
        f"<{n:04x}> <{(meanings or {}).get(it, it).encode('utf-16-be').hex()}>" for it, n in numbers.items()
    ]
    file = document.make_stream(_deflated(font(10, face).path), Filter=Name.FlateDecode)
    descendant = pikepdf.Dictionary(
        Subtype=Name.CIDFontType2,
        BaseFont=Name(f"/{name}"),
        CIDSystemInfo={"/Registry": "Adobe", "/Ordering": "Identity", "/Supplement": 0},
        CIDToGIDMap=Name.Identity,
        FontDescriptor={"/FontName": Name(f"/{name}"), "/Flags": 4, "/FontFile2": file},
        Type=Name.Font,
        W=widths,
    )
    made = pikepdf.Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name(f"/{name}"),
        Encoding=Name("/Identity-H"),
        DescendantFonts=[descendant],
        ToUnicode=document.make_stream(to_unicode(pairs, "bfchar", 4)),
    )
    return made, [f"<{''.join(f'{numbers[it]:04x}' for it in line)}>" for line in glyphs.split("\n")]


@cache
def _deflated(path):
    return zlib.compress(Path(path).read_bytes(), 1)


def set_pdf(*lines, meanings=None, face="sans", name="ABCDEF+Embedded", size=(400, 120), before="", after=""):
    """One page of these lines in an embedded font, with more operators before and after them."""
    document = pikepdf.new()
    made, strings = embedded_font(document, "\n".join(lines), meanings, face, name)
    text = f"BT /E 12 Tf 18 TL 12 {size[1] - 20} Td {' Tj T* '.join(strings)} Tj ET"
    add_page(document, size, f"{before} {text} {after}").Resources.Font.E = made
    return saved(document)
