"""Scores an exported reader, as the product loads it, on lines in fonts that it has never seen."""

import random
from collections import Counter
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeocr.inference.reader import Reader
from pipeocr.inference.reader_letters import CJK, SCRIPTS, UPSIDE_DOWN

from . import lines
from .alphabet import ALPHABET, RARE_CLASS
from .fonts import Fonts
from .network import STYLES
from .rare import RARE
from .typeset import STYLED

_STEPS = 70
# The classes that name what a line is, where it cannot be read.
_NAMING = {*SCRIPTS.keys() - {CJK}, UPSIDE_DOWN}


def score(reader: Reader, fonts: Fonts, count: int) -> dict[str, float]:
    """In per cent: the wrong characters in each kind of line, and the steps that have a wrong style."""
    random.seed("score")
    wrong, seen = Counter[str](), Counter[str]()
    for _ in range(count):
        line = lines.draw(fonts, _STEPS)
        [steps] = reader([line.crop])
        best = steps.classes[steps.probabilities.argmax(axis=1)].tolist()
        read = [reader.alphabet[index] for index, _ in groupby(best) if index]
        if line.label:
            listed = iter(line.rare[line.classes == RARE_CLASS].tolist())
            label = [
                RARE[next(listed, 0)] if index == RARE_CLASS else ALPHABET[index] for index in line.label
            ]
            for name in (line.kind, "all"):
                wrong[name] += Levenshtein.distance(read, label)
                seen[name] += len(line.label)
        else:
            named, wanted_names = (
                _NAMING.intersection(read),
                _NAMING.intersection(np.take(ALPHABET, line.classes)),
            )
            wrong[line.kind] += named != wanted_names or (line.kind == "nothing" and bool(read))
            seen[line.kind] += 1
        is_styled = line.styles >= STYLED
        wanted = line.styles[is_styled, None] >> np.arange(len(STYLES)) & 1
        for name, misses in zip(STYLES, ((steps.styles[is_styled] > 0.5) != wanted).T, strict=True):
            wrong[name] += int(misses.sum())
            seen[name] += len(misses)
    return {name: 100 * wrong[name] / seen[name] for name in sorted(+seen)}
