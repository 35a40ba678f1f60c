"""The stages in order: prepare, detect, orient, recognise, accept, arrange.

Errors and timings name the protocol's stages, of which `detect`, `recognise` and `arrange` each hold two of these.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from pipeocr_protocol import Line, Options, Result, Rotation

from .acceptance import accept
from .assembly import assemble
from .bundles import languages
from .detection import Detection, detect
from .inference.models import Models
from .orientation import orient
from .preparation import Prepared, prepare
from .recognition import CAREFUL, OWN, Passes, alphabet_of, passes_of, read_words, recognise
from .runtime.guard import Guard
from .runtime.threads import Threads
from .values.page import Page
from .values.profile import Profile


class Pipeline:
    def __init__(self, models: Models, profile: Profile, dictionary: Sequence[str], threads: int) -> None:
        self._models, self._profile = models, profile
        self._alphabet = alphabet_of(dictionary)
        self._threads = Threads(threads)

    def read(self, page: Page, options: Options, guard: Guard) -> Result:
        passes = passes_of(self._models, self._profile.recognition, self._alphabet, guard, self._threads)
        is_adaptive = self._profile.recognition.adaptive
        with guard.stage("recognise"):
            typed, rest, typed_rotation = self._take_pdf_text(page, passes, options, guard)
        with guard.stage("detect"):
            prepared = prepare(rest, options, guard, lift_stamps=is_adaptive)
            found = self._detect(prepared, guard)
            layered = prepared.without_watermarks(found.candidates, guard) if is_adaptive else prepared
            if layered.views != prepared.views:
                prepared, found = layered, self._detect(layered, guard, found)
        if options.rotate == "auto":
            with guard.stage("recognise"):
                is_typed = len(typed) > len(found.candidates)
                turns = typed_rotation // 90 if is_typed else orient(found.candidates, passes)
            if turns:  # the detector does better on upright text
                with guard.stage("detect"):
                    prepared = prepared.turned(turns, guard)
                    found = self._detect(prepared, guard, found)
        with guard.stage("recognise"):
            hint = languages.parse(options.language or "")
            readings = recognise(found.candidates, passes, hint, options.allowlist)
        with guard.stage("arrange"):
            verdict = accept(
                readings,
                min_confidence=options.min_confidence,
                has_allowlist=bool(options.allowlist),
                plain=not is_adaptive,
            )
            shown = replace(prepared, page=page) if typed else prepared  # a rule can lie under a PDF's text
            result = assemble(shown, typed, verdict, found, options, self._profile.recognition, guard)
            return prepared.restored(result)

    def warm(self) -> None:
        """Run each model once."""
        models, profile = self._models, self._profile.recognition
        models.detector(np.zeros((32, 32), np.uint8))
        models.recogniser([np.zeros((profile.height, 48), np.uint8)], max(48, profile.min_width))
        if models.reader:
            models.reader([np.zeros((models.reader.height, 48), np.uint8)])

    def close(self) -> None:
        self._threads.close()

    def _detect(self, prepared: Prepared, guard: Guard, earlier: Detection | None = None) -> Detection:
        found = detect(prepared.views, self._models.detector, self._profile.detection, guard)
        return Detection(found.candidates, earlier.tiles + found.tiles) if earlier else found

    def _take_pdf_text(
        self, page: Page, passes: Passes, options: Options, guard: Guard
    ) -> tuple[list[Line], Page, Rotation]:
        """The lines that a PDF truly holds, the page without them, and the turn that sets them upright."""
        if not page.text:
            return [], page, 0
        from .pdf_text import take_text

        read, glance = (partial(read_words, page, passes, pace) for pace in (CAREFUL, OWN))
        return take_text(
            page, options, guard, read, self._characters, glance if passes.rounds.reader else None
        )

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset(self._alphabet)
