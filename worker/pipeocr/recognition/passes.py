"""The ways to read a line, from the cheapest up: our reader, the full model in haste, and the full model with care."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from pipeocr.inference.reader_letters import CJK
from pipeocr.inference.recognisers import STEP
from pipeocr.values.candidate import Candidate
from pipeocr.values.reading import Reading
from pipeocr.values.resample import line_crop, stretched
from pipeocr.values.script import is_hangul

from .ctc import Transcript, joined, prefer_word_kind
from .ink import InkedLine, inked
from .judging import cuts_between, has_own_letters, judged, stretches, word_edges, word_risks
from .placing import count_marks, reading_of
from .scripts import in_syllables
from .spacing import with_spaces_checked
from .transcriber import Transcriber


class Pace(NamedTuple):
    """How large a crop is. The work is in proportion to its area, and clean print reads well at a small one."""

    # As a share of the model's height.
    height: float
    # A doubled letter needs a blank between its halves, and spaces need room too.
    steps_a_character: float
    # With fewer than this, the model starts to leave characters out.
    crowded: float
    # The least and the most of the steps that the line would have at its natural width.
    widths: tuple[float, float]


_OWN = Pace(1, 2.6, 1.95, (0.7, 1.6))
_QUICK = Pace(2 / 3, 1.9, 1.55, (0.46, 0.8))
_CAREFUL = Pace(1, 2.3, 1.55, (0.54, 2.0))
# The characters in a step of a Latin line at its natural width. Chinese has about half as many.
_LATIN = 0.37
# A character or two need no narrowing.
_FEWEST_STEPS = 6
# One unread mark in this many characters is the slack in their places.
_SLACK = 20
# The errors that the reader may expect in a word before the full model is asked.
_READERS_DOUBT = 0.05
# Where it doubts more of a page's words than this, it is also wrong about some that it is sure of.
_TRUSTED = 0.15
# Under this quality it has not made out the line.
_HOPELESS = 0.6


class Attempt(NamedTuple):
    line: InkedLine
    # Without spaces.
    glyphs: Transcript
    reading: Reading
    # The crop was too narrow for so many characters.
    is_crowded: bool = False
    # No other model has seen it.
    is_readers: bool = False


@dataclass(frozen=True)
class Passes:
    full: Transcriber
    reader: Transcriber | None = None
    # What a sample of the page has shown: the characters in a step at a line's natural width; whether the reader
    # can read most of it; whether its word is enough; and whether it has letters that only the reader knows.
    density: float = _LATIN
    reader_goes_first: bool = True
    reader_is_trusted: bool = False
    has_own_script: bool = False
    # Finding which way is up makes first readings that recognition needs too.
    _made: dict[tuple[Candidate, int], Attempt] = field(default_factory=dict)

    def suited_to(self, sample: Sequence[Attempt]) -> Self:
        """For the rest of a page, from the first readings of some of its lines."""
        lines = [it for it in sample if it.reading.count]
        densities = sorted(self._density_of(it) for it in lines if it.reading.count > 3)
        own = [it.glyphs for it in lines if it.is_readers]
        risks = np.concatenate([[], *(word_risks(it, word_edges(it)) for it in own)])
        sure = [
            letter
            for it in own
            for letter, risk in zip(it.characters, it.risks, strict=True)
            if risk < _READERS_DOUBT
        ]
        return replace(
            self,
            density=densities[-2] if len(densities) > 2 else self.density,
            reader_goes_first=2 * len(own) >= len(lines),
            reader_is_trusted=bool(np.count_nonzero(risks > _READERS_DOUBT) <= _TRUSTED * len(risks)),
            has_own_script=sum(map(has_own_letters, sure)) * _SLACK > len(sure),
        )

    def first(self, candidate: Candidate, turns: int) -> Attempt:
        """The cheapest reading that makes the line out."""
        if (candidate, turns) not in self._made:
            line = inked(candidate, turns)
            own = self._by_reader(line) if self.reader_goes_first else None
            is_enough = (
                own
                and CJK not in own.glyphs.characters
                and (own.reading.script or own.reading.quality > _HOPELESS)
            )
            self._made[candidate, turns] = own if own and is_enough else self._seconded(line, own)
        return self._made[candidate, turns]

    def improved(self, attempt: Attempt) -> Attempt:
        """With what is in doubt read again."""
        line = attempt.line
        if attempt.is_readers and not (self.reader_is_trusted and line.candidate.is_on_paper):
            attempt = self._seconded(line, attempt)
        if _may_lack_characters(attempt) and not (attempt.is_readers and self.has_own_script):
            attempt = self._read_again(attempt)
            if attempt.reading.unread >= 2 and not self.reader_goes_first and (own := self._by_reader(line)):
                return self._judged(own, attempt.glyphs)
            return attempt
        return self._with_doubts_settled(attempt)

    def careful(self, line: InkedLine, density: float = _LATIN) -> Attempt:
        return self._attempt(self.full, line, _CAREFUL, density)

    def _by_reader(self, line: InkedLine) -> Attempt | None:
        if not self.reader:
            return None
        attempt = self._attempt(self.reader, line, _OWN, max(self.density, _LATIN))
        if attempt.is_crowded:
            attempt = self._attempt(self.reader, line, _OWN, self._density_of(attempt))
        return Attempt(
            line, with_spaces_checked(attempt.glyphs, attempt.reading), attempt.reading, is_readers=True
        )

    def _seconded(self, line: InkedLine, own: Attempt | None) -> Attempt:
        """The full model's quick reading, with any words that the reader's is better at."""
        if (
            own
            and own.reading.quality > _HOPELESS
            and self.has_own_script
            and CJK not in own.glyphs.characters
        ):
            return own
        is_measured = own and own.reading.count > 3 and not own.reading.unread
        quick = self._attempt(
            self.full, line, _QUICK, self._density_of(own) if own and is_measured else self.density
        )
        return self._judged(own, quick.glyphs)._replace(is_crowded=quick.is_crowded) if own else quick

    def _read_again(self, attempt: Attempt) -> Attempt:
        """All of it, with care, and with room for as many characters as there may be."""
        second = self.careful(attempt.line, max(self._density_of(attempt, by_marks=True), self.density))
        if attempt.is_readers or any(map(has_own_letters, attempt.glyphs.characters)):
            return self._judged(attempt, second.glyphs, attempt.is_readers and not attempt.reading.unread)
        is_worse = second.reading.quality < attempt.reading.quality - self.full.profile.doubt
        return attempt if is_worse else second

    def _with_doubts_settled(self, attempt: Attempt) -> Attempt:
        glyphs, line = attempt.glyphs, attempt.line
        if not glyphs.characters:
            return attempt
        edges = word_edges(glyphs)
        doubtful = self._doubtful(attempt)
        if not any(doubtful):
            return attempt
        cuts, density = cuts_between(glyphs, edges), self._density_of(attempt)
        density = max(density, self.density * (attempt.reading.count <= 3))
        parts = [
            self._transcribe(self.full, line, _CAREFUL, density, cuts[words.start], cuts[words.stop])[0]
            for words in stretches(edges, doubtful)
        ]
        return self._judged(attempt, joined(parts), True)

    def _doubtful(self, attempt: Attempt) -> list[bool]:
        glyphs = attempt.glyphs
        edges = word_edges(glyphs)
        doubtful = word_risks(glyphs, edges) > (
            _READERS_DOUBT if attempt.is_readers else self.full.profile.doubt
        )
        return [
            it and not is_own
            for it, is_own in zip(doubtful.tolist(), self._beyond_judging(glyphs), strict=True)
        ]

    def _beyond_judging(self, glyphs: Transcript) -> list[bool]:
        words = pairwise(word_edges(glyphs).tolist())
        return [self.has_own_script and has_own_letters("".join(glyphs.characters[a:b])) for a, b in words]

    def _judged(self, first: Attempt, second: Transcript, only_doubts: bool = False) -> Attempt:
        glyphs = second
        if first.glyphs.characters:
            open_words = (
                self._doubtful(first)
                if only_doubts
                else [not it for it in self._beyond_judging(first.glyphs)]
            )
            glyphs = judged(first.glyphs, second, open_words, self.full.profile.doubt)
        return Attempt(first.line, glyphs, reading_of(first.line, glyphs))

    def _attempt(self, transcriber: Transcriber, line: InkedLine, pace: Pace, density: float) -> Attempt:
        glyphs, is_crowded = self._transcribe(transcriber, line, pace, density)
        return Attempt(line, glyphs, reading_of(line, glyphs), is_crowded)

    def _transcribe(
        self,
        transcriber: Transcriber,
        line: InkedLine,
        pace: Pace,
        density: float,
        left: float = 0,
        right: float = 1,
    ) -> tuple[Transcript, bool]:
        """The glyphs from `left` to `right`, and whether they were crowded."""
        model = transcriber.model
        outline = line.outline if right - left == 1 else line.outline.part(left, 0, right, 1)
        natural = self.full.full_width(outline.aspect) / STEP
        share = min(max(pace.steps_a_character * density, pace.widths[0]), pace.widths[1])
        steps = round(max(natural * share, min(natural, _FEWEST_STEPS), 2))
        height = round(transcriber.profile.height * (pace.height if model.takes_low_crops else 1))
        transcript = transcriber.alone(
            stretched(line_crop(line.candidate.view, outline, steps * model.step, height))
        )
        is_crowded = steps < pace.crowded * len(transcript.characters)
        glyphs = in_syllables(prefer_word_kind(transcript).without_spaces())
        return glyphs.moved(left, right - left), is_crowded

    def _density_of(self, attempt: Attempt, *, by_marks: bool = False) -> float:
        reading = attempt.reading
        count = max(
            len(reading.characters),
            len(attempt.glyphs.characters),
            by_marks and count_marks(attempt.line.ink),
        )
        count += sum(map(is_hangul, reading.characters))  # the reader spells these out
        return count * STEP / self.full.full_width(attempt.line.outline.aspect)


def _may_lack_characters(attempt: Attempt) -> bool:
    reading = attempt.reading
    if reading.script:
        return False
    has_fewer_than_marks = reading.text.isascii() and reading.count < count_marks(attempt.line.ink)
    return (
        not reading.count
        or attempt.is_crowded
        or has_fewer_than_marks
        or reading.unread >= max(1, reading.count / _SLACK)
    )
