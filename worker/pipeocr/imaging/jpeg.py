"""A JPEG that ends early is refused, although libjpeg would paint the rest of it grey."""

import io
import re
from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from pipeocr.page import Raster

# Within a scan, 0xFF is followed by a stuffed zero, a restart or more 0xFF. Anything else ends the scan.
_END_OF_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_LOOKAHEAD = bytes(16)  # libjpeg fills its bit buffer a little past the last block


class Jpeg(JpegImageFile):
    """The first picture of a JPEG. A phone's second one is a depth or gain map, or a preview."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.scan_offset = file.tell()

    def load_read(self, read_bytes: int) -> bytes:
        assert self.fp is not None
        # Whatever the program around us has set `LOAD_TRUNCATED_IMAGES` to.
        if not (data := self.fp.read(read_bytes)):
            raise EOFError
        return data


def check_complete(picture: Jpeg, file: BinaryIO, pixels: Raster) -> None:
    """If the page ends in libjpeg's filler, decode it again with no marker to excuse missing data."""
    filler = (pixels[-1, -4:] == 128).all()
    if filler and not picture.info.get("progressive"):
        file.seek(0)
        data = file.read()
        end = _END_OF_SCAN.search(data, picture.scan_offset)
        again = Jpeg(io.BytesIO(data[: end.start() if end else None] + _LOOKAHEAD))
        again.draft(None, (1, 1))
        again.load()
