"""Reads many lines in step. A plan asks for one reading at a time, and a round answers all the plans of a group."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from pipeocr.inference.recognisers import STEP
from pipeocr.runtime.threads import Item, Outcome, Task, Threads
from pipeocr.values.candidate import Candidate
from pipeocr.values.outline import Outline
from pipeocr.values.page import Raster
from pipeocr.values.reading import Reading
from pipeocr.values.resample import line_crop, stretched
from pipeocr.values.view import View

from .ctc import Output, Transcript, collapse, joined, shares
from .ink import InkedLine, Way, inked
from .judging import judged
from .scripts import in_syllables
from .transcriber import Crop, Transcriber
from .words import Word, readings_of

# In heights of a line: the length of text in a group, which bounds the memory, and in one image of its ink.
_GROUP, _INK = 800, 160
# The characters in a step of a Latin line at its natural width. Chinese has about half as many.
LATIN = 0.37
# With less than this share of a pace's steps, a model starts to leave characters out.
_CROWDED = 0.78
# A character or two need no narrowing.
_FEWEST_STEPS = 6
ACCENTED = re.compile("[À-ÖØ-öø-įĲ-ž]")
# An ellipsis has three dots, or four at the end of a sentence.
_LEADER = re.compile(r"[.·]{5,}")


class Pace(NamedTuple):
    """How a crop is read. The work is in proportion to its area, and clean print reads well at a small one."""

    by_reader: bool
    # As a share of the model's height.
    height: float
    # A doubled letter needs a blank between its halves, and spaces need room too.
    steps_a_character: float
    # The least and the most of the steps that the line would have at its natural width.
    widths: tuple[float, float]


class Attempt(NamedTuple):
    line: InkedLine
    # Without spaces.
    glyphs: Transcript
    reading: Reading
    words: list[Word]
    marks: int
    # That of its last pass, and whether that was weighed against an earlier one.
    pace: Pace
    is_merged: bool
    # The whole line was read in a crop too narrow for so many characters.
    is_crowded: bool


class Ask(NamedTuple):
    way: Way
    pace: Pace
    # The characters in a step, at the line's natural width.
    density: float = LATIN
    # What to weigh the answer against, for each of its words whether that is open, and the parts to read for them.
    earlier: Attempt | None = None
    open_words: Sequence[bool] = ()
    spans: Sequence[tuple[float, float]] = ((0, 1),)
    # To be read in place of the line's own pixels.
    crop: Raster | None = None


Plan = Generator[Ask, Attempt, Outcome]


@dataclass(frozen=True)
class Rounds:
    """For one request. The groups follow from the lines alone, so the number of threads changes nothing."""

    full: Transcriber
    reader: Transcriber | None
    threads: Threads
    # How much more to doubt an accent.
    accent_risk: float = 0
    lines: dict[Way, InkedLine] = field(default_factory=dict)

    def each(
        self, plan: Callable[[Candidate], Plan[Outcome]], candidates: Sequence[Candidate]
    ) -> list[Outcome]:
        groups = _groups(candidates, [it.length / it.thickness for it in candidates], _GROUP)
        return [
            it for some in self.threads.run([self._in_step(map(plan, it)) for it in groups]) for it in some
        ]

    def texts(self, view: View, outlines: Sequence[Outline], pace: Pace) -> list[str]:
        """What one pass reads in each outline, without its spaces."""

        def read(some: list[Outline]) -> Task[list[str]]:
            crops = ((pace, Crop(self._cut(view, it, pace, LATIN), at)) for at, it in enumerate(some))
            glyphs = self._glyphs(collapse(_in_order((yield self._jobs(crops)))), len(some))
            return ["".join(glyphs.characters[at]) for at in shares(glyphs.lines, len(some))]

        groups = _groups(outlines, [it.aspect for it in outlines], _GROUP)
        return [text for texts in self.threads.run(list(map(read, groups))) for text in texts]

    def inked(self, ways: Sequence[Way]) -> Iterator[InkedLine]:
        for some in _groups(ways, [candidate.length / candidate.thickness for candidate, _ in ways], _INK):
            if new := [way for way in some if way not in self.lines]:
                self.full.guard.checkpoint("recognise")
                self.lines.update(zip(new, inked(new), strict=True))
            yield from (self.lines[way] for way in some)

    def _in_step(self, plans: Iterable[Plan[Outcome]]) -> Task[list[Outcome]]:
        every, outcomes = list(plans), dict[int, Outcome]()
        answers: dict[int, Any] = dict.fromkeys(range(len(every)))
        while answers:
            asks = {}
            for index, answer in answers.items():
                try:
                    asks[index] = every[index].send(answer)
                except StopIteration as stop:
                    outcomes[index] = stop.value
            answers = (
                dict(zip(asks, (yield from self._round(list(asks.values()))), strict=True)) if asks else {}
            )
        return [outcomes[index] for index in range(len(every))]

    def _round(self, asks: list[Ask]) -> Task[list[Attempt]]:
        outputs = _in_order((yield self._jobs(self._crops(asks))))
        said, lines = collapse(outputs), [self.lines[ask.way] for ask in asks]
        glyphs, counts = self._glyphs(said, len(asks)), np.bincount(said.lines, minlength=len(asks)).tolist()
        earlier = {at: ask.earlier for at, ask in enumerate(asks) if ask.earlier and ask.earlier.words}
        if earlier:
            first = joined([it.glyphs for it in earlier.values()])
            first.lines = np.repeat(list(earlier), [len(it.glyphs.characters) for it in earlier.values()])
            is_open = [
                each for at, it in earlier.items() for each in asks[at].open_words or [True] * len(it.words)
            ]
            glyphs = judged(first, glyphs, is_open)
        steps = {output.line: 1 / output.pitch for output in outputs}
        are_crowded = [
            steps[at] < _CROWDED * ask.pace.steps_a_character * counts[at] and all(ask.open_words)
            for at, ask in enumerate(asks)
        ]
        return [
            Attempt(line, glyphs[at], *read, ask.pace, ask.earlier is not None, is_crowded)
            for ask, line, at, read, is_crowded in zip(
                asks,
                lines,
                shares(glyphs.lines, len(asks)),
                readings_of(lines, glyphs),
                are_crowded,
                strict=True,
            )
        ]

    def _crops(self, asks: list[Ask]) -> Iterator[tuple[Pace, Crop]]:
        for index, (ask, line) in enumerate(zip(asks, self.inked([ask.way for ask in asks]), strict=True)):
            for left, right in ask.spans:
                outline = line.outline if right - left == 1 else line.outline.part(left, 0, right, 1)
                pixels = (
                    self._cut(ask.way[0].view, outline, ask.pace, ask.density)
                    if ask.crop is None
                    else ask.crop
                )
                yield ask.pace, Crop(pixels, index, left, right)

    def _cut(self, view: View, outline: Outline, pace: Pace, density: float) -> Raster:
        transcriber, natural = self._transcriber(pace), self.full.full_width(outline.aspect) / STEP
        share = min(max(pace.steps_a_character * density, pace.widths[0]), pace.widths[1])
        steps = max(natural * share, min(natural, _FEWEST_STEPS), 2)
        height = round(transcriber.profile.height * (pace.height if transcriber.model.takes_low_crops else 1))
        width = round(steps) * transcriber.model.step
        return stretched(line_crop(view, outline, width, height))

    def _jobs(self, crops: Iterable[tuple[Pace, Crop]]) -> Iterator[Callable[[], list[Output]]]:
        batch = []
        for pace, crop in crops:
            if self._transcriber(pace).takes_rounds:
                batch.append(crop)
            else:
                yield partial(self._transcriber(pace).read, [crop])
        if batch:
            yield partial(self.full.read, batch)

    def _transcriber(self, pace: Pace) -> Transcriber:
        return self.reader if self.reader and pace.by_reader else self.full

    def _glyphs(self, said: Transcript, count: int) -> Transcript:
        glyphs = said.without_spaces()
        if leaders := [it.span() for it in glyphs.matches(_LEADER)]:  # they part two words, as a space does
            glyphs.space_after[[start - 1 for start, _ in leaders]] = 1
            glyphs = glyphs[
                np.delete(np.arange(len(glyphs.characters)), np.concatenate([range(*it) for it in leaders]))
            ]
        glyphs = in_syllables(glyphs, count)
        glyphs.risks[[it.start() for it in ACCENTED.finditer(glyphs.text)]] += self.accent_risk
        return glyphs


def _in_order(outcomes: list[list[Output]]) -> list[Output]:
    return sorted((output for outputs in outcomes for output in outputs), key=lambda output: output.line)


def _groups(items: Sequence[Item], aspects: Sequence[float], length: float) -> list[list[Item]]:
    """Neighbours that together are about so long, with a height's room at each end."""
    starts = accumulate((aspect + 2 for aspect in aspects), initial=0.0)
    runs = groupby(zip(starts, items, strict=False), lambda pair: pair[0] // length)
    return [[item for _, item in run] for _, run in runs]
