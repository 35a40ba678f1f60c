"""The few things that layout and the exports ask about the text itself."""

import re
from itertools import pairwise

from .script import breadth, is_hangul, is_wide

_DOT = "[•·▪■□●○◦‣◆◇►▶➢》✓√]"
_BULLET = f"(?:{_DOT}|[»›*–—-])"
_COUNTER = r"(?:[(\[（]?(?:\d{1,2}|(?<![(（])\d{3}|[A-Za-z]|[ivx]{2,4}|[一二三四五六七八九十]{1,3})[.)\]）、．]|[①-⑳])"

# What stands before an item of a list.
MARKER = re.compile(f"{_BULLET}|{_COUNTER}")
# Without a space, a dash may be a sign, `»` a quotation mark and `e.` an abbreviation.
ITEM = re.compile(rf"{_DOT} ?\S|{_BULLET} [^\d\s]|{_COUNTER}(?: \S|(?<![A-Za-z]\.)[^\W\d]|[^\x00-\xff])")
BULLET = re.compile(_BULLET)
# The number of a section that lies within another, such as 2.1 or B.1.3.
SECTION = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){1,5}(?=\.? ?[^\W\d])")
FOOTNOTE = re.compile(r"[*†‡§⁰¹²³⁴-⁹①-⑳]|\[?\d{1,3}[])]? ?[^\W\d]")
PAGE_NUMBER = re.compile(
    r"(?i)^(?:page |seite |第)?[-–—\[( ]*(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|of|von) ?\d+)?[-–—\]) 页]*$"
)
# What programs have on most lines, and typewritten letters and receipts on few.
SYNTAX = re.compile(r"(?m)[{}\[\]\\|]|\w ?[=<>]+ ?\S|\w_|_\w|\w\(|;$|^(?:[#$]|>>>|//) |--\w")
CLAUSE_END = re.compile(r"[.,;:。，；：][\"'”’)）」』]?$")
# A form's field: a short label and a colon.
FIELD = re.compile(r"[^:：,，。]{1,24}[:：]")
SENTENCE_END = re.compile(r"[.!?:。！？：…][\"'”’)）」』]?$")
CURRENCY = re.compile("[$€£¥￥₹]")
CAPTION = re.compile(
    r"(?i:table|tab\.|tabelle|tableau|tabla|exhibit|figure|fig\.|figura|abbildung|abb\.|chart|[图圖図表]表?)"
    r" ?(?:[A-Z]{1,2}[-.]?)?[\dIVX][\w.-]*+(?![,)]| [a-z(])"
)
_DIGITS = re.compile(r"[\d.,:/%$€£¥+()-]+")


def is_figure(text: str) -> bool:
    """Whether this is mostly digits: an amount, a date or a code."""
    return 2 * len(_DIGITS.sub("", text)) <= len(text)


# A passport's machine-readable line.
MACHINE_READABLE = re.compile("(?=.*<<<)[A-Z0-9<]+")
_AS_DIGITS, _AS_LETTERS = str.maketrans("OI", "01"), str.maketrans("01", "OI")


def is_wordy(text: str) -> bool:
    """Whether this could be a line of even a narrow column: three words, or seven wide characters."""
    length = breadth(text)
    return length >= 14 and (text.count(" ") >= 2 or length > 1.5 * len(text)) and not is_figure(text)


def space_between(line: str, following: str) -> str:
    """What stood where a line was wrapped: nothing in Chinese or Japanese, and otherwise a space."""
    ends = line[-1:] + following[:1]
    return "" if is_wide(ends) and not any(map(is_hangul, ends)) else " "


def unwrapped(lines: list[str]) -> str:
    return "".join(lines[:1] + [space_between(a, b) + b for a, b in pairwise(lines)])


def in_one_kind(run: str) -> str:
    """Capitals and digits that were read with no context: a lone look-alike takes the kind of all the others."""
    plain = re.sub("[0O1I]", "", run)
    if len(plain) > 1 and plain.isdigit():
        return run.translate(_AS_DIGITS)
    if len(plain) > 2 and plain.isalpha():
        word = run.rstrip("01")  # a word may be followed by a number
        return word.translate(_AS_LETTERS) + run[len(word) :]
    return run
