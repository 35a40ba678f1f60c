"""Builds the files that Pillow will not save: PNGs chunk by chunk, and PDFs operator by operator."""

import io
import struct
import zlib

import pikepdf
from pikepdf import Name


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
    font = pikepdf.Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    page.Resources = pikepdf.Dictionary(Font={"/F": font}, XObject=pikepdf.Dictionary(**objects or {}))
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
