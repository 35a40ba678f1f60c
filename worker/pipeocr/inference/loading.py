"""Builds both sessions from a bundle's verified bytes, and holds them to its dictionary."""

from dataclasses import dataclass

from pipeocr.bundles import Bundle
from pipeocr_protocol import ModelInfo, OcrError

from .models import Detector, FloatDetector, FloatRecogniser, Int8Detector, Int8Recogniser, Recogniser
from .session import Session


@dataclass(frozen=True)
class Models:
    detector: Detector
    recogniser: Recogniser
    detector_info: ModelInfo
    recogniser_info: ModelInfo


def load_models(bundle: Bundle, threads: int, provider: str) -> Models:
    """The detector spreads one run over all `threads`. Each of them runs the recogniser on its own line."""
    detector = Session(bundle.detector.data, "detect", threads=threads, provider=provider)
    recogniser = Session(bundle.recogniser.data, "recognise", provider=provider)
    _check_classes(recogniser, bundle)
    int8 = bundle.precision == "int8"
    return Models(
        Int8Detector(detector.run) if int8 else FloatDetector(detector.run, bundle.profile.detection),
        Int8Recogniser(recogniser.run) if int8 else FloatRecogniser(recogniser.run),
        *(
            ModelInfo(snapshot.sha256, bundle.precision, session.requested_provider, session.provider)
            for snapshot, session in ((bundle.detector, detector), (bundle.recogniser, recogniser))
        ),
    )


def _check_classes(recogniser: Session, bundle: Bundle) -> None:
    table = recogniser.metadata.get("character")
    if table is not None and table.removesuffix("\n") != "\n".join(bundle.characters):
        raise OcrError.of(
            "model_integrity_failed", "load", "the recogniser's character table is not the dictionary"
        )
    declared = [size for size in recogniser.output_shapes[0][-1:] if isinstance(size, int)]
    if {*declared, bundle.profile.recognition.classes} != {len(bundle.characters) + 2}:
        raise OcrError.of(
            "model_integrity_failed", "load", "the recogniser's classes do not match the dictionary"
        )
