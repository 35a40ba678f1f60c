"""Finds where there may be text."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pipeocr.inference.detectors import Detector
from pipeocr.runtime.guard import Guard
from pipeocr.values.candidate import Candidate
from pipeocr.values.geometry import Corners
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.view import View

from .adaptive import detect_adaptively
from .db import check_regions
from .single import detect_once
from .tiles import Scanner


class Detection(NamedTuple):
    candidates: list[Candidate]
    # For each run of the model, the part of the page that it saw and at what scale.
    tiles: list[tuple[Corners, float]]


def detect(views: Sequence[View], model: Detector, profile: DetectionProfile, guard: Guard) -> Detection:
    found = Detection([], [])
    # In a photograph the model is faint, above all on a sign's first and last letters. Reading tells what is text.
    lenient = replace(profile, threshold=profile.threshold / 2, min_score=profile.min_score / 2)
    for view in views:
        if profile.scaling == "adaptive":
            scanner = Scanner(view, model, profile if view.is_document else lenient, guard)
            candidates, tiles = detect_adaptively(scanner), scanner.tiles
        else:
            candidates, tiles = detect_once(view, model, profile, guard)
        found.candidates.extend(candidates)
        found.tiles.extend((view.to_page(corners), scale) for corners, scale in tiles)
        check_regions(len(found.candidates), guard)
    return found
