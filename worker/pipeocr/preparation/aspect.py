"""Pixels that are not square, as in a fax: stretched to be read, with the result mapped back onto them."""

from typing import Any

import cv2
import msgspec
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import to_quads
from pipeocr.values.page import Page
from pipeocr_protocol import Result

# The recogniser copes with less. Faxes reach 2.08, and a greater ratio is a mistake in the header.
_STRETCHES = (1.15, 2.5)


def squared(page: Page, guard: Guard) -> Page:
    """The page with its coarser axis stretched to match the finer, or else the page itself."""
    if page.dpi is None or not _STRETCHES[0] <= max(page.dpi) / min(page.dpi) <= _STRETCHES[1]:
        return page
    dpi = max(page.dpi)
    height, width = page.pixels.shape[:2]
    size = round(width * dpi / page.dpi[0]), round(height * dpi / page.dpi[1])
    guard.afford(round(page.pixels.nbytes * (1 + dpi / min(page.dpi))), "decode")
    pixels = np.asarray(cv2.resize(page.pixels, size, interpolation=cv2.INTER_LINEAR), np.uint8)
    return Page(pixels, page.index, page.count, (dpi, dpi), page.text)


def mapped_back(result: Result, page: Page) -> Result:
    """A result for `squared(page)`, in the coordinates of `page`."""
    height, width = page.pixels.shape[:2]
    if (result.width, result.height) == (width, height):
        return result
    scale = np.array([width / result.width, height / result.height])

    def mapped(value: Any, field: str = "") -> Any:
        if field == "quad":
            return to_quads(np.array(value) * scale, width, height)[0]
        if isinstance(value, tuple):
            return tuple(mapped(item, "quad" if field == "quads" else "") for item in value)
        if isinstance(value, msgspec.Struct):
            return type(value)(
                **{name: mapped(item, name) for name, item in msgspec.structs.asdict(value).items()}
            )
        return value

    back: Result = mapped(result)
    return msgspec.structs.replace(back, width=width, height=height, dpi=page.dpi)
