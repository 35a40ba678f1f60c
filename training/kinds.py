"""The mix of lines that the reader learns from. To teach it a new kind, add one to KINDS."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from pipeocr.values.script import breadth

from . import cjk, texts, words
from .fonts import Fonts
from .texts import Spans
from .typeset import Setter


class Kind(NamedTuple):
    share: float
    spans: Callable[[], Spans]
    # How often its font is monospaced, if that matters.
    monospaced: float | None = 0.08
    # Families that suit it, as a pattern. Half of its lines are drawn in them.
    families: str = ""
    # Letters that its font should have, and how often it does. Otherwise another font stands in for them alone.
    letters: str = ""
    with_letters: float = 0.93


_LATIN = words.patterns("""
    de  de  fr  fr  es  es  pt  it  pl  pl  cs  cs  tr  tr  tr  ro  ro  hu  sv  da  fi  nl  sk  sl  lt  lv  is  ca  sh
""")
KINDS = {
    "english": Kind(24, partial(texts.prose, "en"), 0.14),
    "form": Kind(15, texts.form, 0.35),
    "till": Kind(
        5,
        texts.form,
        0.8,
        "Doto|DotGothic|VT323|Share Tech|IPA(Gothic|Mincho)|Elite|Cutive|Spleen|Terminus|D2Coding|Unifont|Handjet",
    ),
    "old print": Kind(
        4, partial(texts.prose, "en"), 0, "FELL|Old Standard|Elite|C059|Baskerv|Garamond|Caslon|Goudy|Bodoni"
    ),
    "numbers": Kind(3, texts.numbers, 0.3),
    "cells": Kind(0.7, texts.cells, 0.2),
    "code": Kind(7, texts.code, 0.8),
    "manual": Kind(5, texts.manual, 0),
    "jumble": Kind(2.5, texts.jumble, 0.25),
    "latin": Kind(10, lambda: texts.prose(random.choice(_LATIN), rare=0.05), letters="éő"),
    "vietnamese": Kind(8, partial(texts.prose, "vi", rare=0.03), letters="ệữ"),
    "russian": Kind(6, partial(texts.prose, "ru", rare=0.02), letters="я"),
    "cyrillic": Kind(
        3.5, lambda: texts.prose(random.choice(("uk", "uk", "bg", "mk", "be", "kk", "sr"))), letters="яђї"
    ),
    "greek": Kind(4, partial(texts.prose, "el", rare=0.02), letters="άώς"),
    "korean": Kind(10, texts.korean, 0.03, letters="한", with_letters=0.7),
    "chinese": Kind(22, cjk.chinese, None, letters="们", with_letters=0.8),
    "traditional": Kind(2.5, cjk.traditional_chinese, None, letters="們說", with_letters=0.8),
    "japanese": Kind(6, cjk.japanese, None, letters="あ込", with_letters=0.8),
    "vertical": Kind(0.5, cjk.vertical, None, letters="们語あ", with_letters=1),
    "symbols": Kind(1, texts.symbols),
    "tick boxes": Kind(1, texts.tick_boxes),
    "bullets": Kind(1, texts.bullets),
    "superscripts": Kind(1.2, texts.superscripts, 0.02),
    "leaders": Kind(1.2, texts.leaders),
    "comb": Kind(1.3, texts.comb, 0.4),
    "passport": Kind(1.5, texts.passport, 1, "OCR B"),
}


def set_text(fonts: Fonts, name: str, size: int, room: float, most: float) -> Setter:
    """A line of about `room` characters, and at `most` so many."""
    kind = KINDS[name]
    characters = "a0" + kind.letters * (random.random() < kind.with_letters)
    if kind.families and random.random() < 0.5:
        family = fonts.family(characters, named=kind.families)
    else:
        monospaced = None if kind.monospaced is None else random.random() < kind.monospaced
        family = fonts.family(characters, monospaced=monospaced)
    setter, spans = Setter(fonts, family, size), kind.spans()
    # Most lines end with a whole word, as real ones do, so they may come out a little shorter or longer.
    may_cut = random.random() < 0.25 and name != "cells"
    while setter.length < room * 0.9:
        span = next(spans)
        if may_cut or span.look == "comb" or setter.length + breadth(span.text) <= most:
            if setter.marks or span != texts.SPACE:
                setter.add(span, most)
        elif setter.length > room * 0.7:
            break
        else:
            may_cut = random.random() < 0.15
    return setter
