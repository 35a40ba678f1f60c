"""From glyphs as a file lists them to what a reader would call a character."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeocr.values.page import Glyph, PdfText
from pipeocr.values.script import has_right_to_left

UNKNOWN = "\ufffd"

# Ligatures, Arabic letters' joining forms, and the radicals that some writers give for the same ideographs.
_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]")
_IN_ORDER = re.compile("ل[اآأإ]|ا?لله")
# Fonts of symbols give a bullet the code of some other character, or none.
_BULLET_CODE = re.compile("[ln\xa1-\xaf\xb8-\xff\u0178\ufffd]")
_MEANINGLESS = ("Cc", "Cn", "Co", "Cs")
# TeX draws an accent as a glyph of its own, over its letter.
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
# In ems: how closely a word's letters follow one another, and the sides of a bullet.
_ABUTTING = 0.15
_BULLET_SIDES = (0.2, 0.8)
_EMPTY = 0.01
_MARK_LEVELS = (-1.15, 0.45)  # below the baseline
_FURTHEST_MARK = 100  # in glyphs: about a line
_SOLID = 0.6  # of its box, which a disc fills to 0.79


def clusters_of(text: PdfText, smallest: float) -> list[Glyph]:
    """The glyphs that show, with their marks, and the hidden ones that cut their words short."""
    glyphs = [_spelt(glyph) for glyph in text.glyphs if glyph.size >= smallest]
    glyphs = _with_marks([glyph for glyph in glyphs if glyph.text])
    if has_right_to_left("".join(glyph.text for glyph in glyphs)):
        glyphs = list(_with_spaces_on_the_left(glyphs))
    for at, glyph in enumerate(glyphs):
        is_alone = glyph.follows_space and (at + 1 == len(glyphs) or glyphs[at + 1].follows_space)
        if is_alone and glyph.layer and _BULLET_CODE.fullmatch(glyph.text) and _is_bullet(glyph, text):
            glyphs[at] = glyph._replace(text="•")
    for order in (range(1, len(glyphs)), range(len(glyphs) - 2, -1, -1)):
        for at in order:
            glyph, last = glyphs[at], glyphs[at - order.step]
            if not glyph.layer and last.layer:
                glyphs[at] = _shown_by(glyph, last)
    return [
        glyph
        for at, glyph in enumerate(glyphs)
        if glyph.layer or any(it.layer and _abut(it, glyph) for it in glyphs[max(0, at - 1) : at + 2])
    ]


def _spelt(glyph: Glyph) -> Glyph:
    text = glyph.text
    if not (text.isascii() and text.isprintable()):
        # PDFium reverses the letters of a right-to-left ligature, unless the file gave it as one character.
        if len(text) > 1 and has_right_to_left(text) and not _IN_ORDER.fullmatch(text):
            text = text[::-1]
        text = _FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]).strip(), text)
        text = "".join(it for it in text.replace("\xad", "-") if unicodedata.category(it) != "Cf")
        if any(unicodedata.category(it) in _MEANINGLESS for it in text):
            text = UNKNOWN
    return glyph if text == glyph.text else glyph._replace(text=text)


def _is_bullet(glyph: Glyph, page: PdfText) -> bool:
    left, top, right, bottom = glyph.box
    narrow, wide = sorted(((right - left) / glyph.size, (bottom - top) / glyph.size))
    if not (_BULLET_SIDES[0] < narrow and wide < min(_BULLET_SIDES[1], 1.2 * narrow)):
        return False
    ink = page.ink[max(0, round(top)) : round(bottom), max(0, round(left)) : round(right)] & glyph.layer
    height, width = ink.shape
    middle = ink[height // 4 : height - height // 4, width // 4 : width - width // 4]
    return bool(ink.size and middle.all() and np.count_nonzero(ink) > _SOLID * ink.size)


def _with_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """Each accent or combining mark joins the letter under it, which the file draws at about the same time."""
    joined: list[Glyph | None] = list(glyphs)
    for at, mark in enumerate(glyphs):
        if mark.text in _ACCENTS or (not mark.text.isascii() and unicodedata.category(mark.text[0]) == "Mn"):
            for near in (at + side * step for step in range(1, _FURTHEST_MARK) for side in (-1, 1)):
                if 0 <= near < len(glyphs) and (letter := joined[near]) and _lies_on(mark, letter):
                    spaced = letter.follows_space or (near == at + 1 and mark.follows_space)
                    joined[at], joined[near] = None, _marked(letter, mark)._replace(follows_space=spaced)
                    break
    return [glyph for glyph in joined if glyph]


def _lies_on(mark: Glyph, letter: Glyph) -> bool:
    if not letter.text[0].isalpha() or letter.text in _ACCENTS or bool(mark.layer) != bool(letter.layer):
        return False
    left, top, right, bottom = mark.box
    along, below = letter.measure((left + right) / 2, (top + bottom) / 2)
    return 0 <= along <= letter.advance and _MARK_LEVELS[0] < below / letter.size < _MARK_LEVELS[1]


def _marked(letter: Glyph, mark: Glyph) -> Glyph:
    text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS.get(mark.text, mark.text))
    return letter.merged(mark)._replace(text=text)


def _with_spaces_on_the_left(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """PDFium lists a right-to-left word from its right end, but lines are set here from their left."""
    starts = [at for at, glyph in enumerate(glyphs) if glyph.follows_space or not at]
    for start, end in pairwise([*starts, len(glyphs)]):
        word = glyphs[start:end]
        leftmost = min(word, key=lambda glyph: word[0].measure(glyph.x, glyph.y)[0])
        yield from (glyph._replace(follows_space=glyph is leftmost) for glyph in word)


def _shown_by(glyph: Glyph, neighbour: Glyph) -> Glyph:
    """Two glyphs show though they leave no mark of their own."""
    if glyph.text == "_" and _abut(glyph, neighbour):  # on an underline
        return glyph._replace(layer=neighbour.layer)
    # A font for code draws `!=` or `>>>` with its last glyph, which reaches back over the empty ones.
    left, top, right, bottom = glyph.box
    step, drop = glyph.measure(neighbour.x, neighbour.y)
    reach = min(glyph.measure(*neighbour.box[:2])[0], glyph.measure(*neighbour.box[2:])[0])
    is_empty = min(right - left, bottom - top) < _EMPTY * glyph.size
    if is_empty and 0 < step < glyph.size and max(abs(drop), reach - step / 2) < _ABUTTING * glyph.size:
        return glyph._replace(layer=neighbour.layer, box=neighbour.box, advance=step)
    return glyph


def _abut(one: Glyph, other: Glyph) -> bool:
    along, across = one.measure(other.x, other.y)
    return max(min(abs(along - one.advance), abs(along + other.advance)), abs(across)) < _ABUTTING * one.size
