"""Finds what is not part of the body: page headers, footers and numbers, and ruby."""

import re
from collections import deque

from pipeocr_protocol import Result

from ..shapes import Frame

ASIDE = "page_header", "page_footer", "ruby"
# Left and right pages often have different headers.
PAGES_REMEMBERED = 2
# The share of a page's height, at each end, in which text that repeats is a header or a footer.
MARGIN = 0.12
NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")


class RunningText:
    """Remembers the margins of the last pages. Nothing is left out unless an earlier page has said it."""

    def __init__(self) -> None:
        self._earlier: deque[set[str]] = deque(maxlen=PAGES_REMEMBERED)

    def of(self, result: Result) -> dict[int, tuple[str, str]]:
        """By each such block's index, its role and its text. The text is empty if it is nothing new."""
        frame = Frame.at(-result.rotation)
        page = frame.box(((0, 0), (result.width, 0), (result.width, result.height), (0, result.height)))
        found, seen = {}, set()
        for index, block in enumerate(result.blocks):
            text, box = " ".join(line.text for line in block.lines), frame.box(block.quad)
            high, low = (
                box.bottom - page.top < MARGIN * page.height,
                page.bottom - box.top < MARGIN * page.height,
            )
            repeated = False
            if block.role in ("page_header", "page_footer") or (block.role == "paragraph" and (high or low)):
                forms = _forms(text, result.page)
                repeated = any(forms & earlier for earlier in self._earlier)
                seen |= forms
            if repeated or block.role in ASIDE:
                # A number that counts up with the pages may be an invoice's, so only the very same text goes.
                bare = block.role != "ruby" and NUMBER.fullmatch(text)
                said = repeated and any(text in earlier for earlier in self._earlier)
                role = block.role if block.role in ASIDE else "page_header" if high else "page_footer"
                found[index] = role, "" if said or bare else text
        self._earlier.append(seen)
        return found


def _forms(text: str, page: int) -> set[str]:
    """The text, and the text with its first or last number counted from this page, as a page number is."""
    numbers = list(NUMBER.finditer(text))
    counted = (
        f"{text[: n.start()]}\0{int(n[0]) - page}{text[n.end() :]}" for n in numbers[:1] + numbers[-1:]
    )
    return {text, *counted}
