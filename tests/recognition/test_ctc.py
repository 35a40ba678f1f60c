from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.inference.recognisers import STEP, Steps
from pipeocr.recognition import ctc
from pipeocr.recognition.allowlist import Allowlist
from pipeocr.recognition.ctc import Output, alphabet_of
from pipeocr.recognition.transcriber import Crop, Transcriber
from pipeocr.runtime.guard import Guard
from pipeocr.values.profile import RecognitionProfile
from support.fakes import steps

LETTERS = alphabet_of("0159OSTailotw")


def collapse(*tables):
    return ctc.collapse(
        [Output(it, LETTERS, np.zeros((len(it), 3)), at, 0, 1) for at, it in enumerate(tables)]
    )


def text_of(probabilities):
    return "".join(collapse(probabilities).characters)


def expected(pattern):
    return "".join(letter for letter, _ in groupby(pattern)).replace("_", "")


@settings(derandomize=True)
@given(st.text("_al 1", min_size=1, max_size=40))
def test_repeats_collapse_unless_a_blank_parts_them(pattern):
    transcript = collapse(steps(pattern, LETTERS, 0.9))
    assert "".join(transcript.characters) == expected(pattern)
    assert [pattern[int(centre)] for centre in transcript.centres] == transcript.characters


@settings(derandomize=True)
@given(st.lists(st.text("_al ", min_size=1, max_size=6), min_size=1, max_size=5))
def test_crops_that_are_decoded_together_do_not_touch_each_other(patterns):
    tables = [steps(pattern, LETTERS, 0.5 + index / 10) for index, pattern in enumerate(patterns)]
    together = collapse(*tables).without_spaces()
    alone = ctc.joined([collapse(table).without_spaces() for table in tables])
    assert together.characters == alone.characters
    assert all(map(np.array_equal, together.arrays[1:], alone.arrays[1:]))


def test_a_score_is_that_of_the_step_that_emitted_it():
    table = np.vstack([steps("a", LETTERS, 0.6), steps("a_", LETTERS), steps("l", LETTERS, 0.8)])
    assert collapse(table).scores == pytest.approx([0.6, 0.8])


def test_a_tie_goes_to_the_lowest_class():
    assert text_of((steps("a", LETTERS) + steps("5", LETTERS)) / 2) == "5"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("1O5", "105"),
        ("SOS", "505"),
        ("Total 15", " 15"),
        ("19w5", "195"),
        ("lta10", " 10"),
        ("SO wa 5", " 5"),
        ("1wa5", "1 5"),
    ],
)
def test_an_allowlist_takes_look_alikes_but_makes_no_numbers_of_words(pattern, text):
    table = steps(pattern, LETTERS)
    Allowlist("0159", LETTERS).steer(table, LETTERS)
    assert text_of(table) == text
    assert table.sum(axis=1) == pytest.approx(1)


class ColumnReader:
    """Reads each step's class from the value of its pixels."""

    step, bytes_per_step = STEP, 1

    def __call__(self, crops, width, also=()):
        assert width <= 1024
        return [
            Steps(np.arange(len(LETTERS)), np.eye(len(LETTERS), dtype="f")[crop[0, ::STEP]]) for crop in crops
        ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["a_", "aa_", "l__", " ", "1_1__"]), min_size=150, max_size=400))
def test_a_line_read_in_pieces_loses_and_repeats_nothing(parts):
    pattern = "".join(parts)
    crop = np.repeat([[LETTERS.index(it.strip("_")) for it in pattern]], STEP, axis=1).astype(np.uint8)
    profile = RecognitionProfile(classes=len(LETTERS), piece_width=1024)
    transcript = ctc.collapse(Transcriber(ColumnReader(), profile, LETTERS, Guard()).read([Crop(crop, 0)]))
    assert "".join(transcript.characters) == expected(pattern)
    assert [pattern[int(centre * len(pattern))] for centre in transcript.centres] == transcript.characters


def test_without_spaces_a_character_is_as_sure_as_its_best_step():
    table = np.vstack([0.5 * steps("a", LETTERS) + 0.49 * steps("_", LETTERS), steps("a l", LETTERS)])
    glyphs = collapse(table).without_spaces()
    assert (glyphs.characters, glyphs.space_after.tolist()) == (["a", "l"], [1, 0])
    assert glyphs.scores == pytest.approx([1, 1], abs=0.02)
