"""What recognition makes of a region."""

from dataclasses import dataclass

import numpy as np

from pipeocr.geometry import Corners, aspect_of
from pipeocr.inference.recognisers import STEP
from pipeocr.page import Raster
from pipeocr.region import Region

from .ctc import Floats, Transcript
from .ink import fit, ink_of
from .script import advance
from .spacing import word_breaks


@dataclass(frozen=True)
class Reading:
    region: Region
    # The region's corners, or those of the part that was read, from where the text starts.
    corners: Corners
    # Spaces included, with a score and a row of `bounds` for each.
    characters: list[str]
    scores: Floats
    confidence: float
    # Left, top, right and bottom, as fractions of the sides of `corners`.
    bounds: Floats
    # The highest chance that any one character is wrong, and how many can be expected to be.
    worst_risk: float = 0.0
    total_risk: float = 0.0
    # About how many characters' worth of ink was not read.
    unread: float = 0.0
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
    def quality(self) -> float:
        """The share of the print that is likely to have been read right."""
        return max(0.0, self.count - self.total_risk) / max(1.0, self.count + self.unread)


def fitted(
    region: Region, corners: Corners, transcript: Transcript, crop: Raster, *, respace: bool
) -> Reading:
    """Place each character on the crop's ink. With `respace`, the ink has a say in where words end."""
    height, width = crop.shape[:2]
    aspect = width / height / aspect_of(corners)
    printed = np.flatnonzero([not character.isspace() for character in transcript.characters])
    glyphs = [transcript.characters[index] for index in printed.tolist()]
    centres = np.minimum(transcript.centres[printed] * STEP, width - 1)
    placed = fit(ink_of(crop), centres, np.array([advance(glyph) for glyph in glyphs]), aspect)
    unread = placed.unread / (0.2 * height * aspect)
    if not glyphs:
        return Reading(region, corners, [], np.empty(0), 0.0, placed.bounds, unread=unread)
    bounds = placed.bounds / (width, height, width, height)
    risks = float(transcript.risks.max()), float(transcript.risks.sum())
    if not respace:
        nearest = np.searchsorted(printed, np.arange(len(transcript.characters))).clip(max=len(glyphs) - 1)
        scores = transcript.scores
        return Reading(
            region, corners, transcript.characters, scores, float(scores.mean()), bounds[nearest], *risks
        )
    chances = transcript.space_after[printed[:-1]]
    breaks = word_breaks(glyphs, printed[1:] - printed[:-1] > 1, chances, placed.gaps / (height * aspect))
    source = np.repeat(np.arange(len(glyphs)), np.append(breaks, False) + 1)
    characters = [glyphs[0]]
    for glyph, parted in zip(glyphs[1:], breaks.tolist(), strict=True):
        characters += (" ", glyph) if parted else (glyph,)
    confidence = float(transcript.scores[printed[0] : printed[-1] + 1].mean())
    return Reading(
        region,
        corners,
        characters,
        transcript.scores[printed][source],
        confidence,
        bounds[source],
        *risks,
        unread,
        width // STEP,
    )
