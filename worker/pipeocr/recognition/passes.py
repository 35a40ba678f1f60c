"""The ways to read a line, from the cheapest up: our reader, the full model in haste, and the full model with care."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from pipeocr.inference.reader_letters import CJK
from pipeocr.inference.recognisers import STEP
from pipeocr.values.candidate import Candidate, Origin
from pipeocr.values.outline import Outline
from pipeocr.values.reading import Reading
from pipeocr.values.resample import line_crop, stretched
from pipeocr.values.script import is_hangul
from pipeocr.values.view import View

from .ctc import Transcript
from .ink import InkedLine, inked
from .judging import has_own_letters, judged
from .placing import reading_of
from .scripts import in_syllables
from .spacing import without_leaders
from .transcriber import Transcriber


class Pace(NamedTuple):
    """How large a crop is. The work is in proportion to its area, and clean print reads well at a small one."""

    # As a share of the model's height.
    height: float
    # A doubled letter needs a blank between its halves, and spaces need room too.
    steps_a_character: float
    # The least and the most of the steps that the line would have at its natural width.
    widths: tuple[float, float]


OWN = Pace(1, 2.6, (0.7, 1.6))
# The reader again, for a doubtful word that no other model has the letters for.
ROOMY = Pace(1, 3.3, (0.9, 2.0))
QUICK = Pace(2 / 3, 1.9, (0.46, 0.8))
CAREFUL = Pace(1, 2.3, (0.54, 2.0))
# With less than this share of those steps, a model starts to leave characters out.
_CROWDED = 0.78
# The characters in a step of a Latin line at its natural width. Chinese has about half as many.
_LATIN = 0.37
# A character or two need no narrowing, and say nothing about the pitch.
_FEWEST_STEPS, FEW = 6, 3
# The lines that stand for a page.
SAMPLE = 8
# The errors that the reader may expect in a word before the full model is asked.
READERS_DOUBT = 0.04
# Under this quality it has not made out the line.
_HOPELESS = 0.6
# A page is in one of the reader's own scripts if this share of its letters are.
_OWN_SCRIPT = 0.05
_ACCENTED, _SPECK = re.compile("[À-ÖØ-öø-įĲ-ž]"), 0.3


class Attempt(NamedTuple):
    line: InkedLine
    # Without spaces.
    glyphs: Transcript
    reading: Reading
    # That of the one pass that made it, or of the last if that was careful. Otherwise None.
    pace: Pace | None = None
    # The crop was too narrow for so many characters.
    is_crowded: bool = False


@dataclass(frozen=True)
class Passes:
    full: Transcriber
    reader: Transcriber | None = None
    # What a sample of the page has shown: the characters in a step at a line's natural width; whether the reader
    # can make most of it out; and whether only the reader has its letters.
    density: float = _LATIN
    reader_goes_first: bool = True
    has_own_script: bool = False
    has_few_lines: bool = False
    # And how much more to doubt an accent, which on a page without any is most often a speck.
    accent_risk: float = 0
    # Finding which way is up makes first readings that recognition needs too.
    _made: dict[tuple[Candidate, int], Attempt] = field(default_factory=dict)

    def suited_to(self, sample: Sequence[Attempt]) -> Self:
        """For the rest of a page, from the first readings of some of its lines."""
        lines = [it for it in sample if it.reading.count]
        densities = sorted(self.density_of(it) for it in lines if it.reading.count > FEW)
        own = [it.glyphs for it in lines if it.pace is OWN]
        sure = [it.characters[at] for it in own for at in np.flatnonzero(it.risks < READERS_DOUBT)]
        has_own_script = sum(map(has_own_letters, sure)) > _OWN_SCRIPT * len(sure)
        return replace(
            self,
            density=densities[-2] if len(densities) > 2 else self.density,
            reader_goes_first=2 * len(own) >= len(lines),
            has_own_script=has_own_script,
            has_few_lines=len(sample) < SAMPLE,
            accent_risk=_SPECK * (len(lines) > FEW and not _ACCENTED.search("".join(sure))),
        )

    def first(self, candidate: Candidate, turns: int) -> Attempt:
        """The cheapest reading that makes the line out."""
        if (candidate, turns) not in self._made:
            self._made[candidate, turns] = self._first(inked(candidate, turns))
        return self._made[candidate, turns]

    def by_reader(self, line: InkedLine) -> Attempt:
        attempt = self.whole(line, OWN, max(self.density, _LATIN))
        return (
            self.whole(line, OWN, self.density_of(attempt))._replace(is_crowded=False)
            if attempt.is_crowded
            else attempt
        )

    def whole(self, line: InkedLine, pace: Pace, density: float = _LATIN) -> Attempt:
        glyphs, is_crowded = self.part(line, pace, density, 0, 1)
        return Attempt(line, glyphs, reading_of(line, glyphs), pace, is_crowded)

    def part(
        self, line: InkedLine, pace: Pace, density: float, left: float, right: float
    ) -> tuple[Transcript, bool]:
        outline = line.outline if right - left == 1 else line.outline.part(left, 0, right, 1)
        glyphs, is_crowded = self.glyphs_in(line.candidate.view, outline, pace, density)
        return glyphs.moved(left, right - left), is_crowded

    def glyphs_in(
        self, view: View, outline: Outline, pace: Pace, density: float = _LATIN
    ) -> tuple[Transcript, bool]:
        """Also says whether they were crowded."""
        transcriber = self.reader if self.reader and pace in (OWN, ROOMY) else self.full
        natural = self.full.full_width(outline.aspect) / STEP
        share = min(max(pace.steps_a_character * density, pace.widths[0]), pace.widths[1])
        steps = round(max(natural * share, min(natural, _FEWEST_STEPS), 2))
        height = round(transcriber.profile.height * (pace.height if transcriber.model.takes_low_crops else 1))
        transcript = transcriber.alone(
            stretched(line_crop(view, outline, steps * transcriber.model.step, height))
        )
        glyphs = in_syllables(without_leaders(transcript.without_spaces()))
        if self.accent_risk:
            for accented in _ACCENTED.finditer("".join(it[0] for it in glyphs.characters)):
                glyphs.risks[accented.start()] += self.accent_risk
        return glyphs, steps < _CROWDED * pace.steps_a_character * len(transcript.characters)

    def merged(self, first: Attempt, second: Transcript, open_words: Sequence[bool] | None = None) -> Attempt:
        """With the better of the two for each of the words that are open, which by default all are."""
        glyphs = judged(first.glyphs, second, open_words)
        return Attempt(first.line, glyphs, reading_of(first.line, glyphs, first.reading))

    def density_of(self, attempt: Attempt) -> float:
        characters = attempt.reading.characters
        count = max(len(characters), len(attempt.glyphs.characters)) + sum(map(is_hangul, characters))
        return self.density_for(count, attempt.line)

    def density_for(self, count: int, line: InkedLine) -> float:
        return count * STEP / self.full.full_width(line.outline.aspect)

    def _first(self, line: InkedLine) -> Attempt:
        if not (self.reader and self.reader_goes_first):
            return self.whole(line, QUICK, self.density)
        own = self.by_reader(line)
        is_guess = line.candidate.origin is Origin.GUESS and line.candidate.is_tall  # seldom text at all
        if CJK not in own.glyphs.characters and (
            own.reading.script or own.reading.quality > _HOPELESS or is_guess
        ):
            return own
        pace = CAREFUL if line.is_short else QUICK
        glyphs, is_crowded = self.part(line, pace, self.density, 0, 1)
        return self.merged(own, glyphs)._replace(
            is_crowded=is_crowded, pace=CAREFUL if line.is_short else None
        )
