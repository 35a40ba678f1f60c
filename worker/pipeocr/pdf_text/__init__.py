"""A PDF's own text, where it is true. The page as it is shown decides, and whatever fails is left in the pixels."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Glyph, Page
from pipeocr_protocol import Line, Options, Rotation

from .checking import Check, ReadLines
from .clusters import clusters_of
from .lines import lines_of, with_measured_fonts
from .painting import painted_out
from .setting import Letters, SetLine, set_lines

_SMALLEST_INCHES = 2 / 72  # text under two points is there to be found, and not to be read
_ROTATIONS: tuple[Rotation, ...] = (0, 270, 180, 90)  # for text that runs right, down, left and up
_RECOGNISER_HEIGHT = 48  # at which `max_line_width` is counted


class OwnText(NamedTuple):
    lines: list[Line]
    # The page without the ink of those lines.
    rest: Page
    # The turn that sets most of their characters upright.
    rotation: Rotation = 0


def take_text(
    page: Page,
    options: Options,
    guard: Guard,
    read_lines: ReadLines,
    alphabet: Container[str],
    glance: ReadLines | None = None,
) -> OwnText:
    """`read_lines` gives what the recogniser reads in each quadrilateral, and `alphabet` is all that it can write.

    `glance` does the same more cheaply. It is asked first, and believed only where it agrees with the file.
    """
    if page.text is None or page.dpi is None:
        return OwnText([], page)
    glyphs = _selected(clusters_of(page.text, _SMALLEST_INCHES * page.dpi[0]), options, page.size, guard)
    lines = set_lines(with_measured_fonts(glyphs), guard)
    if options.pdf_text == "ignore":
        lines = [line for line in lines if any(it.glyph.is_undrawn for word in line.words for it in word)]
    check = Check(lines, [glance, read_lines] if glance else [read_lines], alphabet)
    trusted = [part for line in lines for part in _trusted_parts(line, check, options.allowlist)]
    guard.limits.check("max_regions", len(trusted), "recognise", "the page has {} lines or more")
    turns: Counter[int] = Counter()
    for line in trusted:
        first, last = line.words[0][0], line.words[-1][-1]
        width = int(_RECOGNISER_HEIGHT * (last.end - first.start) / (first.extent[3] - first.extent[1]))
        guard.limits.check("max_line_width", width, "recognise", "a line is {} pixels wide when scaled")
        turns[round(first.glyph.degrees / 90) % 4] += sum(map(len, line.words))
    taken = [[letter.glyph for letter in word] for line in trusted for word in line.words]
    pixels = painted_out(page.pixels, page.text, taken, page.dpi[0], guard)
    return OwnText(
        lines_of(trusted, page.size, characters=bool(options.characters)),
        Page(pixels, page.index, page.count, page.dpi),
        _ROTATIONS[max(range(4), key=turns.__getitem__)],
    )


def _selected(glyphs: list[Glyph], options: Options, size: tuple[int, int], guard: Guard) -> list[Glyph]:
    """Those whose middles lie in `regions` and not in `exclude`."""
    if options.regions is None and not options.exclude:
        return glyphs
    guard.afford(size[0] * size[1], "recognise")
    wanted = np.full(size[::-1], options.regions is None, np.uint8)
    for polygons, value in ((options.regions, 1), (options.exclude, 0)):
        for polygon in polygons or ():
            guard.checkpoint("recognise")
            cv2.fillPoly(wanted, [np.rint(polygon).astype(np.int32)], (value,))
    boxes = np.reshape([glyph.box for glyph in glyphs], (-1, 2, 2))
    x, y = boxes.mean(axis=1).clip(0, np.subtract(size, 1)).astype(np.intp).T
    return [glyph for glyph, is_wanted in zip(glyphs, wanted[y, x].tolist(), strict=True) if is_wanted]


def _trusted_parts(line: SetLine, check: Check, allowlist: str | None) -> Iterator[SetLine]:
    """A word with a character that is not allowed is left to the recogniser, which takes the nearest that is."""

    def trusted(word: Letters) -> Letters:
        shown = check.as_shown(word) or []
        return (
            shown
            if not allowlist or all(it in allowlist for letter in shown for it in letter.glyph.text)
            else []
        )

    return (
        replace(line, words=list(words))
        for is_trusted, words in groupby(map(trusted, line.words), bool)
        if is_trusted
    )
