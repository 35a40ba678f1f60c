"""The numbers that belong to a bundle's models, as its manifest gives them. Stages take these as settings."""

from typing import Annotated, Literal

import msgspec

from pipeocr_protocol import Limits, Options

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Side = Annotated[int, msgspec.Meta(ge=32, le=8192)]
Deviation = Annotated[float, msgspec.Meta(gt=0)]


class _Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class DetectionProfile(_Settings, frozen=True, kw_only=True):
    # `adaptive` follows the size of the text, in tiles where needed. The others are one pass with the
    # long side capped; `paddlex` adds that toolkit's padding of tiny images.
    scaling: Literal["adaptive", "capped", "paddlex"]
    # The cap on the long side or, if `adaptive`, on the side of a square tile.
    max_side: Side
    # If `adaptive`: the pixels for a whole page, at which body text comes out 14 to 25 pixels high.
    page_area: Annotated[int, msgspec.Meta(ge=10_000, le=50_000_000)] = 920_000
    # For each of B, G and R: (value / 255 - mean) / deviation.
    mean: tuple[float, float, float]
    deviation: tuple[Deviation, Deviation, Deviation]
    threshold: Probability
    dilate: bool = False
    min_score: Probability
    unclip: Annotated[float, msgspec.Meta(ge=0, le=10)]
    # Without one, only `max_regions` bounds the work.
    max_contours: Annotated[int, msgspec.Meta(ge=1)] | None = None
    # Clip corners to the last pixel (width - 1) and not to the image's edge.
    clip_to_last_pixel: bool = False


class RecognitionProfile(_Settings, frozen=True, kw_only=True):
    height: Annotated[int, msgspec.Meta(ge=16, le=256)] = 48
    # Blank, the dictionary and a space.
    classes: Annotated[int, msgspec.Meta(ge=3)]
    # Narrower crops are padded on the right with zeros.
    min_width: Side = 48
    # A wider line is read in pieces. Without one, it is read whole, up to `max_line_width`.
    piece_width: Side | None = 3200
    # Crops of similar shape that share one padded tensor.
    batch: Annotated[int, msgspec.Meta(ge=1, le=64)] = 1
    # Fit each crop to its ink and its pitch, and read a doubtful line again in other ways.
    adaptive: bool = False
    # If `adaptive`: the chance that a word is wrong which calls for a careful reading.
    doubt: Probability = 0.2
    # The model emits characters from left to right even in scripts that are written the other way.
    right_to_left: bool = False


class Profile(_Settings, frozen=True, kw_only=True):
    detection: DetectionProfile
    recognition: RecognitionProfile
    options: Options = Options()
    limits: Limits = Limits()
