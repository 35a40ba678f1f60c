"""Reads only the doubtful stretches of a long line again, and splices them in."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pipeocr.values.geometry import Corners, parts_of

from .reading import Reading

# The characters to take in on each side of a doubt, and how much further to go to reach the end of a word.
_CONTEXT, _WORD = 4, 10


def doubtful_stretches(reading: Reading, doubt: float) -> list[tuple[int, int]]:
    """Where each starts and ends among the characters, in order and apart."""
    text = [character[0] for character in reading.characters]
    stretches: list[tuple[int, int]] = []
    for index in np.flatnonzero(reading.risks > doubt).tolist():
        start, end = max(0, index - _CONTEXT), min(len(text), index + 1 + _CONTEXT)
        start = next((at for at in range(start, start - _WORD, -1) if at == 0 or text[at - 1] == " "), start)
        end = next((at for at in range(end, end + _WORD) if at == len(text) or text[at] == " "), end)
        if stretches and start <= stretches[-1][1] + _CONTEXT:
            start = stretches.pop()[0]
        stretches.append((start, end))
    return stretches


def spliced(line: Reading, stretches: list[tuple[int, int]], read: Callable[[Corners], Reading]) -> Reading:
    for start, end in reversed(stretches):
        # A space has the bounds of the character before it.
        bounds = line.bounds
        after = end + (line.characters[end : end + 1] == [" "])
        left = (bounds[start - 1, 2] + bounds[start, 0]) / 2 if start else 0.0
        right = (bounds[end - 1, 2] + bounds[after, 0]) / 2 if after < len(bounds) else 1.0
        if right <= left:
            continue
        part = read(parts_of(line.corners, np.array([left, 0, right, 1])))
        if part.quality < 1 - line.risks[start:end].mean() - 0.1 or not part.count:
            continue
        placed = part.bounds * (right - left, 1, right - left, 1) + (left, 0, left, 0)
        scores = np.concatenate((line.scores[:start], part.scores, line.scores[end:]))
        line = replace(
            line,
            characters=line.characters[:start] + part.characters + line.characters[end:],
            scores=scores,
            risks=np.concatenate((line.risks[:start], part.risks, line.risks[end:])),
            bounds=np.concatenate((bounds[:start], placed, bounds[end:])),
        )
    return line
