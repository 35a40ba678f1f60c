"""Decodes a file as the worker would, with no OCR, and has three pictures to save as files."""

import numpy as np
import pytest
from PIL import Image as Pillow

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import DEFAULT_LIMITS, Image, Limits, OcrError

from .drawing import page_of

GREY = page_of("Total 4.50", mode="L")
COLOUR = page_of("Total 4.50", ink="navy", paper="wheat")
NOISE = Pillow.fromarray(np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8))


def bgr(picture):
    return np.asarray(picture.convert("RGB"))[..., ::-1]


def decode(source, limits=None, **image):
    return imaging.decode(source, Image(**image), Guard(DEFAULT_LIMITS.lowered_by(limits or Limits())))


def failure(source, limits=None, **image):
    with pytest.raises(OcrError) as caught:
        decode(source, limits, **image)
    return caught.value.failure
