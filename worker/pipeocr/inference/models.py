"""A bundle's two sessions as the interfaces that the stages use."""

from dataclasses import dataclass
from typing import Self

from pipeocr.bundles import Bundle

from .detectors import Detector, FloatDetector, Int8Detector
from .loading import Sessions
from .recognisers import FloatRecogniser, Int8Recogniser, Recogniser


@dataclass(frozen=True)
class Models:
    detector: Detector
    recogniser: Recogniser

    @classmethod
    def of(cls, bundle: Bundle, sessions: Sessions) -> Self:
        detect, recognise = sessions.detector.run, sessions.recogniser.run
        classes = bundle.profile.recognition.classes
        if bundle.precision == "fp32":
            return cls(FloatDetector(detect, bundle.profile.detection), FloatRecogniser(recognise, classes))
        logit_scale = float(sessions.recogniser.metadata["logit_scale"])
        return cls(Int8Detector(detect), Int8Recogniser(recognise, classes, logit_scale))
