"""Reads a drawn page, so that a worker's first real one pays for no import and for little new memory."""

from contextlib import suppress
from importlib import import_module

import cv2
import msgspec
import numpy as np

from pipeocr import imaging
from pipeocr.loaded import LoadedBundle
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import DEFAULT_LIMITS, Image, Options

# The models keep the memory that they have used, so the page is as large as a screen and its lines as long.
_WIDTH, _HEIGHT = 1920, 1080
_LINE = "The quick brown fox jumps over the lazy dog, 1234567890 times. "
_LINES = 2
# Other pages import these on the way. An extra may be missing.
_LATER_IMPORTS = ("pipeocr.layout.tables", "pipeocr.pdf_text", "pypdfium2")


def read_a_page(loaded: LoadedBundle) -> None:
    for name in _LATER_IMPORTS:
        with suppress(ImportError):
            import_module(name)
    pixels = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)
    for row in range(1, _LINES + 1):
        cv2.putText(
            pixels, _LINE * row, (20, row * 200), cv2.FONT_HERSHEY_SIMPLEX, 1, (90, 0, 0), 1, cv2.LINE_AA
        )
    guard = Guard(DEFAULT_LIMITS)
    for suffix in (".jpg", ".png"):
        page = imaging.decode(cv2.imencode(suffix, pixels)[1].tobytes(), Image(), guard)
    msgspec.json.encode(loaded.read(page, loaded.options_for(Options()), guard))
