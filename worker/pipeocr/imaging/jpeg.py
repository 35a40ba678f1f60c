"""A JPEG whose data ends early, at a marker: libjpeg paints the rest grey, and Pillow calls that success."""

import re
from typing import BinaryIO

from PIL.ImageFile import ImageFile

from pipeocr.values.page import Raster

# Within a scan, 0xFF is followed by a stuffed zero, a restart or more 0xFF. Anything else ends the scan.
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_LOOKAHEAD = bytes(16)  # libjpeg fills its bit buffer a little past the last block


def may_end_early(picture: ImageFile, pixels: Raster) -> bool:
    """A progressive JPEG that lacks its last scans is only coarser."""
    return bool((pixels[-1, -4:] == 128).all()) and not picture.info.get("progressive")


def without_end_marker(file: BinaryIO, scan_offset: int) -> bytes:
    """The same picture, which now decodes only if none of its data is missing."""
    file.seek(0)
    data = file.read()
    end = _END_OF_SCAN.search(data, scan_offset)
    return data[: end.start() if end else None] + _LOOKAHEAD
