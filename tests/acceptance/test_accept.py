import numpy as np
import pytest

from pipeocr.acceptance import Reason, accept
from pipeocr.acceptance.warnings import warnings_of
from pipeocr.values.candidate import Origin
from pipeocr.values.view import View
from support.drawing import Sheet
from support.fakes import PHOTO_VIEW, candidate, reading

LINE, CELL = (100, 100, 400, 130), (100, 100, 125, 130)


def outcome(*readings, **settings):
    """For each reading, why it was rejected, or None."""
    verdict = accept(readings, **settings)
    reasons = dict(verdict.rejected)
    assert [it for it in readings if it not in reasons] == verdict.kept
    return [reasons.get(it) for it in readings]


def messages(*readings, **settings):
    return [(it.code, it.message) for it in warnings_of(accept(readings, **settings), (2000, 2000))]


@pytest.mark.parametrize(
    ("text", "where", "sure", "reason"),
    [
        ("Total due", candidate(*LINE), 0.95, None),
        ("Tqtnl dxe", candidate(*LINE), 0.45, Reason.ILLEGIBLE),
        ("7", candidate(*CELL, 0.46, Origin.CELL), 0.9, None),
        ("7", candidate(*CELL, 0.6, view=PHOTO_VIEW), 0.9, Reason.NOT_TEXT),
        ("EXIT", candidate(*LINE, 0.7, view=PHOTO_VIEW), 0.9, None),
        ("", candidate(*CELL, 0.6), 1, Reason.NOT_TEXT),
    ],
)
def test_both_models_must_be_convinced_and_more_so_in_a_photograph(text, where, sure, reason):
    assert outcome(reading(text, where, sure)) == [reason]


@pytest.mark.parametrize(
    ("text", "sure", "kept"), [("4", 0.95, True), ("4", 0.7, False), ("口", 1, False), ("-", 0.7, True)]
)
def test_a_mark_that_the_detector_passed_over_must_read_well(text, sure, kept):
    beside = reading("Quantity", candidate(200, 100, 400, 130))
    reasons = outcome(beside, reading(text, candidate(*CELL, 0, Origin.MARK), sure))
    assert reasons == [None, None if kept else Reason.NOT_TEXT]


def test_a_cell_that_was_found_twice_is_kept_once():
    twice = reading("8", candidate(*CELL)), reading("8", candidate(102, 98, 128, 132, origin=Origin.CELL))
    assert sorted(outcome(*twice), key=bool) == [None, Reason.DUPLICATE]


def column(texts, sure=1.0):
    return [
        reading(it, candidate(100, 100 + 40 * at, 130, 135 + 40 * at, origin=Origin.CELL), sure)
        for at, it in enumerate(texts)
    ]


def test_cells_beat_their_column_read_as_a_line_but_not_a_vertical_line():
    whole = candidate(98, 98, 132, 217, origin=Origin.GUESS)
    assert outcome(reading("479", whole), *column("479")) == [Reason.DUPLICATE, None, None, None]
    assert outcome(reading("图书馆", whole, vertical=True), *column("图书馆")) == [
        None,
        *[Reason.DUPLICATE] * 3,
    ]
    assert outcome(reading("479", whole), *column("ω6~", 0.7)) == [None, *[Reason.DUPLICATE] * 3]


def test_small_print_inside_a_huge_letters_box_is_other_text():
    huge = reading("OPEN", candidate(0, 0, 1500, 500, origin=Origin.GUESS))
    assert outcome(huge, reading("est", candidate(*LINE))) == [None, None]


def test_what_another_reading_stands_for_raises_no_warning():
    assert not messages(
        reading("Total due", candidate(*LINE)), reading("Tqtnl", candidate(100, 100, 250, 130), 0.3)
    )


def test_each_warning_gives_its_own_reason():
    (blurred,) = messages(reading("Tqtnl dxe", candidate(*LINE), 0.4))
    (foreign,) = messages(reading("", candidate(*LINE), unread=12, script="Thai"))
    (partly,) = messages(reading("Total", candidate(*LINE), unread=3))
    (low,) = messages(reading("Total due", candidate(*LINE), 0.8), min_confidence=0.9)
    assert [it[0] for it in (blurred, foreign, partly, low)] == ["unreadable_text"] * 2 + [
        "partly_read",
        "low_confidence",
    ]
    assert "Thai" in foreign[1]
    assert not any("script" in message or "bundle" in message for _, message in (blurred, partly, low))


def test_a_lower_min_confidence_lowers_the_bar():
    assert outcome(reading("Tqtnl dxe", candidate(*LINE), 0.4), min_confidence=0) == [None]


def test_what_an_allowlist_leaves_out_was_not_asked_for():
    readings = reading("", candidate(*LINE), unread=9), reading("15", candidate(100, 200, 400, 230), unread=6)
    assert outcome(*readings, has_allowlist=True) == [Reason.NOT_ALLOWED, None]
    assert not messages(*readings, has_allowlist=True)


def test_a_plain_bundle_goes_by_confidence_alone():
    readings = [reading("7", candidate(*CELL, 0.5, view=PHOTO_VIEW), 0.6) for _ in range(2)]
    assert outcome(*readings, plain=True) == [None, None]


