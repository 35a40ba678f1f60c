"""From the reader's classes to text: each word in one script, Hangul in syllables, and all of it in NFC."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from .reader_letters import CYRILLIC_SHAPES, GREEK_SHAPES

_LATIN, _CYRILLIC, _GREEK = _SCRIPTS = ("LATIN", "CYRILLIC", "GREEK")
_LANGUAGES = dict.fromkeys(("be", "bg", "kk", "ky", "mk", "mn", "ru", "sr", "uk"), _CYRILLIC) | {"el": _GREEK}
# For each script, its letter for each class that it shares.
_SHARED = {
    _LATIN: {},
    _CYRILLIC: {shape: letter for letter, shape in CYRILLIC_SHAPES.items()},
    _GREEK: {shape: letter for letter, shape in GREEK_SHAPES.items()},
}
# Letters that only some fonts draw alike. They mend a word whose other letters are plainly of one script.
_RESEMBLING = {
    script: dict(zip(others, own, strict=True))
    for script, others, own in (
        (_LATIN, "кκνυιηпиьгтмαρχγτεάέίύήσУзЗб", "kkvuinnubrmmapxyteáéíúńoY336"),
        (_CYRILLIC, "kκunmrbgπτφρδΛΔëéáóý", "ккиптгьдптфрбЛДёеаоу"),
        (_GREEK, "vuinkкapxytwптфáíúéЛД", "νυιηκκαρχγτωπτφάίύέΛΔ"),
    )
}
# Russian lacks these, so a word of look-alikes that needs one is Latin unless the page shows such a language.
_REGIONAL = {
    "iI": ("їєґўәғқңөұү", {"uk", "be", "kk"}),
    "ïÏ": ("їєґ", {"uk"}),
    "jJ": ("ђљњћџѓќ", {"sr", "mk"}),
    "sSèÈ": ("ѓќ", {"mk"}),
    "hYəƏ": ("ғқңөұү", {"kk", "ky", "mn"}),
}
# Pages in other scripts are full of Latin names, so this many Latin words count as one.
_LATIN_DISCOUNT = 4
_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ə\u0386-\u04ff\u1e00-\u1eff]+")
# A syllable's first sound, vowel and last sound. In doubt the reader may give two of one, and the first is kept.
_SYLLABLE = re.compile(
    "([\u1100-\u1112])[\u1100-\u1112]?([\u1161-\u1175])[\u1161-\u1175]*([\u11a8-\u11c2]?)[\u11a8-\u11c2]*"
    "|.[\u0300-\u036f]*",
    re.DOTALL,
)
# Beside these, letters belong to an address, a path or a name in code.
_TECHNICAL = re.compile(r"[_@\\=]|\w[./]\w{2,30}[./]\w|^[-/~.]+\w|://|[a-z]\.[a-z]{2}|\b[A-Z]-[A-Za-z]{2}")
# In Turkish, an i among capitals is a capital too.
_DOTTED_CAPITAL = re.compile("(?<=[A-ZÇĞİÖŞÜ]{2})i(?![a-zçğıöşü])")
# These are rightly written in two scripts.
_UNIT = re.compile("μ(?:[gmslLFAVWM]|mol|Sv)|[kMGm]Ω|Δ[a-zA-Z]")


class Character(NamedTuple):
    text: str
    # It came from the line's characters `start` to `end`, the latter excluded.
    start: int
    end: int


class _Word(NamedTuple):
    start: int
    text: str
    # The scripts that it could be in, going by its letters alone.
    scripts: tuple[str, ...]


def settle(lines: Sequence[Sequence[str]], languages: Collection[str] = ()) -> list[list[Character]]:
    """The final characters of a page's lines, each given as the characters that were decoded.

    `languages` are tags as `bundles.languages.parse` gives them. They decide only what the shapes leave open.
    """
    texts = ["".join(character[:1] or "\ufffd" for character in line) for line in lines]
    hinted = {_LANGUAGES[tag] for tag in languages if tag in _LANGUAGES}
    if hinted or re.search("[\u0370-\u04ff]", "".join(texts)):
        texts = _in_scripts(texts, languages, hinted)
    if re.search("[ğĞıİ]", page := "".join(texts)):
        texts = [_DOTTED_CAPITAL.sub("İ", text) for text in texts]
    spelling = _spelling(page)
    return [_composed(text.translate(spelling), line) for text, line in zip(texts, lines, strict=True)]


def _spelling(page: str) -> dict[int, int]:
    """Latin letters that are nearly alike, and that no one language has both of."""
    table = str.maketrans("Đ", "Ð") if re.search("[ðþÞ]", page) else {}
    turkish, romanian = (len(re.findall(letters, page)) for letters in ("[ğıİ]", "[țȚ]"))
    if turkish > 3 * romanian:
        table |= str.maketrans("șȘ", "şŞ")
    elif romanian > 3 * (turkish + page.count("ţ")):
        table |= str.maketrans("şŞţŢ", "șȘțȚ")
    return table


def _in_scripts(texts: list[str], languages: Collection[str], hinted: set[str]) -> list[str]:
    page = set("".join(texts).lower())
    foreign = "".join(
        shapes
        for shapes, (signs, tags) in _REGIONAL.items()
        if page.isdisjoint(signs) and tags.isdisjoint(languages)
    )
    lines = [_words(text, foreign) for text in texts]
    votes = Counter(word.scripts[0] for words in lines for word in words if _is_telling(word, least=3))
    votes[_LATIN] //= _LATIN_DISCOUNT
    if not hinted and _has_latin_acronyms([word for words in lines for word in words]):
        lines = [[_as_latin_acronym(word) for word in words] for words in lines]
    # A hint outvotes the page.
    ranking = sorted(_SCRIPTS, key=lambda script: (script not in hinted, -votes[script]))
    # A Greek letter or two in a formula does not make the words beside it Greek.
    present = {_LATIN, *hinted, *votes}
    settled = []
    for text, words in zip(texts, lines, strict=True):
        letters = list(text)
        for word, script in zip(words, _chosen(words, ranking, present), strict=True):
            letters[word.start : word.start + len(word.text)] = _written(word.text, script)
        settled.append("".join(letters))
    return settled


def _words(text: str, foreign: str) -> list[_Word]:
    words = []
    for run in re.finditer(r"\S+", text):
        is_technical = bool(_TECHNICAL.search(run[0]))
        for match in _WORD.finditer(text, *run.span()):
            word, scripts = match[0], _fitting(match[0])
            if _LATIN in scripts and (is_technical or re.fullmatch("[IVX]{2,}", word)):
                scripts = (_LATIN,)
            elif _LATIN in scripts and not set(word).isdisjoint(foreign):
                scripts = tuple(script for script in scripts if script != _CYRILLIC)
            if not _UNIT.fullmatch(word):
                words.append(_Word(match.start(), word, scripts))
    return words


def _fitting(word: str) -> tuple[str, ...]:
    """The scripts that have the most of its letters, counting one that only resembles theirs as a little."""
    fits = [sum(_fit(letter, script) for letter in word) for script in _SCRIPTS]
    return tuple(script for script, fit in zip(_SCRIPTS, fits, strict=True) if fit == max(fits))


@cache
def _fit(letter: str, script: str) -> int:
    if letter in _SHARED[script] or unicodedata.name(letter, "").startswith(script):
        return 3
    return int(letter in _RESEMBLING[script])


def _is_telling(word: _Word, least: int) -> bool:
    return len(word.scripts) == 1 and len(word.text) >= least


def _has_latin_acronyms(words: list[_Word]) -> bool:
    """Whether the words in capitals are plainly Latin, as they are in technical writing of any script."""
    capitals = [word.scripts[0] for word in words if word.text.isupper() and _is_telling(word, least=3)]
    return capitals.count(_LATIN) > 2 * (len(capitals) - capitals.count(_LATIN)) + 1


def _as_latin_acronym(word: _Word) -> _Word:
    return word._replace(scripts=(_LATIN,)) if re.fullmatch("[A-Z]{3,5}", word.text) else word


def _chosen(words: list[_Word], ranking: list[str], present: set[str]) -> list[str]:
    """An open word follows its neighbours if they agree, or if the line has one script. Otherwise, the page."""
    told = [
        word.scripts[0] if _is_telling(word, least=2) or word.scripts == (ranking[0],) else None
        for word in words
    ]
    before, after = _last_told(told), _last_told(told[::-1])[::-1]
    chosen = []
    for word, left, right in zip(words, before, after, strict=True):
        near = {left, right} - {None}
        # Russian's one-letter words stand between Latin names as often as anywhere.
        if near == {_LATIN} and word.text in ("c", "o", "y", "i") and ranking[0] in told:
            near = {ranking[0]}
        options = [script for script in ranking if script in word.scripts]
        options = [script for script in options if script in present] or options
        chosen.append(next((script for script in options if script in near), options[0]))
    return chosen


def _last_told(told: list[str | None]) -> list[str | None]:
    last: str | None = None
    return [last := script or last for script in told]


def _written(word: str, script: str) -> str:
    return word.translate(_table(script))


@cache
def _table(script: str) -> dict[int, str]:
    return str.maketrans(_RESEMBLING[script] | _SHARED[script])


def _composed(text: str, line: Sequence[str]) -> list[Character]:
    characters = []
    for match in _SYLLABLE.finditer(text):
        start, end = match.span()
        whole = "".join(match.groups()) if match[1] else match[0][0] + line[start][1:] + match[0][1:]
        if (
            "\u1100" <= whole[0] <= "\u11ff" and len(whole) == 1
        ):  # a jamo alone is written with its own letter
            whole = unicodedata.lookup("HANGUL LETTER " + unicodedata.name(whole).split(maxsplit=2)[2])
        characters.append(Character(unicodedata.normalize("NFC", whole), start, end))
    return characters
