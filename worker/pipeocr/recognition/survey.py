"""Quick readings of a few of a page's lines. They tell its pitch, how clean it is and whether it is upright."""

from collections.abc import Sequence

from pipeocr.runtime.threads import Threads
from pipeocr.values.region import Region

from .attempts import LineReader
from .direction import is_tall
from .reading import Reading
from .transcriber import Transcriber

Survey = dict[Region, Reading]

_SAMPLE = 8


def survey(regions: Sequence[Region], transcriber: Transcriber, threads: Threads) -> Survey:
    """An even spread of the longer half, where most of the work is. A page of few lines gets none."""
    lines = longest_first([region for region in regions if not is_tall(region) and not region.tentative])
    if len(lines) < 2 * _SAMPLE or not transcriber.profile.adaptive:
        return {}
    sample, reader = lines[:: len(lines) // (2 * _SAMPLE)][:_SAMPLE], LineReader(transcriber)
    return dict(zip(sample, threads.map(lambda line: reader.quick(line, line.corners), sample), strict=True))


def longest_first(regions: Sequence[Region]) -> list[Region]:
    """The order in which threads should take them, so as to finish together."""
    return sorted(regions, key=lambda region: region.thickness / region.length)
