"""Reads many lines in step. A plan asks for one reading at a time, and a round answers all the plans of a group."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field

from pipeocr.inference.recognisers import STEP
from pipeocr.runtime.threads import Outcome, Task, Threads
from pipeocr.values.candidate import Candidate
from pipeocr.values.page import Raster
from pipeocr.values.reading import Reading
from pipeocr.values.resample import line_crop, stretched

from .ctc import Output, Transcript, collapse, joined, shares
from .ink import InkedLine, Way, inked
from .judging import judged
from .scripts import in_syllables
from .transcriber import Crop, Transcriber
from .words import Word, readings_of, without_leaders

# In heights of a line: the length of text in a group, which bounds the memory, and in one image of its ink.
_GROUP, _INK = 800, 160
# With less than this share of a pace's steps, a model starts to leave characters out.
_CROWDED = 0.78
# A character or two need no narrowing.
_FEWEST_STEPS = 6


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
    # That of its last pass.
    pace: Pace
    # The whole line was read in a crop too narrow for so many characters.
    is_crowded: bool


class Ask(NamedTuple):
    way: Way
    pace: Pace
    # The characters in a step, at the line's natural width.
    density: float = 0
    # What to weigh the answer against, for each of its words whether that is open, and the parts to read for them.
    earlier: Attempt | None = None
    open_words: Sequence[bool] = ()
    spans: Sequence[tuple[float, float]] = ((0, 1),)
    # To be read in place of the line's own pixels.
    crop: Raster | None = None


Plan = Generator[Ask, Attempt, Outcome]


class Rounds(Struct, frozen=True):
    """For one request. The groups follow from the lines alone, so the number of threads changes nothing."""

    full: Transcriber
    reader: Transcriber | None
    threads: Threads
    lines: dict[Way, InkedLine] = field(default_factory=dict)

    def each(self, plan: Callable[[Candidate], Plan[Outcome]], lines: Sequence[Candidate]) -> list[Outcome]:
        tasks = [self._in_step([plan(it) for it in lines[at]]) for at in _groups(lines, _GROUP)]
        return [outcome for outcomes in self.threads.run(tasks) for outcome in outcomes]

    def inked(self, ways: Sequence[Way]) -> Iterator[InkedLine]:
        for some in (ways[at] for at in _groups([candidate for candidate, _ in ways], _INK)):
            if new := [way for way in some if way not in self.lines]:
                self.full.guard.checkpoint("recognise")
                self.lines.update(zip(new, inked(new), strict=True))
            yield from (self.lines[way] for way in some)

    def _in_step(self, plans: list[Plan[Outcome]]) -> Task[list[Outcome]]:
        outcomes: list[Any] = [None] * len(plans)
        answers: dict[int, Any] = dict(enumerate(outcomes))
        while True:
            asks = {}
            for index, answer in answers.items():
                try:
                    asks[index] = plans[index].send(answer)
                except StopIteration as stop:
                    outcomes[index] = stop.value
            if not asks:
                return outcomes
            read = yield self._jobs(list(asks.values()))
            outputs = sorted((output for some in read for output in some), key=lambda output: output.line)
            answers = dict(zip(asks, self._attempts(list(asks.values()), outputs), strict=True))

    def _jobs(self, asks: list[Ask]) -> Iterator[Callable[[], list[Output]]]:
        batch = []
        for index, (ask, line) in enumerate(zip(asks, self.inked([ask.way for ask in asks]), strict=True)):
            transcriber = self.reader if self.reader and ask.pace.by_reader else self.full
            for span in ask.spans:
                pixels = self._cut(line, span, ask, transcriber) if ask.crop is None else ask.crop
                if transcriber.takes_rounds:
                    batch.append(Crop(pixels, index, *span))
                else:
                    yield partial(transcriber.read, [Crop(pixels, index, *span)])
        if batch:
            yield partial(self.full.read, batch)

    def _cut(self, line: InkedLine, span: tuple[float, float], ask: Ask, transcriber: Transcriber) -> Raster:
        outline = line.outline if span == (0, 1) else line.outline.part(span[0], 0, span[1], 1)
        pace, natural = ask.pace, self.full.full_width(outline.aspect) / STEP
        share = min(max(pace.steps_a_character * ask.density, pace.widths[0]), pace.widths[1])
        steps = max(natural * share, min(natural, _FEWEST_STEPS), 2)
        height = round(transcriber.profile.height * (pace.height if transcriber.model.takes_low_crops else 1))
        width = STEP * round(steps * transcriber.model.step / STEP)
        return stretched(
            line_crop(ask.way[0].view, outline, width, height, in_grey=transcriber is self.reader)
        )

    def _attempts(self, asks: list[Ask], outputs: list[Output]) -> Iterator[Attempt]:
        said, lines = collapse(outputs), [self.lines[ask.way] for ask in asks]
        glyphs = in_syllables(without_leaders(said.without_spaces()), len(asks))
        if earlier := {at: ask.earlier for at, ask in enumerate(asks) if ask.earlier and ask.earlier.words}:
            first = joined([it.glyphs for it in earlier.values()])
            first.lines = np.repeat(list(earlier), [len(it.glyphs.characters) for it in earlier.values()])
            glyphs = judged(first, glyphs, [is_open for at in earlier for is_open in asks[at].open_words])
        counts, places = np.bincount(said.lines, minlength=len(asks)), shares(glyphs.lines, len(asks))
        pitches = {output.line: output.pitch for output in outputs}
        for at, (ask, read) in enumerate(zip(asks, readings_of(lines, glyphs), strict=True)):
            needed = _CROWDED * ask.pace.steps_a_character * counts.item(at)
            is_crowded = needed * pitches[at] > 1 and all(ask.open_words)
            yield Attempt(lines[at], glyphs[places[at]], *read, ask.pace, is_crowded)


def _groups(lines: Sequence[Candidate], length: float) -> list[slice]:
    """Neighbours that together are about so long, with a height's room at each end."""
    groups = [it // length for it in accumulate(line.length / line.thickness + 2 for line in lines)]
    starts = [at for at, group in enumerate(groups) if not at or group != groups[at - 1]]
    return [slice(*ends) for ends in pairwise([*starts, len(lines)])]