def test_strokes_and_rings_are_text_only_beside_other_text_or_as_sure_digits():
    assert outcome(*column("IOI")) == [Reason.NOT_TEXT] * 3
    assert outcome(*column("IOA")) == outcome(*column("101")) == [None] * 3


def test_letters_that_two_pieces_share_are_kept_once_and_a_true_double_twice():
    def texts(left):
        pieces = (
            reading("MARK", candidate(100, 100, 500, 200)),
            reading("KET", candidate(left, 100, left + 300, 200)),
        )
        return [it.text for it in accept(pieces).kept]

    assert (texts(400), texts(490)) == (["MARK", "ET"], ["MARK", "KET"])


def test_a_lone_chinese_character_among_latin_words_must_be_certain():
    word = reading("Total due", candidate(200, 100, 500, 130))
    assert [outcome(word, reading("中", candidate(*CELL), sure))[1] for sure in (0.9, 1)] == [
        Reason.NOT_TEXT,
        None,
    ]


def test_a_cell_that_could_not_be_read_is_announced():
    assert outcome(reading("m", candidate(*CELL, origin=Origin.CELL), 0.4)) == [Reason.ILLEGIBLE]


def test_a_line_that_reaches_into_a_tick_box_gives_up_the_edge_that_it_read():
    box = reading("☐", candidate(*CELL, 0, Origin.MARK))
    reaching, apart = (reading("] Parking", candidate(left, 100, left + 140, 130)) for left in (114, 124))
    assert [it.text for it in accept([box, reaching]).kept] == ["☐", "Parking"]
    assert [it.text for it in accept([box, apart]).kept] == ["☐", "] Parking"]


def test_a_doubtful_letter_does_not_make_text_of_the_strokes_around_it():
    strokes = [reading("I", candidate(left, 100, left + 25, 130)) for left in (200, 300)]
    assert outcome(reading("à", candidate(*CELL), 0.7), *strokes) == [Reason.NOT_TEXT] * 3
    assert outcome(reading("à", candidate(*CELL)), *strokes) == [None] * 3


@pytest.mark.parametrize(
    ("rest", "is_warned_of"), [("speckle", False), ("in full", True), ("....... 17", True)]
)
def test_unread_print_is_warned_of_and_speckled_shading_is_not(rest, is_warned_of):
    sheet = Sheet(500, 200, mode="L")
    sheet.write(100, 100, "Total due" if rest == "speckle" else f"Total due {rest}", 24)
    if rest == "speckle":
        for x, y in np.random.default_rng(0).integers((220, 100), (400, 130), (80, 2)).tolist():
            sheet.draw.rectangle((x, y, x + 1, y + 1), "black")
    where = candidate(*LINE, view=View.of(np.asarray(sheet.image)))
    assert bool(accept([reading("Total due", where, unread=6)]).partly_read) is is_warned_of


@pytest.mark.parametrize(("is_ruled", "texts"), [(True, ["OKB"]), (False, ["O K", "B"])])
def test_boxes_of_a_comb_that_were_read_as_one_line_are_joined_to_the_rest(is_ruled, texts):
    sheet = Sheet(400, 300, mode="L")
    for x in (130, 160) * is_ruled:
        sheet.draw.line((x, 98, x, 134), "black", 2)
    view = View.of(np.asarray(sheet.image))
    both = reading("O K", candidate(100, 100, 160, 130, view=view))
    both.bounds[:] = [(0.15, 0.2, 0.35, 0.8), (0.35, 0, 0.65, 1), (0.5, 0, 0.85, 1)]
    kept = accept([both, reading("B", candidate(162, 100, 188, 130, view=view))]).kept
    assert [it.text for it in kept] == texts


def test_widely_spaced_words_are_no_comb():
    sheet = Sheet(400, 300, mode="L")
    for x in range(130, 220, 30):
        sheet.draw.line((x, 98, x, 134), "black", 2)
    line = reading("No 12", candidate(100, 100, 220, 130, view=View.of(np.asarray(sheet.image))))
    line.bounds[:, ::2] = [(0, 0.1), (0.1, 0.2), (0.1, 0.2), (0.8, 0.9), (0.9, 1)]
    assert [it.text for it in accept([line]).kept] == ["No 12"]


@pytest.mark.parametrize(
    ("number", "texts"), [((392, 96, 416, 114), ["before,¹²"]), ((392, 100, 430, 130), ["before,", "12"])]
)
def test_raised_digits_that_were_found_apart_join_their_line(number, texts):
    kept = accept([reading("before,", candidate(*LINE)), reading("12", candidate(*number))]).kept
    assert [it.text for it in kept] == texts
    assert all(it.bounds.min() >= 0 and it.bounds.max() <= 1 + 1e-9 for it in kept)


def test_a_column_of_numbers_is_not_one_sideways_line():
    numbers = [reading(f"2{row}", candidate(100, 100 + 32 * row, 140, 130 + 32 * row)) for row in range(3)]
    column = reading("20 21 22", candidate(100, 100, 140, 194, origin=Origin.GUESS))
    assert outcome(*numbers, column) == [None, None, None, Reason.DUPLICATE]
