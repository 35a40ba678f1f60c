"""Drawn lines on disk, end to end in strips of one size. A shard is made from its seed, and is whole or not there."""

import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import lines
from .fonts import Fonts
from .lines import HEIGHT, OPEN, STEP

STRIP = 256
# No layer of the network sees across this many steps, so a line is read in a strip as it would be alone.
GAP = 6
# The least and the most steps of a line, and that range's share of the lines.
_LENGTHS = {(2, 4): 7, (6, 10): 18, (12, 24): 27, (26, 60): 30, (62, 120): 13, (122, 250): 5}

# Each array has a row for each strip.
Shard = dict[str, NDArray[np.uint8] | NDArray[np.int16]]


def write(path: Path, seed: int, strips: int, fonts: Fonts) -> None:
    random.seed(seed)
    drawn = [_strip(fonts) for _ in range(strips)]
    with (partial := path.with_suffix(".part")).open("wb") as file:
        np.savez(
            file, allow_pickle=False, **{name: np.stack([it[name] for it in drawn]) for name in drawn[0]}
        )
    partial.replace(path)


def read(path: Path) -> Shard:
    with np.load(path) as stored:
        return dict(stored)


def _strip(fonts: Fonts) -> Shard:
    pixels = np.zeros((HEIGHT, STRIP * STEP), np.uint8)
    # By step: the number of its line, or 0 in a gap; and whether that line is taught by a label, not step by step.
    numbers, has_label, styles = np.zeros((3, STRIP), np.uint8)
    classes, rare, labels = np.full((3, STRIP), [[0], [OPEN], [0]], np.int16)
    start, number, label = 0, 0, list[int]()
    while start < STRIP:
        least, most = random.choices(list(_LENGTHS), list(_LENGTHS.values()))[0]
        end = min(STRIP, start + random.randrange(least, most + 1, 2))
        line, own, number = lines.draw(fonts, end - start), slice(start, end), number + 1
        # A crop's edges run on into the gaps, for when it is bent.
        before, after = min(start, GAP // 2) * STEP, min(STRIP - end, GAP) * STEP
        pixels[:, start * STEP - before : end * STEP + after] = np.pad(
            line.crop, ((0, 0), (before, after)), "edge"
        )
        numbers[own], has_label[own], styles[own] = number, line.label is not None, line.styles
        classes[own], rare[own] = line.classes, line.rare
        label += line.label or []
        start = end + GAP
    labels[: len(label)] = label
    return {
        "pixels": pixels, "numbers": numbers, "has_label": has_label, "styles": styles, "classes": classes,
        "rare": rare, "labels": labels,
    }  # fmt: skip
