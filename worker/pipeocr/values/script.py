"""What the writing system says about text: how wide it is printed, and the order in which it is written."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

# Wide ranges take milliseconds to compile, so that is left until a page needs it.
_WIDE = (
    "[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff60"
    "\U00020000-\U0003ffff]+"
)
# Whatever could be a mark. It spares looking up the category of each letter.
_BEYOND_LETTERS = re.compile(r"[^\w\x00-\x7f]")
# The bidirectional classes of printed characters. The others are controls, which count as neutral here.
_PLAIN = frozenset(["L", "R", "AL", "EN", "ES", "ET", "AN", "CS", "NSM", "WS", "ON"])
_LEADING_PUNCTUATION = re.compile(r"(?<!\S)[.,:;!?،؛؟]")

# Characters in a new order, each with its former index. A bracket may have been mirrored.
Order = list[tuple[int, str]]


def is_wide(text: str) -> bool:
    """Whether it is all Chinese, Japanese or Korean, with the punctuation that goes with them."""
    return not text.isascii() and bool(re.fullmatch(_WIDE, text))


def is_hangul(character: str) -> bool:
    """A Korean syllable. It is wide, but its words have spaces between them."""
    return "가" <= character <= "힣"


def breadth(text: str) -> int:
    """The length in Latin letters, of which a wide character takes two and a combining mark none."""
    if text.isascii():
        return len(text)
    narrow = re.sub(_WIDE, "", text)
    marks = [it for it in _BEYOND_LETTERS.findall(narrow) if unicodedata.category(it) in ("Mn", "Me", "Cf")]
    return 2 * len(text) - len(narrow) - len(marks)


@cache
def advance(character: str) -> float:
    """Roughly how wide it is printed, in ems."""
    if is_wide(character) or character in "mwMW@%&—…":
        return 1.0
    if character in "iljtfrI.,:;!|'()[]-/ ":
        return 0.36
    return 0.58 if character.islower() or character.isdigit() else 0.72


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(it) in ("R", "AL") for it in text)


def as_shown(typed: Sequence[str], *, right_to_left: bool) -> Order:
    """Characters from left to right, as Unicode's bidirectional algorithm sets them in a line of this direction."""
    from bidi import algorithm

    # The library's steps are run one by one, because `get_display` does not say where each character went.
    storage = algorithm.get_empty_storage() | {
        "base_level": int(right_to_left),
        "base_dir": "LR"[right_to_left],
    }
    algorithm.get_embedding_levels(
        [it[0] if unicodedata.bidirectional(it[0]) in _PLAIN else "?" for it in typed], storage
    )
    for index, character in enumerate(storage["chars"]):
        character["index"] = index
    for step in (
        algorithm.explicit_embed_and_overrides,
        algorithm.resolve_weak_types,
        algorithm.resolve_neutral_types,
        algorithm.resolve_implicit_levels,
        algorithm.reorder_resolved_levels,
        algorithm.apply_mirroring,
    ):
        step(storage, False)
    return [
        (it["index"], it["ch"] if unicodedata.mirrored(it["ch"]) else typed[it["index"]])
        for it in storage["chars"]
    ]


def as_typed(shown: Sequence[str]) -> tuple[Order, bool]:
    """Undo `as_shown`. Also says whether the line as a whole runs from right to left.

    Several texts can look the same. It takes the one with its punctuation after its words, and then the
    direction of most of the letters.
    """
    kinds = [unicodedata.bidirectional(it[0]) for it in shown]
    leftward = kinds.count("R") + kinds.count("AL")
    if not leftward:
        return list(enumerate(shown)), False
    # A number takes its class from the letters typed before it, which may lie on either side.
    from_the_right = [(len(shown) - 1 - at, it) for at, it in as_shown(shown[::-1], right_to_left=True)][::-1]
    guesses = [
        (as_shown(shown, right_to_left=True), True),
        (from_the_right, True),
        (as_shown(shown, right_to_left=False), False),
    ]

    def faults(guess: tuple[Order, bool]) -> tuple[bool, int, bool]:
        typed, right_to_left = [character for _, character in guess[0]], guess[1]
        looks_otherwise = [it for _, it in as_shown(typed, right_to_left=right_to_left)] != list(shown)
        misplaced = len(_LEADING_PUNCTUATION.findall("".join(typed)))
        return looks_otherwise, misplaced, right_to_left != (leftward >= kinds.count("L"))

    return min(guesses, key=faults)
