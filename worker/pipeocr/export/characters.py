"""What the formats need to know about characters."""

import html
import re

_BREAKS = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")
# What XML forbids, and the other control codes, on which a terminal would act.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Text that cannot end a field, a line or a page."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def xml_text(text: str) -> str:
    return html.escape(one_line(text))
