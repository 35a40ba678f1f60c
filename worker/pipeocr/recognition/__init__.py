"""Reads the regions that detection found."""

from collections.abc import Sequence
from functools import partial

from pipeocr.region import Region
from pipeocr.threads import Threads

from .allowlist import Allowlist
from .attempts import LineReader
from .context import with_lone_digits, without_bad_guesses
from .ctc import alphabet_of
from .direction import is_tall, read_any_way
from .plain import chunks, read_chunk
from .reading import Reading
from .rotation import quarter_turns
from .script import logical_order
from .transcriber import Transcriber

__all__ = [
    "Allowlist",
    "Reading",
    "Transcriber",
    "alphabet_of",
    "logical_order",
    "quarter_turns",
    "recognise",
]


# The lines of a page that are read first, to learn its pitch and how clean it is.
_SAMPLE = 8


def recognise(regions: Sequence[Region], transcriber: Transcriber, threads: Threads) -> list[Reading]:
    """Readings in the order of their regions. The longest go first, so that the threads finish together."""
    if not transcriber.profile.adaptive:
        work = chunks(regions, transcriber.profile.batch)[::-1]
        read = threads.map(partial(read_chunk, transcriber=transcriber), work)
        by_region = {reading.region: reading for chunk in read for reading in chunk}
        return [by_region[region] for region in regions]
    longest_first = sorted(regions, key=lambda region: region.thickness / region.length)
    reader, sample = LineReader(transcriber), _sample_of(longest_first)
    firsts = dict(
        zip(sample, threads.map(lambda line: reader.quick(line, line.corners), sample), strict=True)
    )
    reader = reader.taught_by(list(firsts.values()))
    read = threads.map(lambda region: read_any_way(region, reader, firsts.get(region)), longest_first)
    found = dict(zip(longest_first, read, strict=True))
    return without_bad_guesses(with_lone_digits([it for region in regions for it in found[region]], reader))


def _sample_of(longest_first: list[Region]) -> list[Region]:
    """An even spread of the longer half, where most of the work is. A few lines need no sample."""
    lines = [region for region in longest_first if not is_tall(region) and not region.tentative]
    return lines[:: len(lines) // (2 * _SAMPLE)][:_SAMPLE] if len(lines) >= 2 * _SAMPLE else []
