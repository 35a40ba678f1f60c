"""The policy: which pass reads what. From the cheapest up: our reader, the full model in haste, and with care."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from pipeocr.inference.reader_letters import has_own_letters, is_cjk, is_read
from pipeocr.inference.recognisers import STEP
from pipeocr.values.reading import GOOD, Reading
from pipeocr.values.script import breadth, is_hangul

from .ink import Way
from .rounds import Ask, Attempt, Pace, Plan, Rounds
from .words import Word

OWN = Pace(True, 1, 2.6, (0.7, 1.6))
# The reader again, for a doubtful word that no other model has the letters for.
ROOMY = Pace(True, 1, 3.3, (0.9, 2.0))
QUICK = Pace(False, 2 / 3, 1.9, (0.46, 0.8))
CAREFUL = Pace(False, 1, 2.3, (0.54, 2.0))
# The characters in a step of a Latin line at its natural width. Chinese has about half as many.
LATIN = 0.37
# The lines that stand for a page.
SAMPLE = 8
# The errors to expect in a word that is as good as certain; and in one that the reader passes to the full model.
_SURE, _READERS_DOUBT = 0.04, 1 - GOOD
# A page is in one of the reader's own scripts if this share of its letters are.
_OWN_SCRIPT = 0.05
# So few characters say nothing about the pitch. A word is shown with its neighbours until there are more.
_FEW = 3
# If two models together stay under this quality, as on handwriting, a third reading does not help.
_HOPELESS = 0.6


class Passes(Struct, frozen=True):
    rounds: Rounds
    # What a sample of the page has shown: its lines' `Ask.density`, and whether only the reader has its letters.
    density: float = LATIN
    has_own_script: bool = False
    # Finding which way is up makes first readings that recognition needs too.
    _made: dict[Way, Attempt] = field(default_factory=dict)

    def suited_to(self, sample: Sequence[Attempt]) -> Self:
        """For the rest of a page, from the first readings of some of its lines."""
        densities = sorted(self._density_of(it) for it in sample if it.reading.count > _FEW)
        own = [it.glyphs for it in sample if it.pace is OWN]
        sure = [it.characters[at] for it in own for at in (it.risks < _SURE).nonzero()[0].tolist()]
        return replace(
            self,
            density=densities[-2] if len(densities) > 2 else self.density,
            has_own_script=sum(map(has_own_letters, sure)) > _OWN_SCRIPT * len(sure),
        )

    def first(self, way: Way) -> Plan[Attempt]:
        """The cheapest reading that makes the line out."""
        if way not in self._made:
            self._made[way] = yield from self._first(way)
        return self._made[way]

    def _first(self, way: Way) -> Plan[Attempt]:
        if self.rounds.reader:
            own = yield Ask(way, OWN, max(self.density, LATIN))
            if own.is_crowded:
                own = (yield Ask(way, OWN, self._density_of(own)))._replace(is_crowded=False)
            if _stands(own):
                return own
        return (yield Ask(way, QUICK, self.density) if way[0].is_on_paper else Ask(way, CAREFUL, LATIN))

    def improved(self, attempt: Attempt) -> Plan[Reading]:
        """Reads again only the words that are in doubt, each time with more care."""
        if attempt.pace is OWN and self.has_own_script:
            attempt = yield from self._again(attempt, ROOMY, _SURE)
        if attempt.pace.by_reader:
            # It is not to be trusted with the words beside a script that it lacks.
            doubt = 0 if attempt.reading.script else _READERS_DOUBT
            attempt = yield from self._again(attempt, _second_pace(attempt), doubt)
        is_hopeless = self.rounds.reader and attempt.reading.quality < _HOPELESS
        if attempt.is_crowded or (attempt.pace is QUICK and not is_hopeless):
            attempt = yield from self._again(attempt, CAREFUL, self.rounds.full.profile.doubt)
        return attempt.reading

    def _again(self, attempt: Attempt, pace: Pace, doubt: float) -> Plan[Attempt]:
        """Of the words that expect so many errors."""
        reading, words = attempt.reading, attempt.words
        # Each model gets only the words that it has the letters for. The full one makes scraps of the others.
        is_mixed = self.has_own_script or reading.script

        def is_doubtful(word: Word) -> bool:
            if is_mixed and (word.text.isascii() or is_cjk(word.text[0])) == pace.by_reader:
                return False
            return word.risk >= doubt or attempt.is_crowded or not is_read(word.text)

        doubtful = list(map(is_doubtful, words))
        if words and not any(doubtful):
            return attempt
        is_vague = reading.count <= _FEW or reading.unread > 1 or attempt.is_crowded
        way, density = attempt.line.way, max(self._density_of(attempt), self.density * is_vague)
        if not words:
            return (yield Ask(way, pace, density))
        return (yield Ask(way, pace, density, attempt, doubtful, _spans(words, doubtful)))

    def _density_of(self, attempt: Attempt) -> float:
        text, steps = attempt.reading.text, self.rounds.full.full_width(attempt.line.outline.aspect) / STEP
        syllables = 0 if text.isascii() else sum(map(is_hangul, text))
        return (max(len(text), len(attempt.glyphs.characters)) + syllables) / steps


def _stands(attempt: Attempt) -> bool:
    """The full model is the better one in a photograph, and on a column of Chinese, which is read on its side.

    There our reader must be certain, or have letters that only it can write.
    """
    own = attempt.reading
    if own.candidate.is_on_paper and not (own.candidate.is_tall and _has_chinese(attempt)):
        return True
    is_own_script = has_own_letters(own.text) and own.quality > GOOD
    return is_own_script or bool(own.script) or (own.count > _FEW and own.expected_errors < _SURE)


def _second_pace(attempt: Attempt) -> Pace:
    """Haste saves next to nothing on a character or two, and is no better than our reader on Chinese."""
    return CAREFUL if attempt.line.outline.aspect < 2 or _has_chinese(attempt) else QUICK


def _has_chinese(attempt: Attempt) -> bool:
    return any(map(is_cjk, attempt.glyphs.characters))


def _spans(words: Sequence[Word], doubtful: Sequence[bool]) -> list[tuple[float, float]]:
    """The parts of a line to read again. They are in order and apart."""
    runs: list[tuple[int, int]] = []
    for start, stop in ((at, at + 1) for at, is_doubtful in enumerate(doubtful) if is_doubtful):
        while sum(breadth(word.text) for word in words[start:stop]) <= _FEW and stop - start < len(words):
            start, stop = max(0, start - 1), min(len(words), stop + 1)
        while runs and start <= runs[-1][1]:
            start, stop = min(start, runs[-1][0]), max(stop, runs.pop()[1])
        runs.append((start, stop))
    return [(words[start].left, words[stop - 1].right) for start, stop in runs]
