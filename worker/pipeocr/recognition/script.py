"""What a character's script says about its width, and the order in which a line is written."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

_MIRRORED = dict(zip("()[]{}<>«»", ")(][}{><»«", strict=True))
# On a string of bidirectional classes: Latin words with what lies between them, or a number.
_LEFT_TO_RIGHT = re.compile(r"L(?:[^R]*[LN])?|[%]?N(?:[.]?N)*[%]?")
_BIDI = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ".", "ES": ".", "ET": "%"}


@cache
def is_wide(character: str) -> bool:
    """Chinese, Japanese and Korean characters, and the punctuation that goes with them."""
    return unicodedata.east_asian_width(character[0]) in "WF"


@cache
def advance(character: str) -> float:
    """Roughly how wide it is printed, in ems."""
    if is_wide(character) or character in "mwMW@%&—…":
        return 1.0
    if character in "iljtfrI.,:;!|'()[]-/ ":
        return 0.36
    return 0.58 if character.islower() or character.isdigit() else 0.72


def logical_order(visual: Sequence[str]) -> list[tuple[int, str]]:
    """Characters that were read from left to right, as they would be typed, each with its former index."""
    kinds = "".join(_BIDI.get(unicodedata.bidirectional(character[0]), " ") for character in visual)
    if "R" not in kinds:
        return list(enumerate(visual))
    order = [(index, _MIRRORED.get(character, character)) for index, character in enumerate(visual)]
    for run in _LEFT_TO_RIGHT.finditer(kinds):
        order[run.start() : run.end()] = [(index, visual[index]) for index in reversed(range(*run.span()))]
    return order[::-1]
