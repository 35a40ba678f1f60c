"""Scripts are found with no hint, and one that cannot be read is named."""

import unicodedata

import pytest

from pipeocr import Engine, Options
from support.drawing import Sheet, bounds, page_of

ENGLISH = "Meeting moved to the second floor"
RUSSIAN = ["Сегодня в городе хорошая погода", "Поезд отправляется в семь часов утра"]


@pytest.fixture(scope="module")
def tiny(more_models):
    """A bundle with no reader."""
    with Engine("ppocrv6-tiny") as engine:
        yield engine


@pytest.mark.parametrize(
    ("lines", "face"),
    [
        (RUSSIAN, "sans"),
        (["Бібліотека працює щодня, крім неділі"], "sans"),
        (["Το πλοίο φεύγει από το λιμάνι το πρωί"], "sans"),
        (["Thư viện mở cửa vào buổi sáng"], "sans"),
        (["안녕하세요 만나서 반갑습니다"], "cjk"),
        (["Invoice 4471 Счёт за январь"], "sans"),
        (["Please send the contract to 김민준 today"], "cjk"),
        (["Магазин открыт 今天下午 until noon"], "cjk"),
    ],
)
def test_a_script_needs_no_hint(engine, lines, face):
    result = engine.read(page_of(*lines, face=face))
    assert (result.text.splitlines(), result.warnings) == (lines, ())
    assert unicodedata.is_normalized("NFC", result.text)


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_turned_page_in_another_script(engine, degrees):
    result = engine.read(page_of(*RUSSIAN).rotate(degrees, expand=True))
    assert (result.text.splitlines(), result.rotation) == (RUSSIAN, degrees)


def test_an_allowlist_can_hold_letters_that_only_the_reader_has(engine):
    assert engine.read(page_of("Дом 25, корпус А"), Options(allowlist="ДомА0123456789")).text.startswith(
        "Дом 25"
    )


def test_words_say_whether_they_are_bold_italic_or_monospaced(engine):
    sheet, faces = Sheet(700, 260), ("sans", "bold", "italic", "mono")
    for row, face in enumerate(faces):
        sheet.write(30, 20 + 55 * row, "harbour lights shine", face=face)
    styles = [
        {(it.bold, it.italic, it.monospaced) for it in line.words} for line in engine.read(sheet.image).lines
    ]
    assert styles == [{tuple(face == it for it in faces[1:])} for face in faces]


def under_english(text, face="sans"):
    sheet = Sheet(700, 160)
    sheet.write(30, 20, ENGLISH)
    return sheet.image, sheet.write(30, 90, text, face=face)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("مرحبا بكم في المكتبة العامة", "Arabic script, which needs the bundle ppocrv5-arabic"),
        ("ברוכים הבאים לספרייה העירונית", "Hebrew"),
    ],
)
def test_a_script_that_no_model_has_gives_no_scraps_and_is_named_with_its_place(engine, text, named):
    image, box = under_english(text)
    result = engine.read(image)
    (warning,) = result.warnings
    assert (result.text, warning.code, warning.count) == (ENGLISH, "unreadable_text", 1)
    assert named in warning.message
    assert bounds(warning.quads[0]) == pytest.approx(box, abs=14)


def test_a_bundle_with_no_reader_still_announces_what_it_cannot_read(tiny):
    (warning,) = tiny.read(under_english("안녕하세요 만나서 반갑습니다", "cjk")[0]).warnings
    assert "a script that this bundle lacks" in warning.message


def test_the_rest_of_a_line_is_kept_beside_such_a_script(engine):
    result = engine.read(page_of("Customer name: שלמה בן דוד"))
    assert (result.text, [it.code for it in result.warnings]) == ("Customer name:", ["partly_read"])


def test_language_settles_a_word_that_looks_latin(engine):
    page = page_of("РЕСТОРАН")
    assert (engine.read(page).text, engine.read(page, Options(language="ru")).text) == (
        "PECTOPAH",
        "РЕСТОРАН",
    )
