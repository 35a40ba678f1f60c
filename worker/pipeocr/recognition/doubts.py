"""Reads again only the words that are in doubt, each time with more care."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeocr.values.geometry import Floats

from .ctc import joined
from .judging import cuts_between, has_own_letters, word_edges, word_risks
from .passes import CAREFUL, FEW, OWN, QUICK, READERS_DOUBT, ROOMY, Attempt, Pace, Passes
from .placing import filled_spaces, marks_of

# A word is shown to the model with its neighbours until there are this many characters.
_CONTEXT = 4
# In lines of fewer pixels the reader can be sure and wrong. Where there are only a few, a check costs little.
_TINY = 16


def improved(attempt: Attempt, passes: Passes) -> Attempt:
    line = attempt.line
    if attempt.pace is OWN:
        attempt = _after_reader(attempt, passes)
    if attempt.pace not in (OWN, CAREFUL):
        doubt = passes.full.profile.doubt if line.candidate.is_on_paper else READERS_DOUBT
        attempt = _asked_again(attempt, passes, CAREFUL, doubt)
    if passes.reader and not passes.reader_goes_first and attempt.reading.unread > 2:
        own = passes.by_reader(line)  # it may have the letters that the full model lacks
        if own.reading.script or any(map(has_own_letters, own.glyphs.characters)):
            return passes.merged(own, attempt.glyphs)
    return attempt


def _after_reader(own: Attempt, passes: Passes) -> Attempt:
    line, reading = own.line, own.reading
    if passes.has_own_script:
        own = _asked_again(own, passes, ROOMY, READERS_DOUBT)._replace(pace=OWN)
    elif not line.candidate.is_on_paper and reading.text.isascii() and not reading.script:
        return passes.whole(line, QUICK, passes.density)  # the reader was not made for photographs
    elif passes.has_few_lines and line.candidate.thickness < _TINY:
        return _asked_again(own, passes, CAREFUL, 0)
    pace = CAREFUL if line.is_short else QUICK  # haste saves next to nothing on so little
    # Nor was it made for the words beside a script that it lacks.
    return _asked_again(own, passes, pace, 0 if reading.script else READERS_DOUBT)


def _asked_again(attempt: Attempt, passes: Passes, pace: Pace, doubt: float) -> Attempt:
    line, glyphs = attempt.line, attempt.glyphs
    density = passes.density_of(attempt)
    if attempt.reading.count <= FEW or attempt.reading.unread > 1 or attempt.is_crowded:
        density = max(density, passes.density, passes.density_for(len(marks_of(line.ink)), line))
    if not glyphs.characters:
        return passes.whole(line, pace, density)
    edges = word_edges(glyphs)
    cuts = _cuts_in_gaps(attempt, edges)
    doubtful = (
        (word_risks(glyphs, edges) >= doubt) | _at_odds_with_ink(attempt, edges, cuts) | attempt.is_crowded
    )
    if passes.has_own_script or attempt.reading.script:  # the full model would only make scraps of these
        words = ("".join(glyphs.characters[a:b]) for a, b in pairwise(edges.tolist()))
        doubtful &= [word.isascii() != (pace is ROOMY) for word in words]
    if not doubtful.any():
        return attempt
    parts = [
        passes.part(line, pace, density, cuts[start], cuts[stop])
        for start, stop in _stretches(edges, doubtful)
    ]
    merged = passes.merged(attempt, joined([part for part, _ in parts]), doubtful.tolist())
    return (
        merged._replace(pace=pace)
        if pace is CAREFUL
        else merged._replace(is_crowded=all(doubtful) and parts[0][1])
    )


def _cuts_in_gaps(attempt: Attempt, edges: NDArray[np.intp]) -> Floats:
    """Where each word's share of the line starts, and the last one's ends: in the white, where that is known."""
    reading = attempt.reading
    if reading.count != len(attempt.glyphs.characters):
        return cuts_between(attempt.glyphs, edges)
    bounds, inner = reading.bounds[reading.printed], edges[1:-1]
    return np.concatenate(([0], (bounds[inner - 1, 2] + bounds[inner, 0]) / 2, [1]))


def _at_odds_with_ink(attempt: Attempt, edges: NDArray[np.intp], cuts: Floats) -> NDArray[np.bool_]:
    """The words beside ink that was not read. One model alone can also pass over a thin letter or an underscore."""
    reading = attempt.reading
    places = reading.left_out[reading.left_out[:, 1] >= 1, 0]
    odd = np.zeros(len(edges) - 1, bool)
    if attempt.pace in (OWN, QUICK) and reading.text.isascii():
        places = np.concatenate((places, filled_spaces(reading)))
        spare = marks_of(attempt.line.ink).searchsorted(cuts) - edges
        if spare[-1] < FEW:  # more are broken letters
            odd = spare[1:] > spare[:-1]
    if len(places):
        near = places[:, None] + np.array([-1, 1]) / reading.outline.aspect / 2
        odd[np.searchsorted(cuts[1:-1], near.ravel())] = True
    return odd


def _stretches(edges: NDArray[np.intp], doubtful: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first word of each run to read again, and the one after its last. They are in order and apart."""
    runs: list[tuple[int, int]] = []
    for start in np.flatnonzero(doubtful).tolist():
        stop = start + 1
        while edges[stop] - edges[start] < _CONTEXT and stop - start < len(doubtful):
            start, stop = max(0, start - 1), min(len(doubtful), stop + 1)
        while runs and start <= runs[-1][1]:
            start, stop = min(start, runs[-1][0]), max(stop, runs.pop()[1])
        runs.append((start, stop))
    return runs
