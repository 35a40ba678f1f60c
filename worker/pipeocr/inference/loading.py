"""Builds both sessions from a bundle's verified bytes, and holds them to its dictionary."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pipeocr.bundles import Bundle
from pipeocr_protocol import ModelInfo, OcrError

from .detectors import Detector, FloatDetector, Int8Detector
from .recognisers import FloatRecogniser, Int8Recogniser, Recogniser
from .session import Session


@dataclass(frozen=True)
class Models:
    detector: Detector
    recogniser: Recogniser
    detector_info: ModelInfo
    recogniser_info: ModelInfo


def load_models(bundle: Bundle, threads: int, provider: str) -> Models:
    """The detector spreads one run over all `threads`. Each of them runs the recogniser on its own line."""
    with ThreadPoolExecutor(1, "pipeocr-load") as beside:
        building = beside.submit(Session, bundle.detector.data, "detect", threads=threads, provider=provider)
        recogniser = Session(bundle.recogniser.data, "recognise", provider=provider)
        detector = building.result()
    _check_classes(recogniser, bundle)
    infos = [
        ModelInfo(snapshot.sha256, bundle.precision, session.requested_provider, session.provider)
        for snapshot, session in ((bundle.detector, detector), (bundle.recogniser, recogniser))
    ]
    classes = bundle.profile.recognition.classes
    if bundle.precision == "int8":
        logit_scale = float(recogniser.metadata["logit_scale"])
        return Models(
            Int8Detector(detector.run), Int8Recogniser(recogniser.run, classes, logit_scale), *infos
        )
    return Models(
        FloatDetector(detector.run, bundle.profile.detection),
        FloatRecogniser(recogniser.run, classes),
        *infos,
    )


def _check_classes(recogniser: Session, bundle: Bundle) -> None:
    table = recogniser.metadata.get("character")
    if table is not None and table.removesuffix("\n") != "\n".join(bundle.characters):
        message = "the recogniser's character table is not the dictionary"
        raise OcrError.of("model_integrity_failed", "load", message)
    declared = recogniser.metadata.get("classes") or (recogniser.output_shapes[0] or ["any"])[-1]
    counts = {bundle.profile.recognition.classes, *([int(declared)] if str(declared).isdigit() else [])}
    if counts != {len(bundle.characters) + 2}:
        message = "the recogniser's classes do not match the dictionary"
        raise OcrError.of("model_integrity_failed", "load", message)
