"""Reads the regions that detection found."""

from collections.abc import Sequence
from functools import partial

from pipeocr.region import Region, overlaps
from pipeocr.threads import Threads

from .allowlist import Allowlist
from .ctc import alphabet_of
from .direction import GOOD, read_any_way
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


def recognise(regions: Sequence[Region], transcriber: Transcriber, threads: Threads) -> list[Reading]:
    """Readings in the order of their regions. The longest go first, so that the threads finish together."""
    if not transcriber.profile.adaptive:
        work = chunks(regions, transcriber.profile.batch)[::-1]
        read = threads.map(partial(read_chunk, transcriber=transcriber), work)
        by_region = {reading.region: reading for chunk in read for reading in chunk}
        return [by_region[region] for region in regions]
    longest_first = sorted(regions, key=lambda region: region.thickness / region.length)
    read = threads.map(partial(read_any_way, transcriber=transcriber), longest_first)
    found = dict(zip(longest_first, read, strict=True))
    return _settled([reading for region in regions for reading in found[region]])


def _settled(readings: list[Reading]) -> list[Reading]:
    """Keep a tentative reading only if it is good, and says more than the pieces found inside it."""
    kept = [reading for reading in readings if not reading.region.tentative]
    for guess in readings:
        if guess.region.tentative and guess.quality > GOOD and any(map(str.isalnum, guess.characters)):
            (shared,) = overlaps([guess.region], [reading.region for reading in kept])
            rivals = {
                index
                for index, area in shared
                for other in [kept[index].region]
                if area > 0.4 * min(other.width * other.height, guess.region.width * guess.region.height)
            }
            large = {index for index in rivals if kept[index].region.thickness > guess.region.thickness / 4}
            if sum(kept[index].count * kept[index].quality for index in rivals) < guess.count * (
                guess.quality + 0.1 * (len(large) - 1)
            ):
                poor = {index for index in rivals if kept[index].quality < GOOD}
                kept = [reading for index, reading in enumerate(kept) if index not in large | poor] + [guess]
    return kept
