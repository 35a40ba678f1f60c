"""Chains the lines of running text into passages, which nothing else may come between."""

from dataclasses import dataclass
from math import inf
from operator import attrgetter

from pipeocr.values.script import breadth
from pipeocr.values.text import INDENT, LARGER, MOST, WIDEST_PITCH, Direction, Run, TextBox, extent
from pipeocr.values.wording import FIELD, ITEM, is_wordy

from .boxes import above, before, chains, level, misalignment

# A capital after this little extra space is the next cell of a closely set table.
EVEN_BEFORE_CAPITAL = 1.08
# The longest line of a ragged paragraph is at most this many times as long as the shortest.
RAGGED = 1.5
# Comments in line beside a program are read across, and are no column of prose.
COMMENTS = "//", "/*", "# ", "-- "
# In letters. Labels and the cells of tables are seldom so long.
LONG_LINE = 32


@dataclass(slots=True, eq=False)
class Passage(TextBox):
    """A paragraph or part of one, or else a single run."""

    runs: list[Run]
    # How many lines of running text it holds: none in a label, a figure or a cell.
    prose: int


def passages_of(runs: list[Run]) -> list[Passage]:
    along = [run for run in runs if run.direction is Direction.ALONG]
    wordy = {run for run in along if is_wordy(run.text) and not run.text.startswith(COMMENTS)}
    found = _without_lists(list(filter(_reads_on, _paragraphs(along, wordy))), along) if wordy else []
    found += _sideways([run for run in runs if run.direction in (Direction.DOWN, Direction.UP)])
    chained = {run for chain in found for run in chain}
    passages = [Passage(*extent(chain), chain[len(chain) // 2].size, chain, len(chain)) for chain in found]
    for run in runs:
        if run not in chained:
            full = run in wordy and (breadth(run.text) >= LONG_LINE or bool(ITEM.match(run.text)))
            prose = int(full and not FIELD.match(run.text))
            passages.append(Passage(run.left, run.top, run.right, run.bottom, run.size, [run], prose))
    return passages


def _paragraphs(runs: list[Run], wordy: set[Run]) -> list[list[Run]]:
    """Wordy lines of about one length at an even pitch, each chain with its short last line."""
    below = _successors(runs)
    pitch = {a: b.middle - a.middle for a, b in below.items()}
    pitch_before = {below[a]: step for a, step in pitch.items()}
    full: dict[Run, Run] = {}
    tails: dict[Run, Run] = {}
    for a, b in below.items():
        leeway = EVEN_BEFORE_CAPITAL if b.text[0].isupper() else LARGER
        if a in wordy and pitch[a] < leeway * min(pitch_before.get(a, inf), pitch.get(b, inf)):
            alike = b in wordy and max(a.width, b.width) < RAGGED * min(a.width, b.width)
            if alike and misalignment(a, b) < INDENT * a.em:
                full[a] = b
            elif b.width < a.width and abs(b.left - a.left) < INDENT * a.em:
                tails[a] = b
    last = set(tails.values())
    following = full | {a: b for a, b in tails.items() if b not in full and a not in last}
    return list(chains(following, following))


def _successors(runs: list[Run]) -> dict[Run, Run]:
    """For each line, the next one down."""
    below: dict[Run, Run] = {}
    for run, seen in above(runs).items():
        nearest = max(seen, key=attrgetter("bottom"), default=None)
        if nearest and run.size / 2 < run.bottom - nearest.bottom < WIDEST_PITCH * run.size:
            below.setdefault(nearest, run)
    return below


def _reads_on(chain: list[Run]) -> bool:
    """Whether the lines continue one another, unlike a form's fields or a column of names."""
    return sum(run.text[0].isupper() or run.text[0].isdigit() for run in chain[1:]) <= MOST * (len(chain) - 1)


def _without_lists(found: list[list[Run]], runs: list[Run]) -> list[list[Run]]:
    """Drop a chain if most of its lines have a cell level with them, as the goods on a bill have prices."""
    chained = {run for chain in found for run in chain}
    cells = {run for run in runs if run not in chained and breadth(run.text) < LONG_LINE}
    pairs = before(runs).items() if found and cells else ()
    paired = {run for pair in pairs if not cells.isdisjoint(pair) and level(*pair) for run in pair}
    return [chain for chain in found if sum(run in paired for run in chain) < MOST * len(chain)]


def _sideways(runs: list[Run]) -> list[list[Run]]:
    """Neighbouring lines that run across the others. Those that run down are read from the right."""
    following: dict[Run, Run] = {}
    for b, a in before(run for run in runs if run.bottom - run.top > WIDEST_PITCH * run.size).items():
        if b.left - a.left < WIDEST_PITCH * a.size and max(a.size, b.size) < LARGER * min(a.size, b.size):
            following.setdefault(a, b)
    found = chains(following, following)
    return [chain[::-1] if chain[0].direction is Direction.DOWN else chain for chain in found]
