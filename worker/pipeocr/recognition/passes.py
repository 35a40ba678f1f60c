"""The policy: which pass reads what. From the cheapest up: our reader, the full model in haste, and with care."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from pipeocr.inference.reader_letters import CJK
from pipeocr.inference.recognisers import STEP
from pipeocr.values.candidate import Origin
from pipeocr.values.script import is_hangul

from .ink import InkedLine, Way
from .judging import has_own_letters
from .rounds import ACCENTED, LATIN, Ask, Attempt, Pace, Plan, Rounds
from .words import Word, is_cjk

OWN = Pace(True, 1, 2.6, (0.7, 1.6))
# The reader again, for a doubtful word that no other model has the letters for.
ROOMY = Pace(True, 1, 3.3, (0.9, 2.0))
QUICK = Pace(False, 2 / 3, 1.9, (0.46, 0.8))
CAREFUL = Pace(False, 1, 2.3, (0.54, 2.0))
# The lines that stand for a page.
SAMPLE = 8
# The errors that the reader may expect in a word before the full model is asked.
_READERS_DOUBT = 0.04
# Under this quality it has not made out the line.
_HOPELESS = 0.6
# A page is in one of the reader's own scripts if this share of its letters are.
_OWN_SCRIPT = 0.05
# How much more to doubt an accent on a page without any, where it is most often a speck.
_SPECK = 0.3
# So few characters say nothing about the pitch. A word is shown with its neighbours until there are more.
_FEW = 3
# In lines of fewer pixels the reader can be sure and wrong. Where there are only a few, a check costs little.
_TINY = 16


@dataclass(frozen=True)
class Passes:
    rounds: Rounds
    # What a sample of the page has shown: the characters in a step at a line's natural width; whether the reader
    # can make most of it out; and whether only the reader has its letters.
    density: float = LATIN
    reader_goes_first: bool = True
    has_own_script: bool = False
    has_few_lines: bool = False
    # Finding which way is up makes first readings that recognition needs too.
    _made: dict[Way, Attempt] = field(default_factory=dict)

    def suited_to(self, sample: Sequence[Attempt]) -> Self:
        """For the rest of a page, from the first readings of some of its lines."""
        lines = [it for it in sample if it.reading.count]
        densities = sorted(self._density_of(it) for it in lines if it.reading.count > _FEW)
        own = [it.glyphs for it in lines if it.pace is OWN]
        sure = [it.characters[at] for it in own for at in (it.risks < _READERS_DOUBT).nonzero()[0].tolist()]
        return replace(
            self,
            rounds=replace(
                self.rounds, accent_risk=_SPECK * (len(lines) > _FEW and not ACCENTED.search("".join(sure)))
            ),
            density=densities[-2] if len(densities) > 2 else self.density,
            reader_goes_first=2 * len(own) >= len(lines),
            has_own_script=sum(map(has_own_letters, sure)) > _OWN_SCRIPT * len(sure),
            has_few_lines=len(sample) < SAMPLE,
        )

    def first(self, way: Way) -> Plan[Attempt]:
        """The cheapest reading that makes the line out."""
        if way in self._made:
            return self._made[way]
        if self.rounds.reader and self.reader_goes_first:
            attempt = yield from self._by_reader(way)
            is_guess = way[0].origin is Origin.GUESS and way[0].is_tall  # seldom text at all
            has_cjk = any(is_cjk(word.text[0]) for word in attempt.words)
            if attempt.reading.quality <= _HOPELESS and (has_cjk or not (attempt.reading.script or is_guess)):
                attempt = yield Ask(way, _second_pace(attempt.line), self.density, attempt)
        else:
            attempt = yield Ask(way, QUICK, self.density)
        self._made[way] = attempt
        return attempt

    def improved(self, attempt: Attempt) -> Plan[Attempt]:
        """Reads again only the words that are in doubt, each time with more care."""
        way, reading = attempt.line.way, attempt.reading
        if attempt.pace is OWN and self.has_own_script:
            attempt = (yield from self._again(attempt, ROOMY, _READERS_DOUBT))._replace(
                pace=OWN, is_merged=False
            )
        elif attempt.pace is OWN and not way[0].is_on_paper and reading.text.isascii() and not reading.script:
            attempt = yield Ask(way, QUICK, self.density)  # the reader was not made for photographs
        elif attempt.pace is OWN and self.has_few_lines and way[0].thickness < _TINY:
            attempt = yield from self._again(attempt, CAREFUL, 0)
        if attempt.pace is OWN:  # nor was it made for the words beside a script that it lacks
            attempt = yield from self._again(
                attempt, _second_pace(attempt.line), 0 if reading.script else _READERS_DOUBT
            )
        if attempt.pace is QUICK:
            doubt = self.rounds.full.profile.doubt if way[0].is_on_paper else _READERS_DOUBT
            attempt = yield from self._again(attempt, CAREFUL, doubt)
        if self.rounds.reader and not self.reader_goes_first and attempt.reading.unread > 2:
            own = yield from self._by_reader(way)  # it may have the letters that the full model lacks
            if own.reading.script or has_own_letters(own.glyphs.text):
                attempt = yield Ask(way, CAREFUL, self._density_of(own), own)
        return attempt

    def _by_reader(self, way: Way) -> Plan[Attempt]:
        attempt = yield Ask(way, OWN, max(self.density, LATIN))
        if attempt.is_crowded:
            attempt = (yield Ask(way, OWN, self._density_of(attempt)))._replace(is_crowded=False)
        return attempt

    def _again(self, attempt: Attempt, pace: Pace, doubt: float) -> Plan[Attempt]:
        """Of the words that expect so many errors, or that are at odds with their ink."""
        reading, words = attempt.reading, attempt.words
        is_unchecked = not attempt.is_merged and reading.text.isascii()
        doubtful = [
            it.risk >= doubt
            or it.is_beside_unread_ink
            or (it.has_spare_ink and is_unchecked)
            or attempt.is_crowded
            or CJK in it.text
            for it in words
        ]
        if self.has_own_script or reading.script:  # the full model would only make scraps of these
            doubtful = [
                is_doubtful and (word.text.isascii() or is_cjk(word.text[0])) != pace.by_reader
                for word, is_doubtful in zip(words, doubtful, strict=True)
            ]
        if words and not any(doubtful):
            return attempt
        density = self._density_of(attempt)
        if reading.count <= _FEW or reading.unread > 1 or attempt.is_crowded:
            density = max(density, self.density, self._density_for(attempt.marks, attempt.line))
        if not words:
            return (yield Ask(attempt.line.way, pace, density))
        return (yield Ask(attempt.line.way, pace, density, attempt, doubtful, _spans(words, doubtful)))

    def _density_of(self, attempt: Attempt) -> float:
        reading = attempt.reading
        syllables = 0 if reading.text.isascii() else sum(map(is_hangul, reading.characters))
        return self._density_for(
            max(len(reading.characters), len(attempt.glyphs.characters)) + syllables, attempt.line
        )

    def _density_for(self, count: int, line: InkedLine) -> float:
        return count * STEP / self.rounds.full.full_width(line.outline.aspect)


def _second_pace(line: InkedLine) -> Pace:
    """Haste saves next to nothing on a line with room for only a character or two."""
    return CAREFUL if line.outline.aspect < 2 else QUICK


def _spans(words: Sequence[Word], doubtful: Sequence[bool]) -> list[tuple[float, float]]:
    """The parts of a line to read again. They are in order and apart."""
    runs: list[tuple[int, int]] = []
    for start, stop in ((at, at + 1) for at, is_doubtful in enumerate(doubtful) if is_doubtful):
        while sum(len(word.text) for word in words[start:stop]) <= _FEW and stop - start < len(words):
            start, stop = max(0, start - 1), min(len(words), stop + 1)
        while runs and start <= runs[-1][1]:
            start, stop = min(start, runs[-1][0]), max(stop, runs.pop()[1])
        runs.append((start, stop))
    return [(words[start].left, words[stop - 1].right) for start, stop in runs]
