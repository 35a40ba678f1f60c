"""What recognition makes of a region."""

from dataclasses import dataclass

import numpy as np

from pipeocr.inference.recognisers import STEP
from pipeocr.values.geometry import Corners, aspect_of
from pipeocr.values.page import Raster
from pipeocr.values.region import Region
from pipeocr.values.script import advance

from .ctc import Floats, Transcript
from .ink import fit, ink_of
from .spacing import word_breaks


@dataclass(frozen=True)
class Reading:
    region: Region
    # The region's corners, or those of the part that was read, from where the text starts.
    corners: Corners
    # Spaces included. For each: its probability, the chance of an error in it or just after it, and its left,
    # top, right and bottom as fractions of the sides of `corners`.
    characters: list[str]
    scores: Floats
    risks: Floats
    bounds: Floats
    # About how many characters' worth of ink was not read, in all and in one place.
    unread: float = 0.0
    longest_unread: float = 0.0
    # How many steps the model had for it, and whether its crop was made with care.
    steps: int = 0
    careful: bool = False
    vertical: bool = False

    @property
    def text(self) -> str:
        return "".join(self.characters)

    @property
    def count(self) -> int:
        return len(self.characters) - self.characters.count(" ")

    @property
    def confidence(self) -> float:
        return float(self.scores.sum()) / max(1, len(self.scores))

    @property
    def expected_errors(self) -> float:
        return float(self.risks.sum())

    @property
    def quality(self) -> float:
        """The share of the print that is likely to have been read right."""
        count = self.count
        unread = self.unread if self.unread >= 1 else 0  # less is the slack in a character's place
        return max(0.0, count - self.expected_errors) / max(1.0, count + unread)


def fitted(
    region: Region, corners: Corners, transcript: Transcript, crop: Raster, *, respace: bool
) -> Reading:
    """Place each character on the crop's ink. With `respace`, the ink has a say in where words end."""
    height, width = crop.shape[:2]
    stretch = width / height / aspect_of(corners)
    printed = np.flatnonzero([not character.isspace() for character in transcript.characters])
    glyphs = [transcript.characters[index] for index in printed.tolist()]
    centres = np.minimum(transcript.centres[printed] * STEP, width - 1)
    placed = fit(ink_of(crop), centres, np.array([advance(glyph) for glyph in glyphs]), stretch)
    unread, longest = (
        columns / (0.2 * height * stretch) for columns in (placed.unread, placed.longest_unread)
    )
    bounds = placed.bounds / (width, height, width, height)
    if not glyphs:
        return Reading(region, corners, [], np.empty(0), np.empty(0), bounds, unread, longest)
    if not respace:
        before = (np.searchsorted(printed, np.arange(len(transcript.characters)), "right") - 1).clip(0)
        return Reading(
            region, corners, transcript.characters, transcript.scores, transcript.risks, bounds[before]
        )
    said = printed[1:] - printed[:-1] > 1
    chances = np.maximum.reduceat(transcript.space_after, printed)[:-1]
    breaks = word_breaks(glyphs, said, chances, placed.gaps / (height * stretch))
    characters, source = [glyphs[0]], [0]
    for index, parted in enumerate(breaks.tolist(), 1):
        characters += (" ", glyphs[index]) if parted else (glyphs[index],)
        source += (index - 1, index) if parted else (index,)
    # A space has the bounds of the character before it, and its score too unless the model emitted it.
    is_space = np.array([character == " " for character in characters])
    emitted = printed[source] + (is_space & np.append(said, False)[source])
    risks = np.add.reduceat(transcript.risks, printed)[source] * ~is_space
    return Reading(
        region,
        corners,
        characters,
        transcript.scores[emitted],
        risks,
        bounds[source],
        unread,
        longest,
        width // STEP,
    )
