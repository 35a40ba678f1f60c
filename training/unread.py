"""Lines that are not to be read: other scripts, and things that are not writing."""

import random
from collections.abc import Callable
from functools import partial
from random import uniform

import numpy as np

from pipeocr.inference.reader_letters import SCRIPTS

from . import damage, shapes, texts, words
from .alphabet import CLASS_OF
from .fonts import glyph
from .typeset import Setter


def _made_up(first: str, last: str) -> str:
    return "".join(chr(random.randint(ord(first), ord(last))) for _ in range(random.randint(2, 7)))


def _telugu() -> str:
    return "".join(consonant + random.choice(("", *"ాిుెం్")) for consonant in _made_up("క", "న")[:4])


# The first and last letters of Georgian, Armenian, Ethiopic, Gujarati, Malayalam, Khmer and Burmese.
_OTHERS = ("აჰ", "աֆ", "ሀቇ", "કન", "കന", "កអ", "ကဠ")
# For each script, the sources of its words. A line keeps to one.
_SOURCES: dict[str, list[Callable[[], str]]] = {
    "Arabic": [partial(words.word, language) for language in ("ar", "fa", "ur")],
    "Hebrew": [partial(words.word, "he")],
    "Thai": [partial(_made_up, "ก", "\u0e39")],
    "Devanagari": [partial(words.word, "hi")],
    "Tamil": [partial(words.word, "ta")],
    "Telugu": [_telugu],
    "other": [*[partial(words.word, "bn")] * 2, *(partial(_made_up, ends[0], ends[1]) for ends in _OTHERS)],
}
_CLASSES = {script: CLASS_OF[letter] for letter, script in SCRIPTS.items()}


def set_script(setter: Setter, room: float) -> None:
    """Words in one of these scripts, alone or among Latin ones."""
    script, face = random.choice(list(_SOURCES)), None
    source, latin_share = random.choice(_SOURCES[script]), random.choice((0, 0.2, 0.6))
    latin = random.choice((texts.prose("en"), texts.form()))
    while setter.length < room:
        if random.random() < latin_share:
            setter.add(texts.Span(next(latin).text + " "), room)
        elif not (text := source()).isascii():
            face = face or setter.fonts.family(text[0]).face(bold=setter.face.bold, italic=False)
            if not face.characters.issuperset(text):
                raise KeyError(text)
            drawn = glyph.__wrapped__(face, setter.size, text)  # a whole word is not worth keeping
            setter.place(drawn, (_CLASSES[script],))
            setter.length += drawn.advance / setter.size * 2
            setter.add(texts.SPACE, room)


def set_nothing(setter: Setter, room: float) -> None:
    size, width = setter.size, room * setter.size * 0.55
    if random.random() < 0.4 and room > 3:
        for _ in range(round(room / 2.5)):
            setter.place(shapes.bubble(size), ())
    elif room > 4:
        setter.place(random.choice((shapes.blank(size, width), shapes.leader(setter.face, size, width))), ())
    else:
        setter.place(shapes.nothing(width)._replace(ink=np.zeros((size, round(width) + 2), np.uint8)), ())


def texture(ink: damage.Ink, em: int) -> damage.Ink:
    """Like a photograph, a halftone or a bar code."""
    if random.random() < 0.2 and ink.shape[1] > 5 * em:
        return np.tile(damage.noise(ink[:1], em / 8) > 0, (len(ink), 1)).astype(np.float32)
    field = damage.noise(ink, em * uniform(0.2, 1.5)) + damage.noise(ink, uniform(1, 3)) * uniform(0, 1)
    return np.clip(field * uniform(0.1, 0.8) + uniform(-0.3, 0.6), 0, 1)
