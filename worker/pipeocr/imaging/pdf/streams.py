"""Undoes a stream's compression, to learn whether all of it is there."""

import re
import zlib
from typing import NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from pipeocr.runtime.guard import Guard

_FLATE = ("/FlateDecode", "/Fl")
IMAGE_CODECS = ("/DCTDecode", "/DCT", "/CCITTFaxDecode", "/CCF", "/JBIG2Decode", "/JPXDecode")
# What a failed disk or an unfinished download leaves behind.
BLANKED = bytes(64)
# Some writers flush the last block and never close it.
_FLUSHED = re.compile(rb"\x00\x00\xff\xff[\r\n]{0,2}$")
_BLOCK = 1 << 16


class Unpacked(NamedTuple):
    data: bytes
    length: int
    # The image codec that `data` is still in.
    codec: str | None
    is_broken: bool = False
    # Its checksum is wrong, which is damage if the data makes no sense, and otherwise a careless writer.
    is_suspect: bool = False


def unpack(stream: Stream, guard: Guard, *, keep: bool = True) -> Unpacked:
    """Without `keep`, data that is in no codec is only counted. Predictors are not undone."""
    listed = stream.get(Name.Filter, Array())
    filters = [
        name for it in (listed.as_list() if isinstance(listed, Array) else [listed]) if (name := spelling(it))
    ]
    data = stream.read_raw_bytes()
    length, is_suspect = len(data), False
    for index, name in enumerate(filters):
        if name in IMAGE_CODECS:
            return Unpacked(data, length, name, False, is_suspect)
        if name in _FLATE and data.strip():
            data, length, _, is_broken, is_suspect = _inflate(data, keep or index + 1 < len(filters), guard)
            if is_broken:
                return Unpacked(data, length, None, True)
        elif name in ("/ASCII85Decode", "/A85", "/ASCIIHexDecode", "/AHx") and BLANKED in data.rstrip(b"\0"):
            return Unpacked(data, length, None, True)
        elif name not in (*_FLATE, "/Crypt"):
            with pikepdf.new() as scratch:
                part = scratch.make_stream(data, Filter=Name(name))
                if len(filters) == 1 and Name.DecodeParms in stream:
                    part = stream
                try:
                    length = len(data := part.read_bytes(pikepdf.StreamDecodeLevel.specialized))
                except (pikepdf.PdfError, pikepdf.DataDecodingError):
                    return Unpacked(data, length, None, True)
    return Unpacked(data, length, None, False, is_suspect)


def spelling(name: object) -> str:
    """Of a name, whose bytes need not be UTF-8. Empty for anything else."""
    return bytes(name).decode("latin-1") if isinstance(name, Name) else ""


def font_file(font: Object) -> Stream | None:
    """Of a simple font, or of the descendant of a composite one."""
    descriptor = font.get(Name.FontDescriptor)
    keys = (Name.FontFile, Name.FontFile2, Name.FontFile3) if isinstance(descriptor, Dictionary) else ()
    return next((file for key in keys if isinstance(file := font.FontDescriptor.get(key), Stream)), None)


def _inflate(packed: bytes, keep: bool, guard: Guard) -> Unpacked:
    # Without zlib's wrapper, so that a wrong checksum can be told from data that breaks off.
    inflater, checksum, length, parts = zlib.decompressobj(-zlib.MAX_WBITS), 1, 0, []
    at = 2
    while not inflater.eof and (block := inflater.unconsumed_tail or packed[at : (at := at + _BLOCK)]):
        guard.checkpoint("decode")
        try:
            part = inflater.decompress(block, 16 * _BLOCK)
        except zlib.error:
            return Unpacked(b"", length, None, True)
        checksum, length = zlib.adler32(part, checksum), length + len(part)
        if keep:
            guard.afford(2 * length, "decode")
            parts.append(part)
    if not inflater.eof:
        return Unpacked(b"".join(parts), length, None, not _FLUSHED.search(packed[-8:]))
    stored = (inflater.unused_data + packed[at : at + 4])[:4]
    is_wrong = len(stored) == 4 and stored != checksum.to_bytes(4)
    return Unpacked(b"".join(parts), length, None, is_wrong and BLANKED in packed, is_wrong)
