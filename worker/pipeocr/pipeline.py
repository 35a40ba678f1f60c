"""The stages in order: detect, recognise, arrange."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeocr_protocol import Diagnostics, Options, Result, Rotation, Tile

from .assembly import DEFAULT_MIN_CONFIDENCE, lines_of, sort_out, warnings_of, without_measured_words
from .detection import detect
from .inference.models import Models
from .layout import arrange
from .recognition import Allowlist, Reading, Transcriber, alphabet_of, quarter_turns, recognise, survey
from .runtime.guard import Guard
from .runtime.threads import Threads
from .values.geometry import to_quads
from .values.page import Page
from .values.profile import Profile
from .values.region import Region
from .values.view import View, select

_ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)


class Pipeline:
    def __init__(self, models: Models, profile: Profile, dictionary: Sequence[str], threads: int) -> None:
        self._models, self._profile = models, profile
        self._alphabet = alphabet_of(dictionary)
        self._threads = Threads(threads)

    def read(self, page: Page, options: Options, guard: Guard) -> Result:
        with guard.stage("detect"):
            views = select(page.pixels, options.regions, options.exclude, guard)
        return self._read(page, views, options, [], guard)

    def warm(self) -> None:
        """Run each model once."""
        height = self._profile.recognition.height
        self._models.detector(np.zeros((32, 32), np.uint8))
        self._models.recogniser(
            [np.zeros((height, 48), np.uint8)], max(48, self._profile.recognition.min_width)
        )

    def close(self) -> None:
        self._threads.close()

    def _read(
        self, page: Page, views: list[View], options: Options, tiles: list[Tile], guard: Guard
    ) -> Result:
        transcriber = Transcriber(self._models.recogniser, self._profile.recognition, self._alphabet, guard)
        turns = options.rotate // 90 if isinstance(options.rotate, int) else 0
        with guard.stage("detect"):
            regions = self._detect(page, views, turns, tiles, guard)
        with guard.stage("recognise"):
            surveyed = survey(regions, transcriber, self._threads)
            found = (
                quarter_turns(regions, surveyed, transcriber, self._threads)
                if options.rotate == "auto"
                else 0
            )
        if found:  # the detector does better on upright text, so start again
            return self._read(
                page, views, options.replaced_by(Options(rotate=_ROTATIONS[found])), tiles, guard
            )
        with guard.stage("recognise"):
            if options.allowlist:
                transcriber = replace(transcriber, allowlist=Allowlist(options.allowlist, self._alphabet))
            readings = recognise(regions, surveyed, transcriber, self._threads)
        with guard.stage("arrange"):
            return self._assemble(page, readings, _ROTATIONS[turns], tiles, options, guard)

    def _detect(
        self, page: Page, views: list[View], turns: int, tiles: list[Tile], guard: Guard
    ) -> list[Region]:
        regions: list[Region] = []
        for view in (view.turned(turns, guard) for view in views):
            found, runs = detect(view, self._models.detector, self._profile.detection, guard)
            regions += found
            guard.limits.check("max_regions", len(regions), "detect", "the image has {} regions or more")
            quads = to_quads(
                view.to_page(np.reshape([corners for corners, _ in runs], (-1, 4, 2))), *page.size
            )
            tiles += [Tile(quad, round(scale, 4)) for quad, (_, scale) in zip(quads, runs, strict=True)]
        return regions

    def _assemble(
        self,
        page: Page,
        readings: list[Reading],
        rotation: Rotation,
        tiles: list[Tile],
        options: Options,
        guard: Guard,
    ) -> Result:
        floor = DEFAULT_MIN_CONFIDENCE if options.min_confidence is None else options.min_confidence
        outcome = sort_out(
            readings, floor, restricted=bool(options.allowlist), wary=self._profile.recognition.adaptive
        )
        right_to_left = self._profile.recognition.right_to_left
        lines = lines_of(
            outcome.accepted, page.size, characters=bool(options.characters), right_to_left=right_to_left
        )
        arranged = arrange(
            lines,
            page.pixels,
            order=options.order or "reading",
            rotation=rotation,
            tables=bool(options.tables),
            right_to_left=right_to_left,
            guard=guard,
        )
        units = len(arranged.text.encode("utf-16-le")) // 2
        guard.limits.check("max_text_units", units, "arrange", "the text has {} UTF-16 code units")
        blocks = arranged.blocks
        if options.words in ("line", "none"):
            blocks = tuple(
                without_measured_words(block, whole_line=options.words == "line") for block in blocks
            )
        diagnostics = None
        if options.diagnostics:
            rejected = lines_of(outcome.rejected, page.size, characters=False, right_to_left=right_to_left)
            diagnostics = Diagnostics(guard.timings_ms, tuple(rejected), tuple(tiles))
        warnings = warnings_of(outcome, page.size)
        return Result(
            page.index,
            page.count,
            *page.size,
            page.dpi,
            rotation,
            arranged.text,
            blocks,
            warnings,
            arranged.tables,
            diagnostics,
        )
