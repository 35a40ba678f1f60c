"""A searchable PDF: the pages as they look, with each word invisibly over its image."""

from collections.abc import Iterable
from pathlib import Path

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Result

from ..checks import Output


def write(
    output: Output,
    results: Iterable[Result],
    source: bytes | Path,
    image: Image,
    guard: Guard,
    *,
    break_signatures: bool = False,
) -> None:
    imaging.require_pdf("export")
    from .document import add_text
    from .scans import bind

    with imaging.opened(source, guard) as file:
        if image.pixels:
            bind(output, results, source, image, guard)
        elif imaging.identify(file, image, guard) == "pdf":
            add_text(output, results, file, image.password, guard, break_signatures=break_signatures)
        else:
            bind(output, results, file, image, guard)
