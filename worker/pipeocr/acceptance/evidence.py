"""Whether a reading is text."""

from collections.abc import Sequence
from enum import Enum, auto

from pipeocr.values.candidate import Origin
from pipeocr.values.reading import A_WORD, GOOD, Reading
from pipeocr.values.script import is_wide

_DASHES = frozenset("-–—")
_TICK_BOXES = frozenset("☐☑☒")
_SHAPES = _DASHES | frozenset("Iil|1!丨一Oo0〇○口•·. ")
# A photograph is full of shapes that pass for a letter or two. This is taken from the evidence for one letter.
_CHANCE_LETTER = 0.15
# The detector is unsure of whatever is small or stands alone, so its score counts as no less than this.
_FLOOR = 0.6
# The detector's score from which it is sure of a line.
_SURE = 0.7
# A speck is no longer than this many times its thickness.
_OBLONG = 1.4
# From this quality a character or two are believed despite what is around them.
_CERTAIN = 0.99


class Reason(Enum):
    """Why a reading is not in the result."""

    # A texture, a picture or a speck.
    NOT_TEXT = auto()
    # Another reading has the same ink.
    DUPLICATE = auto()
    # The allowlist left nothing of it.
    NOT_ALLOWED = auto()
    # It is text, but too poor, or not a plain line.
    ILLEGIBLE = auto()
    # It is clear print, in letters that the bundle lacks.
    OTHER_SCRIPT = auto()
    # It was read, but under the caller's `min_confidence`.
    LOW_CONFIDENCE = auto()


def fault_of(reading: Reading, bar: float, has_allowlist: bool, plain: bool) -> Reason | None:
    """`bar` is the least confidence and, unless the bundle is `plain`, the least evidence too."""
    if has_allowlist and not reading.count:
        return Reason.NOT_ALLOWED
    # Of a script that it lacks, the model keeps only the commas.
    has_text = reading.count and (has_allowlist or _has_letters(reading) or not is_partly_read(reading))
    if has_text and reading.confidence >= bar and (plain or _evidence(reading, has_allowlist) >= bar):
        return None
    if reading.script and reading.candidate.origin is Origin.DETECTOR:
        return Reason.OTHER_SCRIPT
    return Reason.ILLEGIBLE if _is_clear_text(reading) else Reason.NOT_TEXT


def is_partly_read(reading: Reading) -> bool:
    return (
        bool(reading.script)
        or reading.left_out[:, 1].max(initial=0) >= 2
        or reading.unread >= max(2, reading.count / 10)
    )


def mere_shapes(legible: Sequence[Reading]) -> list[Reading]:
    """What only looks like a character, to judge by the rest of the page.

    Any dense pattern is close to some Chinese character. Windows and wheels are strokes and rings.
    """
    believed = [it for it in legible if it.count >= A_WORD or it.quality > GOOD] or legible
    if not all(_SHAPES.issuperset(reading.characters) for reading in believed):
        words = [it.text for it in legible if it.count > 1]
        if not words or any(map(is_wide, set("".join(words)))):
            return []
        return [it for it in legible if is_wide(it.text) and it.quality < _CERTAIN]
    return [
        it
        for it in legible
        if not (it.quality > GOOD and it.candidate.is_on_paper and (it.text.isdigit() or len(legible) == 1))
    ]


def _evidence(reading: Reading, has_allowlist: bool) -> float:
    """A texture or a logo can get past either model alone, but seldom convinces both."""
    candidate = reading.candidate
    right = 1 - reading.expected_errors / reading.count
    is_sure_pair = candidate.is_on_paper and reading.count > 1 and reading.text.isalnum() and right > _CERTAIN
    if reading.count < A_WORD and not (has_allowlist or is_sure_pair):
        right = reading.quality  # any dense pattern has something like a letter in it
    if reading.text in _DASHES and candidate.is_on_paper:
        return right
    if candidate.origin in (Origin.MARK, Origin.GUESS):
        return float(_is_good_guess(reading))
    if candidate.is_on_paper:
        return max(candidate.score, _FLOOR) * right
    return max(candidate.score * right, _FLOOR * right**2) - _CHANCE_LETTER / reading.count


def _is_good_guess(reading: Reading) -> bool:
    """A lone mark that the detector passed over is more often a drawing than the symbol that it resembles."""
    candidate = reading.candidate
    if reading.text in _TICK_BOXES:
        return reading.quality > GOOD
    if reading.count == 1 and not (candidate.is_on_paper and (reading.text.isascii() or candidate.score)):
        return False
    return reading.quality > GOOD and _has_letters(reading)


def _has_letters(reading: Reading) -> bool:
    return any(map(str.isalnum, reading.characters))


def _is_clear_text(reading: Reading) -> bool:
    """Some of it could be made out, or else the detector was sure and it is more than a speck."""
    candidate = reading.candidate
    if candidate.origin not in (Origin.DETECTOR, Origin.CELL):
        return False
    is_character = candidate.is_on_paper and _has_letters(reading)
    is_more_than_a_speck = (
        is_character or candidate.length >= _OBLONG * candidate.thickness or reading.unread >= 2
    )
    return reading.count >= A_WORD or (candidate.score >= _SURE and is_more_than_a_speck)
