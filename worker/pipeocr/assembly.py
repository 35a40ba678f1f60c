"""Arranges the lines that were accepted, and makes the result of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pipeocr_protocol import Diagnostics, Line, Options, Result, Tile

from .acceptance import Verdict
from .acceptance.lines import lines_of, without_measured_words
from .acceptance.warnings import warnings_of
from .detection import Detection
from .layout import arrange
from .preparation import Prepared
from .runtime.guard import Guard
from .values.geometry import to_quads
from .values.profile import RecognitionProfile


def assemble(
    prepared: Prepared,
    typed: Sequence[Line],
    verdict: Verdict,
    found: Detection,
    options: Options,
    profile: RecognitionProfile,
    guard: Guard,
) -> Result:
    """`typed` are a PDF's own lines."""
    page = prepared.page
    lines = partial(lines_of, size=page.size, characters=bool(options.characters), profile=profile)
    read = lines([it for it in verdict.kept if not it.candidate.view.is_overprint])
    arranged = arrange(
        [*typed, *read],
        page.pixels,
        overprint=lines([it for it in verdict.kept if it.candidate.view.is_overprint]),
        order=options.order or "reading",
        rotation=prepared.rotation,
        tables=bool(options.tables),
        right_to_left=profile.right_to_left
        or 2 * sum(line.right_to_left for line in typed) > len(typed) + len(read),
        guard=guard,
    )
    blocks = arranged.blocks
    # Arranging can cut lines, and the hosts hold the reply to these limits.
    guard.limits.check("max_regions", sum(len(it.lines) for it in blocks), "arrange", "the page has {} lines")
    units = len(arranged.text.encode("utf-16-le")) // 2
    guard.limits.check("max_text_units", units, "arrange", "the text has {} UTF-16 code units")
    if options.words in ("line", "none"):
        blocks = tuple(without_measured_words(it, whole_line=options.words == "line") for it in blocks)
    diagnostics = None
    if options.diagnostics:
        rejected = [reading for reading, _ in verdict.rejected]
        left_out = tuple(lines(rejected, characters=False))
        diagnostics = Diagnostics(guard.timings_ms, left_out, _tiles(found, page.size))
    return Result(
        page.index,
        page.count,
        *page.size,
        page.dpi,
        prepared.rotation,
        arranged.text,
        blocks,
        warnings_of(verdict, page.size),
        arranged.tables,
        diagnostics,
    )


def _tiles(found: Detection, size: tuple[int, int]) -> tuple[Tile, ...]:
    quads = to_quads(np.reshape([corners for corners, _ in found.tiles], (-1, 4, 2)), *size)
    return tuple(Tile(quad, round(scale, 4)) for quad, (_, scale) in zip(quads, found.tiles, strict=True))
