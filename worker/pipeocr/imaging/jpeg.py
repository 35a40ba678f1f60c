"""JPEG through simplejpeg, which passes on libjpeg's reports of damage. Pillow would paint the rest grey."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import simplejpeg

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from .checks import invalid
from .samples import from_colour, is_grey

_START, _END = b"\xff\xd8", b"\xff\xd9"
_BASELINE, _EXTENDED, _PROGRESSIVE, _CODES, _SCAN, _ADOBE = 0xC0, 0xC1, 0xC2, 0xC4, 0xDA, 0xEE
# The only application segment that changes the pixels is Adobe's.
_METADATA = {*range(0xE0, 0xF0), 0xFE} - {_ADOBE}
# Within a scan, 0xFF is followed by a stuffed zero, a restart or more 0xFF. Anything else is a marker.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
# libjpeg-turbo's own bound. Each scan costs a pass over the image, and real files have about ten.
_MOST_SCANS = 500
_LOST_DATA = re.compile("premature end|bad huffman|bad arithmetic|instead of RST|inconsistent", re.IGNORECASE)
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0x(..)")
_BLANKED = bytes(64)
_FIRST_AC_TABLE, _END_OF_BLOCK = 0x10, 0


def decode(data: bytes, size: tuple[int, int], guard: Guard) -> Raster | None:
    """The pixels; or None for an undamaged file that only Pillow can decode, such as CMYK."""
    header = list(_segments(data, guard, scans=False))
    is_progressive, scan_at = _PROGRESSIVE in dict(header), sum(len(segment) for _, segment in header)
    if is_progressive and sum(marker == _SCAN for marker, _ in _segments(data, guard)) > _MOST_SCANS:
        raise invalid(f"the JPEG has more than {_MOST_SCANS} scans")
    with suppress(ValueError):
        space = simplejpeg.decode_jpeg_header(data)[2]
        if _may_be_blanked(header, data, scan_at) and is_damaged(data, guard):
            raise _damaged()
        if space == "Gray" or (space == "YCbCr" and not is_progressive and _has_no_colour(data, scan_at)):
            guard.afford(2 * size[0] * size[1], "decode")
            return np.asarray(simplejpeg.decode_jpeg(data, "GRAY"))[..., 0]
        if space in ("YCbCr", "RGB"):
            guard.afford(6 * size[0] * size[1], "decode")
            return from_colour(simplejpeg.decode_jpeg(data, "BGR"), "bgr", guard)
    if is_damaged(data, guard):
        raise _damaged()
    return None


def is_damaged(data: bytes, guard: Guard, rows: int | None = None) -> bool:
    """Whether part of the picture, or of its first `rows`, is lost.

    libjpeg reports only the first thing that it dislikes, so it is given a copy without the harmless ones.
    """
    segments = list(_tidied(data, rows, guard))
    scans = [segment for segment in segments if segment[1] == _SCAN]
    if not 0 < len(scans) <= _MOST_SCANS:
        return True
    if _may_be_blanked([(it[1], it) for it in segments], scans[0].rstrip(b"\0\xff"), 0):
        return True
    try:
        _thumbnail(b"".join([_START, *segments, _END]), "GRAY")
    except ValueError as report:
        if left_over := _LEFT_OVER.search(str(report)):
            # Cameras pad their data. But zeros that were decoded, and did not come out even, replaced something.
            padding = int(left_over[1]) + len(_BLANKED) // 2
            suspects = [scans[-1][:-padding]] if left_over[2] == _END[1:].hex() else scans
            return any(_BLANKED in scan for scan in suspects)
        return bool(_LOST_DATA.search(str(report)))
    return False


def _may_be_blanked(
    segments: Sequence[tuple[int, memoryview | bytearray]], data: bytes | bytearray, start: int
) -> bool:
    """Whether there is a stretch of zeros, though in this file's codes they do not spell empty blocks.

    libjpeg does not notice one if the blocks happen to come out even.
    """
    if not {_BASELINE, _EXTENDED} & dict(segments).keys():
        return False
    for tables in (segment[4:] for marker, segment in segments if marker == _CODES):
        # Each has a byte for its kind, 16 counts, and then its symbols from the code of all zeros on.
        while len(tables) > 17:
            if tables[0] == _FIRST_AC_TABLE:
                return tables[17] != _END_OF_BLOCK and data.find(_BLANKED, start) >= 0
            tables = tables[17 + sum(tables[1:17]) :]
    return False


def _has_no_colour(data: bytes, scan_at: int) -> bool:
    """Scanners save grey pages as colour. A sixteenth of the data shows the colour in most that have any."""
    start = _thumbnail(data[: scan_at + max(len(data) // 16, 1024)], "BGR", strict=False)
    return is_grey(start) and is_grey(_thumbnail(data, "BGR"))


def _thumbnail(data: bytes, space: str, *, strict: bool = True) -> Raster:
    """An eighth as wide and high, which takes all of the data but little of the arithmetic."""
    return np.asarray(simplejpeg.decode_jpeg(data, space, min_height=1, min_width=1, strict=strict))


def _segments(data: bytes, guard: Guard, *, scans: bool = True) -> Iterator[tuple[int, memoryview]]:
    """Each marker with its segment, and for a scan its data too. Bytes between segments are passed over."""
    found = _MARKER.search(data, max(0, data.find(_START)))
    while found and found[0] != _END and (scans or found[0][1] != _SCAN):
        guard.checkpoint("decode")
        marker, start = found[0][1], found.start()
        end = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        found = _MARKER.search(data, end)
        if marker == _SCAN:
            end = found.start() if found else len(data)
        yield marker, memoryview(data)[start:end]


def _tidied(data: bytes, rows: int | None, guard: Guard) -> Iterator[bytearray]:
    is_sequential = False
    for marker, view in _segments(data, guard):
        if marker in _METADATA:
            continue
        segment = bytearray(view)
        if marker in (_BASELINE, _EXTENDED, _PROGRESSIVE):
            is_sequential = marker != _PROGRESSIVE
            height = int.from_bytes(segment[5:7])
            # A scanner with a sheet feeder writes the header before it knows how long the page is.
            if rows and not 0 < height <= rows:
                segment[5:7] = min(rows, 0xFFFF).to_bytes(2)
        elif marker == _SCAN and is_sequential:
            end = 2 + int.from_bytes(segment[2:4])
            segment[end - 3 : end] = b"\x00\x3f\x00"  # all coefficients, which some phones leave unsaid
        yield segment


def _damaged() -> Exception:
    return invalid("the JPEG is truncated or damaged: part of the picture is missing")
