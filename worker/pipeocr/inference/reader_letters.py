"""What the reader's classes stand for, where that is not simply a character. Training shares these."""

import re
import unicodedata
from functools import cache

from pipeocr.values.script import is_hangul, is_wide

# A script that the reader can tell but not read has one class, which stands for a private-use character.
SCRIPTS = {
    chr(0xE000 + index): name
    for index, name in enumerate(
        ("CJK", "Arabic", "Hebrew", "Thai", "Devanagari", "Tamil", "Telugu", "other")
    )
}
# A Chinese or Japanese character, or a sign, that is not on the reader's long list.
CJK = "\ue000"
UPSIDE_DOWN = "\ue010"

# Letters that are drawn alike share a class. These give each one's class, which is Latin where there is one.
CYRILLIC_SHAPES = dict(
    zip("АВЕКМНОРСТХІЈЅҮӘаеорсухіјѕһәЁёЇїЀѐ", "ABEKMHOPCTXIJSYƏaeopcyxijshəËëÏïÈè", strict=True)
)
GREEK_SHAPES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοόΪΫΓΠΦ", "ABEZHIKMNOPTYXoóÏŸГПФ", strict=True))
SHAPES = CYRILLIC_SHAPES | GREEK_SHAPES

# What the reader can write and the full model cannot, or only badly: Greek, Cyrillic, Hangul, Vietnamese and
# Turkish letters, raised digits, tick boxes and some quotes. Then the scripts that neither can read.
_READERS_OWN = (
    "[\u0386-\u04ff\uac00-\ud7a3\u1ea0-\u1ef9ıİ⁰¹²³⁴-⁹☐☑☒„‹›№¡" + "".join(SCRIPTS.keys() - {CJK}) + "]"
)


def has_own_letters(text: str) -> bool:
    return not text.isascii() and bool(re.search(_READERS_OWN, text))


def is_read(word: str) -> bool:
    """The reader only marks where a rare Chinese character is, or text that is upside down."""
    return CJK not in word and UPSIDE_DOWN not in word


@cache
def is_cjk(character: str) -> bool:
    return character == CJK or (is_wide(character) and not is_hangul(character))


def as_readers_classes(allowed: str) -> str:
    """These characters, and the classes by which the reader writes them."""
    jamo = "".join(unicodedata.normalize("NFD", it) for it in allowed if is_hangul(it))
    return allowed + jamo + "".join(SHAPES.get(it, "") for it in allowed)
