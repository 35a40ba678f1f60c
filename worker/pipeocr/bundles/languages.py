"""Which languages a dictionary can write, and which bundle to use for a language tag."""

import re
from collections.abc import Collection, Iterable
from functools import cache

import msgspec

from pipeocr_protocol import OcrError

from . import manifest
from .store import Location

# Tags that ask for no language in particular; the last two are Tesseract's.
_ANY = {"", "und", "mul", "auto", "osd", "equ"}
# Variants of Tesseract's that look like a script subtag: vertical text and Fraktur.
_NOT_SCRIPTS = {"vert", "frak", "latf"}


class _Script(msgspec.Struct):
    letters: str
    # For each language: its other names, and the letters that it needs beyond the script's.
    languages: dict[str, tuple[str, str]]


def choose(tag: str | None, among: Iterable[Location] | None = None) -> str:
    """The first of these bundles that can write `tag`. Of the built-in ones, the default wherever it can."""
    wanted = parse(tag or "")
    if chosen := _first_that_writes(wanted, among):
        return chosen
    raise _unsupported(wanted, "no bundle in use can" if among is not None else None)


def require(tag: str, bundle: str, languages: Collection[str]) -> None:
    wanted = parse(tag)
    if not wanted.issubset(languages):
        raise _unsupported(wanted, f"{bundle} cannot")


def written_with(characters: Iterable[str]) -> tuple[str, ...]:
    """The languages that have all their letters among these."""
    have = set(characters)
    return tuple(
        sorted(
            language
            for script in _scripts().values()
            for language, (_, letters) in script.languages.items()
            if have.issuperset(script.letters + letters)
        )
    )


def parse(tag: str) -> frozenset[str]:
    """Our tags for ISO 639 codes, BCP 47 tags or Tesseract's names, joined by `+` or commas."""
    parts = [part.strip().lower() for part in re.split("[+,]", tag, maxsplit=100)]
    return frozenset(_language(part) for part in parts if part not in _ANY)


def _language(name: str) -> str:
    names = _names()
    first, *subtags = re.split("[-_.@]", name, maxsplit=8)
    second = subtags[0] if subtags else ""
    base = names.get(first, "").partition("-")[0].lower()
    for candidate in (f"{first}-{second}", f"{base}-{second}"):
        if candidate in names:
            return names[candidate]
    other_script = len(second) == 4 and second.isalpha() and second not in _NOT_SCRIPTS
    if base and not other_script:
        return names[first]
    # Anything but a plain tag might be private text, which errors never repeat.
    shown = f" {name!r}" if re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,4}){0,2}", name) else ""
    message = f"no bundle knows the language{shown}; use a tag such as en, eng, zh-Hant or eng+deu"
    raise OcrError.of("unsupported_language", "request", message)


def _first_that_writes(wanted: frozenset[str], among: Iterable[Location] | None = None) -> str | None:
    for bundle in _built_in() if among is None else among:
        languages = _declared(bundle)
        # A manifest with no list leaves the answer to the worker, which has the dictionary.
        if languages is None or wanted.issubset(languages):
            return str(bundle)
    return None


def _built_in() -> Iterable[str]:
    yield manifest.DEFAULT_BUNDLE
    # A recogniser made for one script reads it better than one that merely has its letters.
    counts = {name: len(languages) for name in manifest.names() if (languages := _declared(name))}
    yield from sorted(counts, key=counts.__getitem__)


def _declared(bundle: Location) -> tuple[str, ...] | None:
    return manifest.read(manifest.locate(bundle)).languages


def _unsupported(wanted: frozenset[str], who_cannot: str | None) -> OcrError:
    listed = "+".join(sorted(wanted))
    if able := _first_that_writes(wanted):
        message = f"{who_cannot} write {listed}; the bundle {able} can"
    else:
        apart = {language: _first_that_writes(frozenset([language])) for language in sorted(wanted)}
        advice = "".join(f"; {bundle} writes {language}" for language, bundle in apart.items() if bundle)
        message = f"no built-in bundle can write {listed}{advice}"
    return OcrError.of("unsupported_language", "request", message)


@cache
def _scripts() -> dict[str, _Script]:
    data = (manifest.BUILT_IN / "languages/alphabets.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, _Script])


@cache
def _names() -> dict[str, str]:
    names = {}
    for code, script in _scripts().items():
        for language, (others, _) in script.languages.items():
            for name in (language, f"{language.partition('-')[0]}-{code}", *others.split()):
                names[name.lower()] = language
    return names
