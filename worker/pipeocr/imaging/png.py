"""The checks on a PNG that Pillow leaves out."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from PIL.PngImagePlugin import PngImageFile

from pipeocr.runtime.guard import Guard

from .checks import check_size, invalid

_ESSENTIAL = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"}
# Every other chunk is dropped unread, so no profile or comment, however large or broken, costs the page.
_USEFUL = {b"pHYs", b"eXIf"}
_BLOCK = 1 << 20


def open_png(file: BinaryIO, guard: Guard) -> PngImageFile:
    """A still PNG with every checksum right and its end present."""
    kept = io.BytesIO()
    kept.write(file.read(8))
    depth = 8
    for kind, length in chunks(file, guard):
        if kind == b"acTL" and int.from_bytes(file.read(4)) > 1:
            raise invalid("the PNG is animated")
        if kind not in _ESSENTIAL and kind not in _USEFUL:
            continue
        start = kept.tell()
        kept.write(length.to_bytes(4) + kind)
        if not _copy_chunk(file, kept, length, zlib.crc32(kind)):
            if kind in _ESSENTIAL:
                raise invalid("the PNG is truncated or damaged: a checksum is wrong")
            kept.truncate(kept.seek(start))
        elif kind == b"IHDR":
            width, height, depth = struct.unpack_from(">IIB", kept.getvalue(), start + 8)
            check_size(width, height, guard)
    kept.seek(0)
    picture = PngImageFile(kept)
    _scale_transparent_colour(picture, depth)
    picture.info["depth"] = depth
    return picture


def chunks(file: BinaryIO, guard: Guard) -> Iterator[tuple[bytes, int]]:
    """The kind and length of each chunk, with the file at its data."""
    at, kind = 8, b""
    while kind != b"IEND":
        guard.checkpoint("decode")
        file.seek(at)
        length, kind = struct.unpack(">I4s", file.read(8))
        yield kind, length
        at += length + 12


def _copy_chunk(file: BinaryIO, kept: BinaryIO, length: int, checksum: int) -> bool:
    while length and (block := file.read(min(length, _BLOCK))):
        length -= kept.write(block)
        checksum = zlib.crc32(block, checksum)
    kept.write(stored := file.read(4))
    return stored == checksum.to_bytes(4)


def _scale_transparent_colour(picture: PngImageFile, depth: int) -> None:
    """Pillow scales these samples to 8 bits, but not the one value that stands for transparent."""
    key = picture.info.get("transparency")
    if key is None:
        return
    if picture.mode == "RGB" and depth == 16:
        picture.info["transparency"] = tuple(sample >> 8 for sample in key)
    elif picture.mode == "L" and key < 2**depth:
        picture.info["transparency"] = key * 255 // (2**depth - 1)
