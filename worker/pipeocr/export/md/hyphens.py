"""Joins the rows of a paragraph, and decides whether a hyphen at the end of one belongs to its word."""

import re
from collections.abc import Sequence

from pipeocr.values.wording import space_between

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# A word that is broken over two rows. Its halves are no evidence of anything.
BROKEN = re.compile(r"[^\W\d_]+[-‐\xad]\n+[^\W\d_]+")
HYPHENS = "-", "‐", "\xad"
# English words that take a hyphen before another word, and the endings that are no word.
COMPOUNDING = re.compile("well|self|non|half|ill|cross|high|low|long|short|full|first|second|third")
ENDING = re.compile("(?:ly|e[drs]|est|ing|ish|ness|en|y)s?")
# Halves that are shorter than this are words by chance, as in `with-out`.
SHORTEST_HALF = 4


class Vocabulary:
    """The words of this page and the one before, which show how the document spells them."""

    def __init__(self) -> None:
        self._pages = ["", ""]
        self._known: set[str] | None = None

    def turn_to(self, text: str) -> None:
        self._pages, self._known = [self._pages[-1], text], None

    def joined(self, rows: Sequence[str]) -> str:
        parts = list(rows[:1])
        for row in rows[1:]:
            last = parts[-1]
            if not last.endswith(HYPHENS) or not last[-2:-1].isalnum():
                parts[-1] += space_between(last, row)
            elif re.match("(?:and|or|und|oder) ", row):  # as in `pre- and post-war`
                parts[-1] += " "
            elif last[-1] == "\xad" or not self._is_compound(
                last[:-1].rpartition(" ")[2], row.partition(" ")[0]
            ):
                parts[-1] = last[:-1]
            parts.append(row)
        return "".join(parts)

    def _is_compound(self, before: str, after: str) -> bool:
        heads, tail = WORD.findall(before), WORD.match(after)
        if not (tail and before[-1].isalpha()) or after[0].isupper() != before[-1].isupper():
            return True
        if self._known is None:
            self._known = set(WORD.findall(BROKEN.sub(" ", "\n".join(self._pages)).lower()))
        first, second = heads[-1].lower(), tail[0].lower()
        if first + second in self._known:
            return False
        halves = min(len(first), len(second)) >= SHORTEST_HALF and {first, second} <= self._known
        usual = bool(COMPOUNDING.fullmatch(first)) and not ENDING.fullmatch(second)
        return f"{first}-{second}" in self._known or "-" in first + second or halves or usual
