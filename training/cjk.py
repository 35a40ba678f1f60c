"""What Chinese and Japanese lines say."""

import random
from functools import cache

from . import words
from .alphabet import BOXES
from .rare import RARE, SYMBOLS, WIDE_PUNCTUATION, encoded_in, is_cjk, traditional
from .texts import Look, Span, Spans

_LISTED = [it for it in RARE if "\u3041" <= it <= "\u9fff" and is_cjk(it)]
# What goes around a word.
_CHINESE = words.patterns("""
    %s，  %s，  %s，  %s，  %s，  %s，  %s，  %s，  %s。  %s。  %s。  %s。  %s、  %s、  %s、  %s：
    %s：  %s；  %s？  %s！
    （%s）  （%s）  “%s”  “%s”  《%s》  【%s】  %s,  %s:  (%s)  %s.  %s——  %s/  %s·  %s[1]  %s-  %s）。  %s”，
""")
_JAPANESE = words.patterns("""
    %s、  %s、  %s、  %s、  %s。  %s。  %s。  %s。  「%s」  「%s」  『%s』  （%s）  (%s)  %s・
    %s：  %s？  %s！  %s，  %s～  【%s】
""")
_NUMBERED = words.patterns(
    "20##年  9月  9#日  第9章  9、  9.  （9）  (9)  一、  （二）  9#%  9##元  9#.##万  图9-9  表9"
)


@cache
def _unlisted(codec: str) -> list[str]:
    every = encoded_in(
        codec, *{"gb2312": (0xB0A1, 0xF7FE), "big5": (0xA440, 0xC67E), "euc_jp": (0xB0A1, 0xCFD3)}[codec]
    )
    return sorted(set(every).difference(RARE))


@cache
def _listed(codec: str) -> list[str]:
    return [it for it in _LISTED if it.encode(codec, "ignore")]


def _running(language: str, codec: str, punctuated: list[str]) -> Spans:
    # Lists of names and terms give no help from the language, and show the seldom used characters.
    at_random, spaced = random.choice((0.03, 0.15, 0.8)), random.choice(("", "", " "))
    is_form = random.random() < 0.2
    while True:
        luck, text = random.random(), words.word(language)
        if random.random() < at_random:
            text = random.choice(_unlisted(codec) if random.random() < 0.12 else _listed(codec))
        if codec == "big5":
            text = text.translate(traditional())
        if luck < 0.05:
            text = (
                spaced
                + random.choice((words.word("en"), words.name().upper(), words.number(), words.number()))
                + spaced
            )
        elif luck < 0.07:
            text = words.filled(random.choice(_NUMBERED))
        elif luck < 0.075:
            text = random.choice(WIDE_PUNCTUATION + SYMBOLS) + text
        elif is_form and luck < 0.14:
            text = random.choice(BOXES + "☐☐□") + text
        yield Span(random.choice(punctuated) % text if random.random() < 0.15 else text)
        if is_form and random.random() < 0.25:
            yield Span(" ", random.choice(("gap", "gap", "gap", "blank", "leader")))


def chinese() -> Spans:
    return _running("zh", "gb2312", _CHINESE)


def traditional_chinese() -> Spans:
    return _running("zh", "big5", _CHINESE + _JAPANESE)


def japanese() -> Spans:
    return _running("ja", "euc_jp", _JAPANESE)


def vertical() -> Spans:
    """Its characters lie on their sides in the crop. The reader only says that they are there."""
    look: Look = random.choice(("turned left", "turned right"))
    language = random.choice(("zh", "ja"))
    while True:
        yield Span("".join(filter(is_cjk, words.word(language))), look)
