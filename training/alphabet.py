"""The reader's classes. Changing them makes stored lines and checkpoints useless."""

import string
import unicodedata

from pipeocr.inference.reader_letters import CJK, CYRILLIC_SHAPES, GREEK_SHAPES, SCRIPTS, UPSIDE_DOWN
from pipeocr.values.script import is_hangul

from .rare import SYMBOLS, UNLISTED_SYMBOLS, is_cjk

VIETNAMESE = "".join(
    unicodedata.normalize("NFC", vowel + tone)
    for vowel in "aăâeêioôơuưy"
    for tone in ("", *"\u0300\u0301\u0303\u0309\u0323")
)
ACCENTED = "äåæçëîïðñöøûüþÿāąćĉċčďđēėęěĝğġģĥħīįıĵķĺļľłńņňőœŕřśŝşšţťūŭůűųŵŷźżžșțəōß"
CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґўђјљњћџѓќѕѝѐәғқңөұүһ"
GREEK = "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊϋΐΰ"
JAMO = "".join(map(chr, [*range(0x1100, 0x1113), *range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]))
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SIGNS = "«»‹›“”‘’„–—•·°±×÷€£¥¢₩₽₹₫₺§¶†‡©®™№→←↑↓≤≥≠≈∞√‰½¼¾¿¡ªº✓"
BOXES = "☐☑☒"
# The longest first.
LIGATURES = {"ﬃ": "ffi", "ﬄ": "ffl", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl"}

# What is drawn, and the class that reads it.
_FOLDED = str.maketrans(
    CYRILLIC_SHAPES | GREEK_SHAPES | {"Ð": "Đ", "−": "-", "…": "...", "□": "☐"} | LIGATURES
    | dict.fromkeys("●▪■◦", "•")
)  # fmt: skip
_LOWER = string.ascii_lowercase + VIETNAMESE + ACCENTED + CYRILLIC + GREEK
_UPPER = "".join(letter.upper() for letter in _LOWER if len(letter.upper()) == 1) + "İ"
_READ = _LOWER + _UPPER + string.digits + string.punctuation + JAMO + RAISED + SIGNS + BOXES
ALPHABET = ("", *sorted(set(_READ.translate(_FOLDED))), *SCRIPTS, UPSIDE_DOWN, " ")
CLASS_OF = {letter: index for index, letter in enumerate(ALPHABET)}
BLANK, SPACE, RARE_CLASS = 0, CLASS_OF[" "], CLASS_OF[CJK]


def classes_of(character: str) -> tuple[int, ...]:
    """The classes that read a drawn character. Raises KeyError if there are none."""
    if is_cjk(character) or character in SYMBOLS or character in UNLISTED_SYMBOLS:
        return (RARE_CLASS,)
    read = unicodedata.normalize("NFD", character) if is_hangul(character) else character.translate(_FOLDED)
    return tuple(CLASS_OF[part] for part in read)
