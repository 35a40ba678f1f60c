import numpy as np
import pytest

from pipeocr.values.candidate import overlaps
from support.fakes import PHOTO_VIEW, candidate


def test_overlaps_are_those_of_every_pair_however_many_there_are():
    dice = np.random.default_rng(0)
    near = dice.integers(0, 1500, (300, 2))
    far = near + dice.integers(5, 80, (300, 2))
    far[0, 1] = 1600  # one reaches through every band
    boxes = [candidate(*box) for box in np.hstack([near, far]).tolist()]
    sides = np.minimum(far[:, None], far) - np.maximum(near[:, None], near)
    expected = sides.clip(0).prod(axis=2) * (1 - np.eye(300))
    areas = np.zeros_like(expected)
    for index, shared in enumerate(overlaps(boxes, boxes)):
        areas[index, [at for at, _ in shared]] = [area for _, area in shared]
    assert areas == pytest.approx(expected, abs=0.1)


def test_nothing_overlaps_across_views():
    assert overlaps([candidate(0, 0, 9, 9)], [candidate(0, 0, 9, 9, view=PHOTO_VIEW)]) == [[]]
