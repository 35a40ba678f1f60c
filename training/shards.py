"""Drawn lines on disk, as the int8 trunk sees them. A shard is made from its seed, and is there whole or not at all."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.session import Session
from pipeocr.inference.tensors import four_bytes

from . import lines
from .fonts import Fonts
from .trunk import FEATURES

# A batch holds lines of one length, and about this many steps. More would not fit the processor's cache.
_BATCH_STEPS = 1100
# The least and the most steps of a line, and that range's share of the batches.
_LENGTHS = {(2, 5): 0.5, (6, 11): 4, (12, 24): 12, (25, 60): 40, (61, 120): 35, (121, 270): 10}


class Batch(NamedTuple):
    # Lines x steps x features.
    features: NDArray[np.uint8]
    classes: NDArray[np.int16]
    styles: NDArray[np.uint8]
    # Padded with zeros. A length of -1 means that `classes` is the label.
    labels: NDArray[np.int16]
    lengths: NDArray[np.int16]
    kinds: NDArray[np.str_]


def write(path: Path, seed: int, batches: int, fonts: Fonts, trunk: Session) -> None:
    random.seed(seed)
    shapes, drawn, features = [], [], []
    for _ in range(batches):
        steps = random.randint(*random.choices(list(_LENGTHS), list(_LENGTHS.values()))[0])
        batch = [lines.draw(fonts, steps) for _ in range(min(_BATCH_STEPS // steps, 150))]
        shapes.append((len(batch), steps))
        drawn += batch
        features += [
            trunk.run(four_bytes(line.crop))[0][0].transpose(1, 0, 2).reshape(steps, FEATURES)
            for line in batch
        ]
    np.save(path.with_suffix(".npy"), np.concatenate(features))
    with (partial := path.with_suffix(".part")).open("wb") as file:
        np.savez(
            file,
            shapes=shapes,
            classes=np.concatenate([line.classes for line in drawn]),
            styles=np.concatenate([line.styles for line in drawn]),
            labels=np.concatenate([_padded(line.label or [], len(line.classes)) for line in drawn]),
            lengths=np.array([-1 if line.label is None else len(line.label) for line in drawn], np.int16),
            kinds=[line.kind for line in drawn],
        )
    partial.replace(path)


def read(path: Path) -> list[Batch]:
    with np.load(path) as stored:
        shapes, *by_step = (stored[name] for name in ("shapes", "classes", "styles", "labels"))
        lengths, kinds = stored["lengths"], stored["kinds"]
    features = np.load(path.with_suffix(".npy"), mmap_mode="r")
    batches, step, line = [], 0, 0
    for count, steps in shapes.tolist():
        own, rows = slice(step, step + count * steps), slice(line, line + count)
        classes, styles, labels = (values[own].reshape(count, steps) for values in by_step)
        batches.append(
            Batch(
                features[own].reshape(count, steps, -1), classes, styles, labels, lengths[rows], kinds[rows]
            )
        )
        step, line = own.stop, rows.stop
    return batches


def _padded(label: list[int], steps: int) -> NDArray[np.int16]:
    return np.array(label + [0] * (steps - len(label)), np.int16)
