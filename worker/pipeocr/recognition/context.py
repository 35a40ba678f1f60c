"""Settles what a reading cannot settle alone, by the other readings of its page."""

from dataclasses import replace

import numpy as np

from pipeocr.values.region import overlaps
from pipeocr.values.script import is_wide

from .allowlist import Allowlist
from .attempts import LineReader
from .direction import GOOD
from .reading import Reading

_LIKE_DIGITS = frozenset("Oo〇○日口Il|丨")
_DASHES = frozenset("-–—")
_NEIGHBOURS = 4


def without_bad_guesses(readings: list[Reading]) -> list[Reading]:
    """Keep a tentative reading only if it is good, and says more than the pieces found inside it."""
    guesses = [
        index for index, reading in enumerate(readings) if reading.region.tentative and _is_good(reading)
    ]
    kept = {index for index, reading in enumerate(readings) if not reading.region.tentative}
    regions = [reading.region for reading in readings]
    for index, shared in zip(guesses, overlaps([regions[index] for index in guesses], regions), strict=True):
        guess, size = readings[index], regions[index].area
        rivals = [at for at, area in shared if at in kept and area > 0.4 * min(regions[at].area, size)]
        pieces = {at for at in rivals if regions[at].thickness > guess.region.thickness / 4}
        said = sum(readings[at].count * readings[at].quality for at in rivals)
        if said < guess.count * (guess.quality + 0.1 * (len(pieces) - 1)):
            kept -= pieces | {at for at in rivals if readings[at].quality < GOOD}
            kept.add(index)
    return [readings[index] for index in sorted(kept)]


def without_repeats(readings: list[Reading]) -> list[Reading]:
    """A cell that is cut from a stack may have been found on its own as well."""
    short = [reading for reading in readings if 0 < reading.count <= 2]
    regions = [reading.region for reading in short]
    repeats = {
        id(short[index])
        for index, shared in enumerate(overlaps(regions, regions))
        for other, area in shared
        if other < index and short[other].text == short[index].text and area > 0.4 * regions[index].area
    }
    return [reading for reading in readings if id(reading) not in repeats]


def with_lone_digits(readings: list[Reading], reader: LineReader) -> list[Reading]:
    """Alone, a 0 or a 1 cannot be told from the characters that look like it. Among numbers, it is a digit."""
    doubtful = [index for index, reading in enumerate(readings) if _may_be_digit(reading)]
    others = [r for r in readings if r.count and not _may_be_digit(r) and r.quality > GOOD]
    if not doubtful or not others or reader.transcriber.allowlist:
        return readings
    digits = Allowlist("01", reader.transcriber.alphabet)
    reader = replace(reader, transcriber=replace(reader.transcriber, allowlist=digits))
    has_cjk = any(is_wide(character) for reading in others for character in reading.characters)
    numeric = np.array([reading.text[-1].isdigit() for reading in others])
    centres = np.array([complex(*reading.corners.mean(axis=0)) for reading in others])
    settled = list(readings)
    for index in doubtful:
        reading = readings[index]
        distances = np.abs(centres - complex(*reading.corners.mean(axis=0)))
        nearest = np.argpartition(distances, min(_NEIGHBOURS, len(others)) - 1)[:_NEIGHBOURS]
        if not has_cjk if is_wide(reading.text) else numeric[nearest].mean() > 0.5:
            again = reader.careful(reading)
            if again.text.isdigit() and again.quality > 0.5:
                settled[index] = replace(again, region=replace(again.region, score=1.0))
    return settled


def _may_be_digit(reading: Reading) -> bool:
    return reading.text in _LIKE_DIGITS or (reading.text in ("0", "1") and reading.quality < 0.95)


def _is_good(guess: Reading) -> bool:
    """A lone mark that the detector passed over is more often a tick box than the character that it resembles."""
    if guess.text in ("0", "1") and guess.region.score == 1:  # its neighbours have vouched for it
        return True
    if guess.text in _DASHES:
        return guess.quality > 0.6
    if guess.region.score < 0.6 and guess.count == 1:
        return guess.quality > GOOD and guess.text.isascii() and guess.text.isalnum()
    return guess.quality > GOOD and any(map(str.isalnum, guess.characters))
