"""Opens a source within the limits, and tells its format from its first bytes."""

import io
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Failure, Format, Image, OcrError

from .checks import invalid

# A payload, a path, or a file that `opened` has already given.
Input = bytes | memoryview | Path | BinaryIO
Version = tuple[object, ...]

# A file system may keep its times this coarsely, so a file changed so lately could change again unseen.
_CLOCK_STEP_NS = 2_000_000_000
# A PDF's header may follow up to 1,024 bytes of anything, such as the remains of a mail or HTTP header.
_HEAD_BYTES = 1032

_READABLE: dict[Format, bytes] = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM.{12}.\x00\x00\x00",
    "gif": rb"GIF8[79]a",
    "avif": rb"....ftyp(....){0,8}avi[fs]",
    "heic": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "jpeg2000": rb"\xff\x4f\xff\x51|\x00\x00\x00\x0cjP  ",
}

_UNREADABLE = {
    "video": rb"....ftyp|\x1aE\xdf\xa3|RIFF....AVI ",
    "JPEG XL": rb"\xff\x0a|\x00\x00\x00\x0cJXL ",
    "JPEG XR": rb"II\xbc\x01",
    "JBIG2": rb"\x97JB2",
    "DjVu": rb"AT&TFORM",
    "DICOM": rb".{128}DICM",
    "Photoshop (PSD)": rb"8BPS",
    "PostScript (EPS)": rb"%!PS|\xc5\xd0\xd3\xc6",
    "Netpbm (PBM, PGM or PPM)": rb"P[1-7]\s",
    "ICO": rb"\x00\x00\x01\x00[^\x00]\x00",
    "OpenEXR": rb"v/1\x01",
    "QOI": rb"qoif",
    "Windows metafile": rb"\xd7\xcd\xc6\x9a|\x01\x00\x00\x00.{36} EMF",
    "ZIP (or Office)": rb"PK\x03\x04",
    "Office": rb"\xd0\xcf\x11\xe0",
    "gzip": rb"\x1f\x8b\x08",
    "HTML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype )?html",
    "SVG": rb"(\xef\xbb\xbf)?\s*<(.*<|!DOCTYPE )?svg",
}


@contextmanager
def opened(source: Input, guard: Guard) -> Iterator[BinaryIO]:
    """A regular file or a payload, of no more than `max_input_bytes`, which must not change meanwhile.

    A file that is replaced by another stays open as it was. One that is written to fails the request.
    """
    if isinstance(source, bytes | memoryview):
        _check_length(len(source), guard)
        yield io.BytesIO(source)
    elif isinstance(source, Path):
        with _open(source, guard) as file:
            before = os.fstat(file.fileno())
            _check_file(before, guard)
            try:
                yield file
            finally:
                after = os.fstat(file.fileno())
                if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
                    raise OcrError.of(
                        "input_changed", "decode", "the file changed while it was being read"
                    ) from None
    else:
        source.seek(0)
        yield source


def settled_version(file: BinaryIO) -> Version | None:
    """What tells a file on disk from any other, and from itself once changed. None if nothing does."""
    if isinstance(file, io.BytesIO):
        return None
    status = os.fstat(file.fileno())
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < _CLOCK_STEP_NS:
        return None
    return file.name, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def identify(file: BinaryIO, image: Image, guard: Guard) -> Format:
    """The format by magic bytes, if it is allowed and is what the request declares."""
    format = _format_of(file.read(_HEAD_BYTES))
    file.seek(0)
    allowed = guard.limits.formats
    if allowed is not None and format not in allowed:
        message = f"the file is {format.upper()}; formats allows {', '.join(allowed) or 'none'}"
        raise OcrError(Failure("unsupported_format", "decode", message, limit="formats"))
    if image.format not in (None, format):
        raise invalid(f"the file is {format.upper()}, but image.format declares {image.format}")
    return format


def _format_of(head: bytes) -> Format:
    for format, magic in _READABLE.items():
        if re.match(magic, head, re.DOTALL):
            return format
    if head.startswith(b"%PDF-"):
        return "pdf"
    for name, magic in _UNREADABLE.items():
        if re.match(magic, head, re.DOTALL):
            message = f"{name} files are not supported; convert to PNG, JPEG, TIFF or PDF"
            raise OcrError.of("unsupported_format", "decode", message)
    if b"%PDF-" in head:  # only now, since an archive may begin with a PDF inside it
        return "pdf"
    raise invalid("the file does not begin as any image or PDF does" if head else "the file is empty")


def _open(path: Path, guard: Guard) -> BinaryIO:
    try:
        # Merely opening a device can act on it, so the path is looked at first, and the open file again.
        _check_file(path.stat(), guard)
        return open(path, "rb", opener=_without_blocking)
    except PermissionError:
        raise _not_found("the worker has no permission to read the file") from None
    except (OSError, ValueError):
        raise _not_found("there is no file at that path") from None


def _without_blocking(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _check_file(status: os.stat_result, guard: Guard) -> None:
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device, pipe or socket"
        raise _not_found(f"the path names {kind}, not a regular file")
    _check_length(status.st_size, guard)


def _check_length(length: int, guard: Guard) -> None:
    guard.limits.check("max_input_bytes", length, "decode", "the file has {} bytes")


def _not_found(message: str) -> OcrError:
    return OcrError.of("input_not_found", "decode", message)
