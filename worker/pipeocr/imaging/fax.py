"""Damage in a Group 4 TIFF. Each row builds on the last, so the rest is lost; Pillow calls that success."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from PIL import Image as Pillow
from PIL.TiffImagePlugin import FILLORDER, STRIPBYTECOUNTS, STRIPOFFSETS, ImageFileDirectory_v2

from .checks import invalid

_END_OF_STRIP = "000000000001" * 2
_thread = threading.local()


def _on_error(file: int, module: bytes | None, message: int, arguments: int) -> None:
    if module == b"Fax4Decode":
        _thread.saw_bad_code = True


_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)(
    _on_error
)
# This handler is beside libtiff's usual one. Where Pillow does not export the function, as on Windows, only
# `_has_gap` finds damage.
with suppress(OSError, AttributeError):
    ctypes.CDLL(vars(Pillow)["core"].__file__).TIFFSetErrorHandlerExt(_HANDLER)


@contextmanager
def refusing_damage(file: BinaryIO, tags: ImageFileDirectory_v2) -> Iterator[None]:
    """Decode the page inside this."""
    _thread.saw_bad_code = False
    yield
    if _thread.saw_bad_code or _has_gap(file, tags):
        raise invalid("the TIFF is damaged: its fax data breaks off")


def _has_gap(file: BinaryIO, tags: ImageFileDirectory_v2) -> bool:
    """No code has 16 zeros. At such a run libtiff stops without an error, though the strip goes on."""
    step = -1 if tags.get(FILLORDER) == 2 else 1
    done, size = 0, file.seek(0, os.SEEK_END)
    for offset, length in sorted(
        zip(tags.get(STRIPOFFSETS, ()), tags.get(STRIPBYTECOUNTS, ()), strict=False)
    ):
        if offset < done:  # strips that overlap would otherwise be read again and again
            continue
        file.seek(offset)
        strip, done = file.read(min(length, size)).rstrip(b"\0"), offset + length
        last_bits = "".join(f"{byte:08b}"[::step] for byte in strip[-4:])
        if b"\0\0" in strip and last_bits.rstrip("0").endswith(_END_OF_STRIP):
            return True
    return False
