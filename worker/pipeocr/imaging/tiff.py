"""Finds the pages of a TIFF from its chain of directories, and opens one without parsing the others."""

import io
import mmap
import re
import struct
from typing import Any, BinaryIO, ClassVar, cast

from PIL.TiffImagePlugin import (
    COMPRESSION,
    STRIPBYTECOUNTS,
    STRIPOFFSETS,
    TILEBYTECOUNTS,
    TILEOFFSETS,
    XMP,
    ImageFileDirectory_v2,
    TiffImageFile,
)

from pipeocr.runtime.guard import Guard

from .checks import invalid
from .files import Version, settled_version

_NEW_SUBFILE_TYPE = 254  # the lowest tag, so always the first of a directory
_SHORT = 3
_OLD_JPEG = 6
_NOT_A_PAGE = 0b101  # a thumbnail or a transparency mask


class Tiff:
    # Where the last file's pages are, so that its next page does not cost another walk along the chain.
    _last: ClassVar[tuple[Version | None, list[int]]] = None, []

    def __init__(self, file: BinaryIO, guard: Guard) -> None:
        self._file = file
        signature = file.read(4)
        self._order = "<" if signature.startswith(b"II") else ">"
        # BigTIFF widens counts and offsets to 8 bytes.
        self._count, self._offset, self._first_at = ("Q", "Q", 8) if b"+" in signature else ("H", "I", 4)
        version, kept = settled_version(file), Tiff._last
        self.pages = kept[1] if version and version == kept[0] else self._find_pages(guard)
        Tiff._last = version, self.pages

    def open(self, page: int) -> TiffImageFile:
        self._file.seek(0)
        header = self._file.read(self._first_at) + struct.pack(self._order + self._offset, self.pages[page])
        self._file.seek(0)
        alone = _Excerpt(self._file, header, is_whole=len(self.pages) == 1)
        picture = _AsStored(cast(BinaryIO, alone))
        alone.follow(picture.tag_v2)
        return picture

    def _find_pages(self, guard: Guard) -> list[int]:
        is_page: dict[int, bool] = {}
        entry_bytes = 4 + 2 * struct.calcsize(self._order + self._offset)
        (directory,) = self._unpack(self._first_at, self._offset)
        while directory:
            guard.checkpoint("decode")
            if directory in is_page:
                raise invalid("the TIFF is damaged: its pages form a loop")
            entries, tag, kind, _ = self._unpack(directory, f"{self._count}HH{self._offset}")
            (flags,) = self._unpack(self._file.tell(), "H" if kind == _SHORT else "I")
            is_page[directory] = not (tag == _NEW_SUBFILE_TYPE and flags & _NOT_A_PAGE)
            end = directory + struct.calcsize(self._order + self._count) + entries * entry_bytes
            (directory,) = self._unpack(end, self._offset)
        if not is_page:
            raise invalid("the TIFF has no pages")
        return [directory for directory, page in is_page.items() if page] or list(is_page)

    def _unpack(self, at: int, layout: str) -> tuple[int, ...]:
        self._file.seek(at)
        return struct.unpack(self._order + layout, self._file.read(struct.calcsize(self._order + layout)))


class _AsStored(TiffImageFile):
    def load(self) -> Any:
        if not self.tile or self.tile[0].codec_name != "libtiff":
            return super().load()
        # libtiff gives samples in the machine's byte order. Pillow allows for that only if unsigned.
        (codec, extent, offset, arguments), *_ = self.tile
        assert isinstance(arguments, tuple)
        layout = re.sub(r"(;16|;32)B?([SF])$", r"\1N\2", arguments[0])
        self.tile = [type(self.tile[0])(codec, extent, offset, (layout, *arguments[1:]))]
        if self.info["compression"] != "group4":
            return super().load()
        from .fax import refusing_damage

        with refusing_damage(cast(BinaryIO, self.fp), self.tag_v2):
            return super().load()

    def load_end(self) -> None:
        """Pillow would apply the orientation here, to a copy, and whatever `apply_exif` says."""


class _Excerpt(io.IOBase):
    """The file as if one page were its first, with only that page's parts in it for libtiff.

    Given the file itself, libtiff would walk the chain to the page, and crash if the file shrank meanwhile.
    """

    def __init__(self, file: BinaryIO, header: bytes, *, is_whole: bool) -> None:
        self._file, self._header, self._is_whole = file, header, is_whole
        self._parts: list[tuple[int, int]] = []

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        at = self._file.tell()
        data = self._file.read(size)
        self._parts.append((at, len(data)))
        patch = self._header[at : at + len(data)]
        return patch + data[len(patch) :]

    def follow(self, tags: ImageFileDirectory_v2) -> None:
        """The directory says where the pixels are, unless in old-style JPEG."""
        for tag in tags:
            if tag < XMP:  # the lower tags describe the pixels, and Pillow reads a value only when asked
                tags.get(tag)
        starts = tags.get(STRIPOFFSETS) or tags.get(TILEOFFSETS) or ()
        lengths = tags.get(STRIPBYTECOUNTS) or tags.get(TILEBYTECOUNTS) or ()
        self._is_whole |= (
            len(starts) != len(lengths) or not all(lengths) or tags.get(COMPRESSION) == _OLD_JPEG
        )
        self._parts += zip(starts, lengths, strict=False)

    def getvalue(self) -> mmap.mmap:
        """Pillow hands this to libtiff. The parts that are never filled in take no memory."""
        size, done = self._file.seek(0, io.SEEK_END), 0
        copy = mmap.mmap(-1, size)
        for start, length in [(0, size)] if self._is_whole else sorted(self._parts):
            start, done = max(start, done), max(done, min(start + length, size))
            if start < done:
                self._file.seek(start)
                self._file.readinto(memoryview(copy)[start:done])  # type: ignore[attr-defined]
        copy[: len(self._header)] = self._header
        return copy
