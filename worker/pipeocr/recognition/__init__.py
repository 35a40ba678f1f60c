"""Says what each candidate reads as. It drops nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import msgspec

from pipeocr.inference.models import Models
from pipeocr.runtime.guard import Guard
from pipeocr.runtime.threads import Threads
from pipeocr.values.candidate import UPRIGHT, Candidate, Origin, longest_first
from pipeocr.values.geometry import Corners
from pipeocr.values.outline import Outline
from pipeocr.values.page import Page
from pipeocr.values.profile import RecognitionProfile
from pipeocr.values.reading import Reading
from pipeocr.values.view import View
from pipeocr_protocol import OcrError

from .allowlist import Allowlist
from .ctc import alphabet_of
from .direction import best_way
from .judging import has_own_letters
from .look_alikes import with_look_alikes_settled
from .passes import CAREFUL, OWN, SAMPLE, Attempt, Pace, Passes
from .plain import chunks, read_chunk
from .scripts import as_readers_classes, in_their_scripts, with_lacking_script, within_allowlist
from .transcriber import Transcriber

__all__ = [
    "CAREFUL",
    "OWN",
    "Allowlist",
    "Passes",
    "Transcriber",
    "alphabet_of",
    "passes_of",
    "read_sample",
    "read_words",
    "recognise",
]


def passes_of(models: Models, profile: RecognitionProfile, alphabet: Sequence[str], guard: Guard) -> Passes:
    """For one request."""
    full = Transcriber(models.recogniser, profile, alphabet, guard)
    if not models.reader or not profile.adaptive:
        return Passes(full)
    own = msgspec.structs.replace(profile, height=models.reader.height, min_width=0)
    return Passes(full, Transcriber(models.reader, own, models.reader.alphabet, guard))


def recognise(
    candidates: Sequence[Candidate],
    passes: Passes,
    threads: Threads,
    languages: Collection[str] = (),
    allowlist: str | None = None,
) -> list[Reading]:
    """A reading for each candidate, in the same order. `languages` settle what the shapes of letters cannot."""
    if allowlist:
        passes = _restricted(passes, allowlist)
    if passes.full.profile.adaptive:
        readings = _in_rounds(candidates, passes, threads)
    else:
        work = chunks(candidates, passes.full.profile.batch)[::-1]
        readings = [
            it for chunk in threads.map(partial(read_chunk, transcriber=passes.full), work) for it in chunk
        ]
    if passes.reader:
        readings = in_their_scripts(readings, languages)
        readings = [within_allowlist(it, allowlist) for it in readings] if allowlist else readings
    elif not allowlist:
        readings = list(map(with_lacking_script, readings))
    by_candidate = {reading.candidate: reading for reading in readings}
    return [by_candidate[candidate] for candidate in candidates]


def read_sample(candidates: Sequence[Candidate], passes: Passes, threads: Threads) -> list[Attempt]:
    """First readings of a few level lines, spread over the longer half, where most of the work is."""
    lines = longest_first([it for it in candidates if it.origin is Origin.DETECTOR and not it.is_tall])
    sample = lines[:: max(1, len(lines) // (2 * SAMPLE))][:SAMPLE]
    return threads.map(lambda candidate: passes.first(candidate, UPRIGHT), sample)


def read_words(
    page: Page, passes: Passes, pace: Pace, threads: Threads, shapes: Sequence[Corners]
) -> list[str]:
    """What one pass reads in each shape, which holds a word and runs clockwise from its top left."""
    view = View.of(page.pixels)
    return threads.map(lambda it: "".join(passes.glyphs_in(view, Outline(it), pace)[0].characters), shapes)


def _in_rounds(candidates: Sequence[Candidate], passes: Passes, threads: Threads) -> list[Reading]:
    """A sample of the page, then every line with as much care as it needs, then what only the page can settle."""
    passes = passes.suited_to(read_sample(candidates, passes, threads))
    order = longest_first(candidates)  # so that the threads finish together
    return with_look_alikes_settled(threads.map(partial(best_way, passes=passes), order), passes)


def _restricted(passes: Passes, allowed: str) -> Passes:
    """The reader takes part only if the list has letters that need it."""
    needs_reader = passes.reader is not None and has_own_letters(allowed)
    classes = as_readers_classes(allowed) if needs_reader else allowed
    models = [passes.full, *[passes.reader] * needs_reader]
    steered = [replace(it, allowlist=Allowlist(classes, it.alphabet)) for it in models if it]
    if not any(it.allowlist and it.allowlist.has_letters for it in steered):
        message = "the allowlist has no character, but the space, that this bundle can write"
        raise OcrError.of("invalid_request", "request", message)
    return Passes(steered[0], steered[1] if needs_reader else None)
