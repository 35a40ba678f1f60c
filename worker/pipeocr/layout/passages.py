"""Chains the lines of running text into passages, which nothing else may come between."""

from dataclasses import dataclass
from math import inf

from pipeocr.values.script import breadth

from .boxes import Box, above, before, extent, level
from .pieces import Course
from .runs import Run
from .wording import BULLET, FIELD, ITEM, OPTION, is_wordy

# From one line to the next, in sizes: double spacing and no more.
WIDEST_PITCH = 2.9
# In letters. Labels and the cells of tables are seldom so long.
LONG_LINE = 32


@dataclass(slots=True, eq=False)
class Passage(Box):
    """A paragraph or part of one, or else a single run."""

    runs: list[Run]
    # How many lines of running text it holds: none in a label, a figure or a cell.
    prose: int


def passages_of(runs: list[Run]) -> list[Passage]:
    along = [run for run in runs if run.course is Course.ALONG]
    wordy = {run for run in along if is_wordy(run.text)}
    chains = [chain for chain in _chains(along, wordy) if _reads_on(chain)] if len(wordy) > 1 else []
    chains = _without_lists(chains, along)
    chains += _sideways_chains([run for run in runs if run.course in (Course.DOWN, Course.UP)])
    chained = {run for chain in chains for run in chain}
    passages = [Passage(*extent(chain), chain[len(chain) // 2].size, chain, len(chain)) for chain in chains]
    for run in runs:
        if run not in chained:
            prose = int(bool(BULLET.match(run.text)) or (run in wordy and _is_sentence(run.text)))
            passages.append(Passage(run.left, run.top, run.right, run.bottom, run.size, [run], prose))
    return passages


def _is_sentence(text: str) -> bool:
    return not _is_entry(text) and (breadth(text) >= LONG_LINE or bool(ITEM.match(text)))


def _is_entry(text: str) -> bool:
    return bool(FIELD.match(text) or OPTION.match(text))


def same_type(a: Run, b: Run) -> bool:
    """Height and width are each a rough guide to the size of type, so they are weighed together."""
    small, large = (a, b) if a.size < b.size else (b, a)
    return large.size < 1.15 * small.size or large.size * large.em < 1.75 * small.size * small.em


def _chains(runs: list[Run], wordy: set[Run]) -> list[list[Run]]:
    """Wordy lines of about one length at an even pitch, each chain with its short last line."""
    below = _successors(runs)
    pitch = {a: b.top + b.bottom - a.top - a.bottom for a, b in below.items()}
    pitch_before = {below[a]: step for a, step in pitch.items()}
    full: dict[Run, Run] = {}
    tails: dict[Run, Run] = {}
    for a, b in below.items():
        # A capital after only a little more space is the next cell of a closely set table.
        leeway = 1.08 if b.text[0].isupper() else 1.3
        if a in wordy and pitch[a] < leeway * min(pitch_before.get(a, inf), pitch.get(b, inf)):
            ratio = (b.right - b.left) / max(a.right - a.left, 1)
            shift = min(abs(b.left - a.left), abs(b.right - a.right), abs(b.centre - a.centre))
            if b in wordy and 0.65 < ratio < 1.5 and shift < 3 * a.em:
                full[a] = b
            elif ratio < 1 and abs(b.left - a.left) < 3 * a.em:
                tails[a] = b
    chains = []
    continued = set(full.values())
    taken = set()
    for run in (*full, *tails):
        if run not in continued and run not in taken:
            chain = [run]
            while chain[-1] in full:
                chain.append(full[chain[-1]])
            tail = tails.get(chain[-1])
            if tail and tail not in full:
                chain.append(tail)
                taken.add(tail)
            if len(chain) > 1:
                chains.append(chain)
    return chains


def _successors(runs: list[Run]) -> dict[Run, Run]:
    """For each line, the next one down, where neither has another as near."""
    below: dict[Run, Run] = {}
    forks = []
    for run, seen in above(runs).items():
        if not seen:
            continue
        nearest = seen[0] if len(seen) == 1 else max(seen, key=lambda other: other.bottom)
        if not 0.5 * run.size < run.bottom - nearest.bottom < WIDEST_PITCH * max(run.size, nearest.size):
            continue
        if nearest in below:
            if level(run, below[nearest]):
                forks.append(nearest)
        elif same_type(run, nearest) and not any(o is not nearest and level(o, nearest) for o in seen):
            below[nearest] = run
    for fork in forks:
        below.pop(fork, None)
    return below


def _reads_on(chain: list[Run]) -> bool:
    """Whether the lines continue one another, unlike a form's fields or a column of names."""
    if 2 * sum(_is_entry(run.text) for run in chain) > len(chain):
        return False
    fresh = sum(
        run.text[0].isupper() or run.text[0].isdigit() or bool(ITEM.match(run.text)) for run in chain[1:]
    )
    return fresh <= 0.7 * (len(chain) - 1)


def _without_lists(chains: list[list[Run]], runs: list[Run]) -> list[list[Run]]:
    """Drop a chain if nearly every line has a cell level with it, as the goods on a bill have prices."""
    chained = {run for chain in chains for run in chain}
    cells = {run for run in runs if run not in chained and breadth(run.text) < LONG_LINE}
    if not chains or len(cells) < 2:
        return chains
    paired: set[Run] = set()
    for b, a in before(runs).items():
        if (a in cells or b in cells) and abs(a.middle - b.middle) < 0.4 * max(a.size, b.size):
            paired.update((a, b))
    return [chain for chain in chains if sum(run in paired for run in chain) < 0.75 * len(chain)]


def _sideways_chains(runs: list[Run]) -> list[list[Run]]:
    """Neighbouring lines that run across the others. Those that run down are read from the right."""
    following: dict[Run, Run] = {}
    for b, a in before(run for run in runs if breadth(run.text) >= 8).items():
        if (
            a.course is b.course
            and b.left - a.right < 1.5 * a.size
            and max(a.size, b.size) < 1.4 * min(a.size, b.size)
        ):
            following.setdefault(a, b)
    chains = []
    continued = set(following.values())
    for run in following:
        if run not in continued:
            chain = [run]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            chains.append(chain[::-1] if run.course is Course.DOWN else chain)
    return chains
