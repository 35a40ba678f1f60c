"""From the reader's classes to letters: Hangul in syllables, and each word in the script of its page."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from pipeocr.inference.reader_letters import SHAPES
from pipeocr.inference.reader_text import settle
from pipeocr.values.reading import A_WORD, Reading

from .ctc import Transcript, joined, shares

_JAMO = re.compile("[\u1100-\u11ff]")
# Without one of these letters, a page has nothing to settle.
_TO_SETTLE = re.compile("[\u0100-\u04ff\u1100-\u11ff]")


def in_syllables(glyphs: Transcript, lines: int) -> Transcript:
    """The reader spells a Korean syllable out. One glyph for each lets it be placed on its ink."""
    if not _JAMO.search(glyphs.text):
        return glyphs
    each = [glyphs[at] for at in shares(glyphs.lines, lines)]
    return joined([_composed(line) if _JAMO.search(line.text) else line for line in each])


def _composed(glyphs: Transcript) -> Transcript:
    (letters,) = settle([glyphs.characters])
    starts, ends = np.array([(it.start, it.end) for it in letters]).T
    return Transcript(
        [it.text for it in letters],
        glyphs.lines[starts],
        np.minimum.reduceat(glyphs.scores, starts),
        np.add.reduceat(glyphs.centres, starts) / (ends - starts),
        glyphs.space_after[ends - 1],
        np.add.reduceat(glyphs.risks, starts).clip(max=1),
        glyphs.styles[starts],
    )


def in_their_scripts(readings: Sequence[Reading], languages: Collection[str]) -> list[Reading]:
    """Letters that look alike in Latin, Cyrillic and Greek come as Latin ones. Their word and page say which."""
    page = " ".join(it.text for it in readings)
    if not (languages or _TO_SETTLE.search(page)) and unicodedata.is_normalized("NFC", page):
        return list(readings)
    settled = []
    for reading, letters in zip(readings, settle([it.characters for it in readings], languages), strict=True):
        characters, starts = [it.text for it in letters], [it.start for it in letters]
        is_same = characters == reading.characters
        settled.append(reading if is_same else replace(reading.at(starts), characters=characters))
    return settled


def within_allowlist(reading: Reading, allowed: str) -> Reading:
    """A class can stand for a letter that is not allowed, and allowed parts can make a syllable that is not."""
    twins = {SHAPES.get(it, it): it for it in allowed}
    twins |= {it: it for it in allowed + " "}
    letters = [twins.get(it) or twins.get(SHAPES.get(it, it), "") for it in reading.characters]
    kept: list[int] = []
    for index, letter in enumerate(letters):
        is_between = kept and letters[kept[-1]] != " " and "".join(letters[index:]).strip()
        kept += [index] if letter and (letter != " " or is_between) else []
    return replace(reading.at(kept), characters=[letters[index] for index in kept])


def with_lacking_script(reading: Reading) -> Reading:
    """With no reader to name it, the sign of another script is a line of clear print much of which is unread."""
    candidate = reading.candidate
    is_line = candidate.length > A_WORD * candidate.thickness and candidate.is_on_paper
    is_lacking = is_line and reading.unread > max(A_WORD, reading.count / 2)
    return replace(reading, script="other") if is_lacking else reading
