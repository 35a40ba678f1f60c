"""Reads the regions that detection found."""

from collections.abc import Sequence
from functools import partial

from pipeocr.runtime.threads import Threads
from pipeocr.values.region import Region

from .allowlist import Allowlist
from .attempts import LineReader
from .context import with_lone_digits, without_bad_guesses, without_repeats
from .ctc import alphabet_of
from .direction import read_any_way
from .plain import chunks, read_chunk
from .reading import Reading
from .rotation import quarter_turns
from .survey import Survey, longest_first, survey
from .transcriber import Transcriber

__all__ = [
    "Allowlist",
    "Reading",
    "Transcriber",
    "alphabet_of",
    "quarter_turns",
    "recognise",
    "survey",
]


def recognise(
    regions: Sequence[Region], surveyed: Survey, transcriber: Transcriber, threads: Threads
) -> list[Reading]:
    """Readings in the order of their regions."""
    if not transcriber.profile.adaptive:
        work = chunks(regions, transcriber.profile.batch)[::-1]
        read = threads.map(partial(read_chunk, transcriber=transcriber), work)
        by_region = {reading.region: reading for chunk in read for reading in chunk}
        return [by_region[region] for region in regions]
    reader = LineReader(transcriber).taught_by(list(surveyed.values()))
    if not surveyed and regions and regions[0].view.is_on_paper:  # haste would save next to nothing
        reader = LineReader(transcriber, pace="thorough")
    firsts = {} if transcriber.allowlist else surveyed
    order = longest_first(regions)
    found = dict(
        zip(order, threads.map(lambda it: read_any_way(it, reader, firsts.get(it)), order), strict=True)
    )
    readings = with_lone_digits([reading for region in regions for reading in found[region]], reader)
    return without_repeats(without_bad_guesses(readings))
