import numpy as np
import pytest

from pipeocr.inference.reader_letters import CJK
from pipeocr.recognition.ctc import Transcript, joined
from pipeocr.recognition.judging import judged as judged_words
from pipeocr.recognition.words import word_edges


def glyphs(text, risk=0.0, line=0):
    """Spread evenly over a line, with this risk in each word's first letter."""
    places = [at for at, letter in enumerate(text) if letter != " "]
    risks = np.array([risk * (text[at - 1 : at] in ("", " ")) for at in places])
    spaces = np.array([float(text[at + 1 : at + 2] == " ") for at in places])
    styles = np.zeros((len(places), 3))
    centres, lines = (np.array(places) + 0.5) / len(text), np.full(len(places), line)
    return Transcript([text[at] for at in places], lines, 1 - risks, centres, spaces, risks, styles)


def judged(first, second, open_words):
    return judged_words(first, second, open_words or [True] * (len(word_edges(first)) - 1))


def text_of(transcript):
    return "".join(
        it + " " * int(space > 0.5)
        for it, space in zip(transcript.characters, transcript.space_after, strict=True)
    )


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (("the rnap", 0.4), ("the map", 0.01), "the map"),
        (("tho map", 0.1), ("the map", 0.2), "the map"),
        (("the map", 0.01), ("tho mop", 0.6), "the map"),
        (("will go", 0.02), ("wil go", 0.0), "will go"),
        (("дом five", 0.05), ("AOM five", 0.0), "дом five"),
        (("дом five", 0.6), ("AOM five", 0.0), "AOM five"),
        ((f"{CJK}{CJK} five", 0.0), ("下午 five", 0.5), "下午 five"),
        (("flood¹³", 0.12), ("flood13", 0.0), "flood¹³"),
    ],
)
def test_each_word_comes_from_the_reading_that_is_better_at_it(first, second, outcome):
    assert text_of(judged(glyphs(*first), glyphs(*second), None)) == outcome


def test_only_open_words_are_judged():
    assert (
        text_of(judged(glyphs("tho old mop", 0.3), glyphs("the odd map"), [True, False, True]))
        == "the old map"
    )


def test_each_line_is_judged_by_its_own_second_reading():
    first = joined([glyphs("tho", 0.3, line=1), glyphs("old", 0.01, line=2), glyphs("mop", 0.3, line=4)])
    second = joined(
        [glyphs(text, line=line) for line, text in ((0, "a"), (1, "the"), (3, "new"), (4, "map"))]
    )
    both = judged(first, second, None)
    assert (both.text, both.lines.tolist()) == ("atheoldnewmap", [0, *sorted([1, 2, 3, 4] * 3)])


def test_agreement_lowers_a_risk_and_a_dispute_raises_it():
    agreed, disputed = (judged(glyphs("map", 0.1), glyphs(it, 0.1), None) for it in ("map", "mop"))
    assert agreed.risks.sum() < 0.1 < disputed.risks.sum()
