"""Finds where the lines of text are."""

from pipeocr.inference.detectors import Detector
from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Corners
from pipeocr.values.profile import DetectionProfile
from pipeocr.values.region import Region
from pipeocr.values.view import View

from .adaptive import detect_adaptively
from .single import detect_once
from .tiles import Scanner


def detect(
    view: View, model: Detector, profile: DetectionProfile, guard: Guard
) -> tuple[list[Region], list[tuple[Corners, float]]]:
    """The regions, and for each run of the model the part of the view that it saw and its scale."""
    if profile.scaling != "adaptive":
        return detect_once(view, model, profile, guard)
    scanner = Scanner(view, model, profile, guard)
    return detect_adaptively(scanner), scanner.tiles
