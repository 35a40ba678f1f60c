"""Recognised text stays text, whatever Markdown would make of its marks."""

import html
import re

from ..characters import one_line

# Marks that act anywhere. Those inside a word (a_b), before a price ($5) or alone (&) do not.
INLINE_MARK = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?!\d)")
# The place for a backslash in a line that would start a heading, quotation, list, rule or table.
BLOCK_MARK = re.compile(r"^(?=[#>=]|[-+](?: |$)|[-:][-: ]*$)|^\d{1,9}(?=[.)](?: |$))")


def inline(text: str) -> str:
    return INLINE_MARK.sub(r"\\\g<0>", one_line(text).strip())


def row_start(text: str) -> str:
    """For text at the start of a line."""
    return BLOCK_MARK.sub(r"\g<0>\\", inline(text))


def comment(text: str) -> str:
    """Nothing in it can end the comment, or be taken for a tag."""
    return f"<!-- {html.escape(one_line(text), quote=False)} -->"
