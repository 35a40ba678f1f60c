"""What recognition makes of a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .candidate import Candidate
from .geometry import Floats
from .outline import Outline

# A `quality` from which a reading can be relied on. Text the wrong way up reads at 0.4 to 0.75.
GOOD = 0.85
# So many characters are not made out by chance, in a texture or the wrong way up.
A_WORD = 4


@dataclass(slots=True, eq=False)
class Reading:
    candidate: Candidate
    # What was read: the candidate, turned as its text is and fitted to its ink.
    outline: Outline
    # Spaces included. For each: its probability, the chance of an error in it or just after it, and its left,
    # top, right and bottom as fractions of the outline's sides.
    characters: list[str]
    scores: Floats
    risks: Floats
    bounds: Floats
    # For each, the chances that it is bold, italic and monospaced.
    styles: Floats
    # For each place with ink that was not read: how far along it is, and about how many characters' worth.
    left_out: Floats = field(default_factory=lambda: np.empty((0, 2)))
    # Upright characters, one under another.
    vertical: bool = False
    # The script of the ink that was not read, where that is known and no model of the bundle has it.
    script: str | None = None
    text: str = field(init=False)
    # Its characters that are not spaces, and about how many more it has left out or got wrong.
    count: int = field(init=False)
    unread: float = field(init=False)
    expected_errors: float = field(init=False)
    # The share of the print that is likely to have been read right.
    quality: float = field(init=False)

    def __post_init__(self) -> None:
        self.text, self.count = "".join(self.characters), len(self.characters) - self.characters.count(" ")
        self.unread, self.expected_errors = sum(self.left_out[:, 1].tolist()), sum(self.risks.tolist())
        unread = self.unread if self.unread >= 1 else 0  # less is the slack in a character's place
        self.quality = max(0.0, self.count - self.expected_errors) / max(1.0, self.count + unread)

    @classmethod
    def empty(cls, candidate: Candidate) -> "Reading":
        return cls(
            candidate, candidate.outline(), [], np.empty(0), np.empty(0), np.empty((0, 4)), np.empty((0, 3))
        )

    def at(self, indexes: list[int]) -> "Reading":
        """With only these of its characters, in this order."""
        arrays = {name: getattr(self, name)[indexes] for name in ("scores", "risks", "bounds", "styles")}
        return replace(self, characters=[self.characters[index] for index in indexes], **arrays)

    @property
    def confidence(self) -> float:
        return float(sum(self.scores.tolist())) / max(1, len(self.scores))

    @property
    def worth(self) -> float:
        """What it says, to weigh against another reading of the same ink. A poor one has many chance characters."""
        return self.count * self.quality**3


def joined_in(outline: Outline, parts: Sequence[Reading], characters: list[str]) -> Reading:
    """One reading of several, whose `characters` are theirs in turn."""
    bounds = outline.fractions_of(np.concatenate([it.outline.around(it.bounds) for it in parts]))
    arrays = zip(*((it.scores, it.risks, it.styles) for it in parts), strict=True)
    scores, risks, styles = map(np.concatenate, arrays)
    return Reading(parts[0].candidate, outline, characters, scores, risks, bounds, styles, parts[0].left_out)
