"""What a model gives back is checked before it is used."""

import numpy as np
import pytest

from pipeocr.inference.detectors import FloatDetector, Int8Detector
from pipeocr.inference.recognisers import FloatRecogniser, Int8Recogniser
from pipeocr.inference.session import Session, provider_named
from pipeocr_protocol import OcrError
from support.fakes import detection

TILE, CROP = np.zeros((32, 64), np.uint8), np.zeros((48, 48), np.uint8)
NOT_PROBABILITIES = [np.nan, np.inf, -np.inf, -0.01, 1.01]


def spoilt(shape, value):
    output = np.full(shape, 0.2, np.float32)
    output.flat[7] = value
    return output


@pytest.mark.parametrize(
    "output", [*(spoilt((1, 1, 32, 64), it) for it in NOT_PROBABILITIES), spoilt((1, 1, 64, 32), 0)]
)
def test_a_bad_map_fails_closed(output):
    with pytest.raises(OcrError, match="postprocess_failed"):
        FloatDetector(lambda _: [output], detection())(TILE)


@pytest.mark.parametrize(
    "output",
    [
        *(spoilt((1, 6, 5), it) for it in NOT_PROBABILITIES),
        *(spoilt(it, 0) for it in [(1, 6, 4), (2, 6, 5), (6, 5)]),
    ],
)
def test_bad_steps_fail_closed(output):
    with pytest.raises(OcrError, match="postprocess_failed"):
        FloatRecogniser(lambda _: [output], 5)([CROP], 48)


def test_int8_output_of_the_wrong_shape_fails_closed():
    def run(_):
        return [np.zeros((1, 1, 6, 16), np.uint8)]

    for call in (lambda: Int8Detector(run)(TILE), lambda: Int8Recogniser(run, 5, 0.2)([CROP], 48)):
        with pytest.raises(OcrError, match="postprocess_failed"):
            call()


def test_logits_as_bytes_give_the_probabilities_of_a_full_softmax():
    logits = np.random.default_rng(0).integers(0, 120, (1, 1, 6, 64), np.uint8)
    logits[0, 0, :, 9], logits[0, 0, 2, 30] = 200, 195
    (kept,) = Int8Recogniser(lambda _: [logits], 64, 0.2)([CROP], 48, also=[5])
    odds = np.exp(0.2 * logits[0, 0])
    assert kept.classes.tolist() == [0, 5, 9, 30, 63]
    assert kept.probabilities == pytest.approx(
        (odds / odds.sum(axis=1, keepdims=True))[:, kept.classes], abs=1e-4
    )


def test_crops_are_bgr_from_minus_one_to_one_and_padded_with_zeros():
    seen = []
    blue = np.zeros((48, 16, 3), np.uint8) + np.array([255, 0, 0], np.uint8)
    FloatRecogniser(lambda tensor: seen.append(tensor) or [spoilt((1, 6, 5), 0.2)], 5)([blue], 48)
    assert seen[0][0, :, 0, 0].tolist() == [1, -1, -1]
    assert not seen[0][..., 16:].any()


def test_a_provider_is_found_by_any_of_its_names_or_is_an_error():
    assert {provider_named(name) for name in ("cpu", "CPU", "CPUExecutionProvider")} == {
        "CPUExecutionProvider"
    }
    with pytest.raises(OcrError, match=r"unavailable.*it has: .*cpu"):
        provider_named("abacus")


def test_bytes_that_are_not_a_model_are_a_coded_error():
    with pytest.raises(OcrError, match="model_integrity_failed"):
        Session(b"not a model", "detect")
