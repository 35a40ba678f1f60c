import numpy as np
import pytest

from pipeocr.recognition.ctc import Transcript
from pipeocr.recognition.words import word_breaks


def breaks(text, chances, gaps):
    zeros = np.zeros(len(text))
    glyphs = Transcript(list(text), zeros.astype(int), zeros, zeros, np.array([*chances, 0]), zeros, zeros)
    return word_breaks(glyphs, np.array(gaps)).tolist()


@pytest.mark.parametrize(
    ("glyphs", "chance", "gap", "parted"),
    [
        ("abcd", 1.0, 0.05, True),
        ("abcd", 0.0, 0.3, False),
        ("abcd", 0.0, 0.9, True),
        ("天气很好", 0.6, 0.15, False),
        ("天气很好", 0.9, 0.45, True),
        ("天，很好", 0.0, 0.8, False),
        ("天气ok", 0.9, 0.15, True),
        ("오늘날씨", 0.9, 0.15, True),
    ],
)
def test_a_space_needs_the_model_or_the_ink_and_in_chinese_both(glyphs, chance, gap, parted):
    assert breaks(glyphs, [0, chance, 0], [0.05, gap, 0.05]) == [False, parted, False]
