"""A searchable PDF: the pages as they look, with each word invisibly over its image."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, OcrError, Result

from ..checks import Output


def write(
    output: Output, results: Iterable[Result], source: bytes | Path, image: Image, guard: Guard
) -> None:
    if find_spec("pikepdf") is None:
        raise OcrError.missing_extra("pdf", "export")
    with imaging.opened(source, guard) as file:
        format = None if image.pixels else imaging.identify(file, image, guard)
        if format == "pdf":
            from .document import add_text

            add_text(output, results, file, guard)
        else:
            from .scans import bind

            bind(output, results, source, image, guard)
