import numpy as np
import pytest

from pipeocr.acceptance.confidence import confidences_of
from support.fakes import candidate, reading


def confidences(*lines, doubts=None, height=20):
    """Of each word by its text. The models doubt them all a little, and alike."""
    words = [(at, word) for at, line in enumerate(lines) for word in line.split()]
    readings = [reading(line, candidate(0, 0, 300, height)) for line in lines]
    owners, texts = zip(*words, strict=True)
    values = confidences_of(texts, np.array(doubts or [0.05] * len(words)), readings, np.array(owners))
    return dict(zip(texts, values, strict=True))


@pytest.mark.parametrize("odd", ["w1ll", "32OML", "CrrY", "c"])
def test_a_word_with_the_shape_of_a_misreading_is_less_sure(odd):
    found = confidences(f"{odd} will 320")
    assert found[odd] < found["will"] == found["320"]


def test_a_word_that_stands_twice_on_the_page_is_surer():
    found = confidences("Total, net", "total")
    assert found["Total,"] > found["net"]


def test_doubt_spreads_along_a_line_and_no_further():
    found = confidences("poor print", "clean", doubts=[0.6, 0, 0])
    assert found["poor"] < found["print"] < found["clean"]


def test_small_print_is_less_sure():
    assert confidences("word", height=10)["word"] < confidences("word", height=30)["word"]
