"""Says what each candidate reads as. It drops nothing."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from pipeocr.inference.models import Models
from pipeocr.inference.reader_letters import as_readers_classes, has_own_letters
from pipeocr.runtime.guard import Guard
from pipeocr.runtime.threads import Threads
from pipeocr.values.candidate import UPRIGHT, Candidate, Origin, longest_first
from pipeocr.values.geometry import Corners
from pipeocr.values.page import Page
from pipeocr.values.profile import RecognitionProfile
from pipeocr.values.reading import Reading
from pipeocr.values.view import View
from pipeocr_protocol import OcrError

from .allowlist import Allowlist
from .ctc import alphabet_of
from .direction import read_all
from .ink import HEIGHT, InkedLine
from .look_alikes import with_look_alikes_settled
from .passes import CAREFUL, LATIN, OWN, SAMPLE, Passes
from .plain import chunks, read_chunk
from .rounds import Ask, Attempt, Pace, Plan, Rounds
from .scripts import in_their_scripts, with_lacking_script, within_allowlist
from .transcriber import Transcriber

__all__ = ["CAREFUL", "OWN", "Passes", "alphabet_of", "passes_of", "read_sample", "read_words", "recognise"]


def passes_of(
    models: Models, profile: RecognitionProfile, alphabet: Sequence[str], guard: Guard, threads: Threads
) -> Passes:
    """For one request."""
    full, reader = Transcriber(models.recogniser, profile, alphabet, guard), None
    if models.batch_width:
        widest = min(models.batch_width, profile.piece_width or models.batch_width)
        full = replace(full, profile=replace(profile, piece_width=widest), takes_rounds=True)
    if models.reader and profile.adaptive:
        own = replace(profile, height=models.reader.height, min_width=0)
        reader = Transcriber(models.reader, own, models.reader.alphabet, guard)
    return Passes(Rounds(full, reader, threads))


def recognise(
    candidates: Sequence[Candidate], passes: Passes, languages: Collection[str], allowlist: str | None
) -> list[Reading]:
    """A reading for each candidate, in the same order. `languages` settle what the shapes of letters cannot."""
    passes = Passes(_restricted(passes.rounds, allowlist)) if allowlist else passes
    rounds = passes.rounds
    if rounds.full.profile.adaptive:
        passes = passes.suited_to(read_sample(candidates, passes))
        readings = read_all(candidates, passes)
        readings = readings if allowlist else with_look_alikes_settled(readings, rounds)
    else:
        work = chunks(candidates, rounds.full.profile.batch)[::-1]
        readings = list(chain(*rounds.threads.map(partial(read_chunk, transcriber=rounds.full), work)))
    if rounds.reader:
        readings = in_their_scripts(readings, languages)
        readings = [within_allowlist(it, allowlist) for it in readings] if allowlist else readings
    elif not allowlist:
        readings = list(map(with_lacking_script, readings))
    by_candidate = {reading.candidate: reading for reading in readings}
    return [by_candidate.get(candidate) or Reading.empty(candidate) for candidate in candidates]


def read_sample(candidates: Sequence[Candidate], passes: Passes) -> list[Attempt]:
    """First readings of a few level lines, spread over the longer half, where most of the work is."""
    lines = longest_first([it for it in candidates if it.origin is Origin.DETECTOR and not it.is_tall])
    sample = lines[:: max(1, len(lines) // (2 * SAMPLE))][:SAMPLE]
    return passes.rounds.each(lambda candidate: passes.first((candidate, UPRIGHT)), sample)


def read_words(page: Page, passes: Passes, pace: Pace, shapes: Sequence[Corners]) -> list[str]:
    """What one pass reads in each shape, which holds a word and runs clockwise from its top left."""
    view = View.of(page.pixels)
    words = [Candidate(view, corners, 0) for corners in shapes]
    # Their shapes are exact, so their ink is not looked at.
    lines = [InkedLine((it, UPRIGHT), it.outline(), np.zeros(HEIGHT, np.int64), HEIGHT) for it in words]

    def read(word: Candidate) -> Plan[str]:
        return "".join((yield Ask((word, UPRIGHT), pace, LATIN)).glyphs.characters)

    return replace(passes.rounds, lines={it.way: it for it in lines}).each(read, words)


def _restricted(rounds: Rounds, allowed: str) -> Rounds:
    """The reader takes part only if the list has letters that need it."""
    needs_reader = rounds.reader is not None and has_own_letters(allowed)
    classes = as_readers_classes(allowed) if needs_reader else allowed
    models = [rounds.full, *[rounds.reader] * needs_reader]
    steered = [replace(it, allowlist=Allowlist(classes, it.alphabet)) for it in models if it]
    if not any(it.allowlist and it.allowlist.has_letters for it in steered):
        message = "the allowlist has no character, but the space, that this bundle can write"
        raise OcrError.of("invalid_request", "request", message)
    return replace(rounds, full=steered[0], reader=steered[1] if needs_reader else None)
