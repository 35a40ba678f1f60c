"""The few things that layout asks about the text itself."""

import re

from pipeocr.values.script import breadth, is_wide

_BULLET = "[•·▪■□●○◆◇►▶➢✓√*–—-]"
_COUNTER = r"(?:[(\[（]?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4}|[一二三四五六七八九十]{1,3})[.)\]）、．]|[①-⑳])"

# What stands before an item of a list.
MARKER = re.compile(f"{_BULLET}|{_COUNTER}")
ITEM = re.compile(rf"(?:{_BULLET}|{_COUNTER}) ?[^\W\d]")
# A form's field: a short label and a colon.
FIELD = re.compile(r"[^:：,，。]{1,24}[:：]")
SENTENCE_END = re.compile(r"[.!?:。！？：…][\"'”’)）」』]?$")
CURRENCY = re.compile("[$€£¥￥₹]")
CAPTION = re.compile(r"(?i:table|tab\.|tabelle|tableau|tabla|exhibit|表|图表) ?[\dIVX]")
_DIGITS = re.compile(r"[\d.,:/%$€£¥+()-]+")


def is_figure(text: str) -> bool:
    """Whether this is mostly digits: an amount, a date or a code."""
    return 2 * len(_DIGITS.sub("", text)) <= len(text)


def is_wordy(text: str) -> bool:
    """Whether this could be a line of even a narrow column: three words, or seven wide characters."""
    length = breadth(text)
    return length >= 14 and (text.count(" ") >= 2 or length > 1.5 * len(text)) and not is_figure(text)


def unwrapped(lines: list[str]) -> str:
    """The lines of one cell as one, with no space where Chinese or Japanese was wrapped."""
    parts = lines[:1]
    for line in lines[1:]:
        parts.append(line if is_wide(parts[-1][-1:] + line[:1]) else " " + line)
    return "".join(parts)
