"""Mends the candidates that the detector tilts or breaks up."""

import math
from dataclasses import replace

import cv2
import numpy as np

from pipeocr.values.candidate import Candidate, Origin, overlaps
from pipeocr.values.geometry import Box, parts_of, rectangle

from .db import from_top_left


def levelled(candidates: list[Candidate]) -> list[Candidate]:
    """Give the direction of the page's lines to each candidate that has none of its own."""
    edges = sorted(
        (r.corners[1] - r.corners[0] for r in candidates if r.length > 3 * r.thickness),
        key=lambda e: e[1] / e[0],
    )
    x, y = edges[len(edges) // 2] / math.hypot(*edges[len(edges) // 2]) if edges else (1.0, 0.0)
    axes = np.array([[x, y], [-y, x]])

    def level(candidate: Candidate) -> Candidate:
        corners = candidate.corners @ axes.T
        middles = (corners + corners[[1, 2, 3, 0]]) / 2
        # Half-way between the box around its corners, which is too large, and that around its sides' middles.
        low, high = corners.min(axis=0) + middles.min(axis=0), corners.max(axis=0) + middles.max(axis=0)
        return replace(candidate, corners=rectangle(*low, *high) / 2 @ axes)

    def is_unsure(candidate: Candidate) -> bool:
        """It is nearly square or, in a document, so nearly level that the rest is the detector's noise."""
        drift = (
            abs(float((candidate.corners[1] - candidate.corners[0]) @ axes[1]))
            * candidate.length
            / candidate.width
        )
        return candidate.length < 1.5 * candidate.thickness or (
            candidate.view.is_document and 0 < drift < 0.15 * candidate.thickness
        )

    return [
        level(candidate) if candidate.bend is None and is_unsure(candidate) else candidate
        for candidate in candidates
    ]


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


def joined(candidates: list[Candidate], large: float) -> list[Candidate]:
    """Lines thicker than `large` break into pieces whose margins overlap, and both would read the letter there."""
    pieces = sorted(
        (r for r in candidates if r.thickness > large), key=lambda candidate: candidate.corners[0, 0]
    )
    whole: list[Candidate] = []
    for piece in pieces:
        for index, area in next(overlaps([piece], whole)):
            other = whole[index]
            both = np.concatenate((piece.corners, other.corners)).astype(np.float32)
            union = replace(other, bend=None, corners=from_top_left(cv2.boxPoints(cv2.minAreaRect(both))))
            if area and union.height < 1.3 * max(piece.height, other.height) < 2.2 * min(
                piece.height, other.height
            ):
                whole[index] = replace(union, score=max(piece.score, other.score))
                break
        else:
            whole.append(piece)
    return [candidate for candidate in candidates if candidate.thickness <= large] + whole
