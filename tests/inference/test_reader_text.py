import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.inference.reader_letters import CYRILLIC_SHAPES, GREEK_SHAPES
from pipeocr.inference.reader_text import settle

SHAPES = str.maketrans(CYRILLIC_SHAPES | GREEK_SHAPES | {"Ð": "Đ"})


def as_decoded(line):
    """What a faultless reader makes of it."""
    jamo = (unicodedata.normalize("NFD", it) if "가" <= it <= "힣" else it for it in line)
    return list("".join(jamo).translate(SHAPES))


def settled(*lines, languages=()):
    return ["".join(it.text for it in line) for line in settle([as_decoded(it) for it in lines], languages)]


@pytest.mark.parametrize(
    "page",
    [
        ["A COPY OF THE TEXT", "a cap, a copy"],
        ["Ресторан у моря открыт с утра", "РЕСТОРАН", "а сахар на столе"],
        ["Сообщение file is a copy of it значит, что файл уже есть", "is"],
        ["Работает с Linux и с Windows, а файл лежит в /opt/exe/a.c", "Глава XX"],
        ["Її сестра і брат є тут", "і сіно"],
        ["Моја ћерка је ту", "је"],
        ["Ο ΚΗΠΟΣ ΚΑΙ ΤΟ ΣΠΙΤΙ", "ο ήλιος λάμπει", "ΤΑΧΥ"],
        ["Привет всем, Καλημέρα ο κόσμος and a copy too"],
        ["The angle α of A is 5 μm at 3 kΩ", "TAX"],
        ["Thư viện Đà Nẵng"],
        ["Það er GÓÐ"],
        ["도서관은 Linux를 씁니다", "ㅋ"],
        ["Сервер DHCP выдаёт адрес и DNS", "через BOOTP или по E-mail"],
        [""],
    ],
)
def test_each_word_gets_its_own_script_back(page):
    assert settled(*page) == page


def test_a_hint_settles_only_what_the_shapes_leave_open():
    assert settled("РЕСТОРАН") == ["PECTOPAH"]
    assert settled("РЕСТОРАН", "Windows", languages={"ru"}) == ["РЕСТОРАН", "Windows"]
    assert settled("ΤΑΧΥ", languages={"el"}) == ["ΤΑΧΥ"]
    assert settled("сіно", languages={"uk"}) == ["сіно"]


@pytest.mark.parametrize(("read", "meant"), [("кнuга", "книга"), ("marкet", "market"), ("καλόv", "καλόν")])
def test_a_letter_that_resembles_the_words_script_joins_it(read, meant):
    assert settled(read) == [meant]


def test_a_cedilla_or_a_comma_follows_the_pages_language():
    assert settled("değișik ışık") == ["değişik ışık"]
    assert settled("țara şi orașul") == ["țara și orașul"]


def test_an_i_among_turkish_capitals_is_one_of_them():
    assert settled("YENİ GELDi", "iki CDsi") == ["YENİ GELDİ", "iki CDsi"]
    assert settled("a new TDi") == ["a new TDi"]


def test_a_jamo_that_was_read_twice_leaves_no_scrap():
    assert settle([list("\u1109\u1167\u1165\u11ab")]) == [[("션", 0, 4)]]


def test_a_syllable_says_which_jamo_it_came_from():
    assert settle([as_decoded("a 한국어")]) == [
        [("a", 0, 1), (" ", 1, 2), ("한", 2, 5), ("국", 5, 8), ("어", 8, 10)]
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("aeoxBPi3 .-/яжλςμ中\u0301\u1100\u1161\u11a8", max_size=12), max_size=3))
def test_every_decoded_character_is_accounted_for_in_order(lines):
    for line, characters in zip(lines, settle(lines), strict=True):
        assert [at for it in characters for at in range(it.start, it.end)] == list(range(len(line)))
        assert unicodedata.is_normalized("NFC", "".join(it.text for it in characters))
