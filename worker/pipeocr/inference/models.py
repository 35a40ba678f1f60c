"""A bundle's sessions as the interfaces that the stages use."""

from dataclasses import dataclass
from typing import Self

from pipeocr.bundles import Bundle

from .detectors import Detector, FloatDetector, Int8Detector
from .loading import Sessions
from .padded import PaddedRuns
from .reader import Reader
from .recognisers import FloatRecogniser, Int8Recogniser, Recogniser
from .session import CUDA, Session
from .tensors import Run


@dataclass(frozen=True)
class Models:
    detector: Detector
    recogniser: Recogniser
    reader: Reader | None = None

    @classmethod
    def of(cls, bundle: Bundle, sessions: Sessions) -> Self:
        detect: Run = sessions.detector.run
        recognise: Run = sessions.recogniser.run
        if sessions.detector.provider == CUDA:
            detect = PaddedRuns(
                lambda: Session(bundle.detector.data, "detect", provider=CUDA).run, is_detector=True
            )
            recognise = PaddedRuns(
                lambda: Session(bundle.recogniser.data, "recognise", provider=CUDA).run, is_detector=False
            )
        reader = Reader.of(sessions.reader) if sessions.reader else None
        classes = bundle.profile.recognition.classes
        if bundle.precision == "fp32":
            return cls(
                FloatDetector(detect, bundle.profile.detection), FloatRecogniser(recognise, classes), reader
            )
        logit_scale = float(sessions.recogniser.metadata["logit_scale"])
        return cls(Int8Detector(detect), Int8Recogniser(recognise, classes, logit_scale), reader)
