"""Mends the candidates that the detector tilts or breaks up."""

from dataclasses import replace

import numpy as np

from pipeocr.values.candidate import Candidate, Origin, overlaps
from pipeocr.values.geometry import Box, parts_of, rectangle


def sideways_runs(candidates: list[Candidate]) -> list[Candidate]:
    """A guess for each column of touching fragments: the model takes a sideways stamp a digit or two at a time."""
    fragments = sorted(
        (r for r in candidates if r.origin in (Origin.DETECTOR, Origin.GUESS) and r.width < 1.7 * r.height),
        key=lambda r: r.corners[0, 1],
    )
    below = [
        replace(r, corners=parts_of(r.corners, np.array([0.4, 1, 0.6, 1 + 0.2 * r.width / r.height])))
        for r in fragments
    ]
    runs = [[fragment] for fragment in fragments]
    for index, touching in enumerate(overlaps(below, fragments)):
        for other, area in touching:
            if other > index and area and 0.6 < fragments[other].width / fragments[index].width < 1.6:
                runs[other], runs[index] = runs[index] + runs[other], []
    return [
        Candidate(
            run[0].view,
            rectangle(*Box.around(np.array([r.corners for r in run]))),
            max(r.score for r in run),
            Origin.GUESS,
        )
        for run in runs
        if len(run) > 1
    ]
