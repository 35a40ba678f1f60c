import numpy as np
import pytest

from pipeocr.recognition.ctc import Transcript
from pipeocr.recognition.spacing import word_breaks


def breaks(text, chances, gaps, widths=0.4, monospaced=0):
    widths = np.broadcast_to(widths, len(text))
    rights = np.cumsum(np.add(widths, [0, *gaps]))
    styles = np.tile([0, 0, monospaced], (len(text), 1))
    glyphs = Transcript(list(text), widths, rights, np.array([*chances, 0]), 0 * rights, styles)
    return word_breaks(glyphs, np.column_stack([rights - widths, rights])).tolist()


@pytest.mark.parametrize(
    ("glyphs", "chance", "gap", "parted"),
    [
        ("abcd", 1.0, 0.05, True),
        ("abcd", 0.2, 0.3, True),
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


@pytest.mark.parametrize("monospaced", [0, 1])
def test_in_monospaced_print_a_space_takes_a_whole_place(monospaced):
    widths, gaps = [0.4, 0.4, 0.1, 0.4, 0.4, 0.4, 0.4], [0.1, 0.25, 0.25, 0.1, 0.6, 0.1]
    found = breaks("10.87kg", [0, 0, 0.95, 0, 1, 0], gaps, widths, monospaced)
    assert found == [False, False, not monospaced, False, True, False]
