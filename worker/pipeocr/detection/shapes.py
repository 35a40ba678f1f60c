"""Mends the candidates that the detector breaks up."""

import numpy as np

from pipeocr.values.candidate import Candidate, Origin, overlaps
from pipeocr.values.geometry import Box, parts_of, rectangle


def sideways_runs(candidates: list[Candidate]) -> list[Candidate]:
    """A guess for each column of touching fragments: the model takes a sideways stamp a digit or two at a time."""
    found = [it for it in candidates if it.origin in (Origin.DETECTOR, Origin.GUESS)]
    pieces = sorted((it for it in found if it.width < 1.7 * it.height), key=lambda it: it.corners[0, 1])
    reaches = (parts_of(it.corners, np.array([0.4, 1, 0.6, 1 + 0.2 * it.width / it.height])) for it in pieces)
    below = [Candidate(it.view, reach, 0) for it, reach in zip(pieces, reaches, strict=True)]
    runs = [[piece] for piece in pieces]
    for index, touching in enumerate(overlaps(below, pieces)):
        for other, _ in touching:
            if other > index and 0.6 < pieces[other].width / pieces[index].width < 1.6:
                runs[other], runs[index] = runs[index] + runs[other], []
    return [_around(run) for run in runs if len(run) > 1]


def _around(run: list[Candidate]) -> Candidate:
    corners = rectangle(*Box.around(np.array([it.corners for it in run])))
    return Candidate(run[0].view, corners, max(it.score for it in run), Origin.GUESS)
