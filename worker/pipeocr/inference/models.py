"""A bundle's sessions as the interfaces that the stages use."""

from typing import Self

from msgspec import Struct

from pipeocr.bundles import Bundle

from .detectors import Detector, FloatDetector, Int8Detector
from .loading import Sessions
from .reader import Reader
from .recognisers import FloatRecogniser, Int8Recogniser, Recogniser


class Models(Struct, frozen=True):
    detector: Detector
    recogniser: Recogniser
    reader: Reader | None = None
    # If the recogniser takes a whole round at once: the width of its widest crop.
    batch_width: int | None = None

    @classmethod
    def of(cls, bundle: Bundle, sessions: Sessions) -> Self:
        detect, recognise = sessions.detector.run, sessions.recogniser.run
        reader = Reader.of(sessions.reader) if sessions.reader else None
        if sessions.are_batched:
            from .batched import ROW_WIDTH, BatchedDetector, BatchedRecogniser

            return cls(
                BatchedDetector(detect), BatchedRecogniser(recognise, bundle.profile), reader, ROW_WIDTH
            )
        classes = bundle.profile.recognition.classes
        if bundle.precision == "fp32":
            return cls(
                FloatDetector(detect, bundle.profile.detection), FloatRecogniser(recognise, classes), reader
            )
        logit_scale = float(sessions.recogniser.metadata["logit_scale"])
        return cls(Int8Detector(detect), Int8Recogniser(recognise, classes, logit_scale), reader)
