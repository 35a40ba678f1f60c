"""Draw lines, train on them, write the reader and score it. Run it again to carry on after a stop."""

import argparse
import json
import logging
import math
import multiprocessing
import random
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import cv2

from pipeocr import bundles
from pipeocr.inference.loading import open_reader
from pipeocr.inference.reader import Reader

from . import lines, shards
from .export import export
from .fonts import Fonts
from .score import score
from .train import Trainer

# Training starts with the first shard, and has them all after this share of its updates.
_DRAWING = 0.9
_SAVED_EVERY = 500
# The lines, and their steps, on which the int8 ranges are measured.
_MEASURED, _MEASURED_STEPS = 600, 60


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("fonts", type=Path, help="the folder that fetch_fonts.sh filled")
    parser.add_argument("work", type=Path, help="a folder for the lines, the checkpoint and the reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shards", type=int, default=2600, help="how many shards of lines to draw")
    parser.add_argument(
        "--strips", type=int, default=400, help="strips in a shard; each has about 6 lines in 27 kB"
    )
    parser.add_argument("--updates", type=int, default=15_000, help="how long to train")
    parser.add_argument("--batch", type=int, default=256, help="strips in an update")
    parser.add_argument("--scored", type=int, default=3000, help="how many lines to score on")
    args = parser.parse_args()
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on the dates in fonts
    cv2.setNumThreads(1)

    (args.work / "lines").mkdir(parents=True, exist_ok=True)
    fonts = _fonts(args.fonts)
    # The drawing processes are forked with the fonts known, and before a GPU is in use.
    with multiprocessing.get_context("fork").Pool() as pool:
        trainer = _trained(pool.imap(partial(_shard, args), range(args.shards)), args)
    random.seed(args.seed)
    export(trainer.network, [lines.draw(fonts, _MEASURED_STEPS).crop for _ in range(_MEASURED)], args.work)
    for name, share in score(_exported(args.work), Fonts(args.fonts, held_out=True), args.scored).items():
        print(f"{name}: {share:.2f}% wrong")


_fonts = cache(Fonts)


def _shard(args: argparse.Namespace, number: int) -> Path:
    path: Path = args.work / f"lines/{number:04}.npz"
    if not path.exists():
        shards.write(path, args.seed << 32 | number, args.strips, _fonts(args.fonts))
    return path


def _trained(drawn: Iterator[Path], args: argparse.Namespace) -> Trainer:
    trainer, added = Trainer(args.seed, args.batch, room=args.shards * args.strips), 0
    if (checkpoint := args.work / "checkpoint.pt").exists():
        trainer.restore(checkpoint)
    while (progress := trainer.updates / args.updates) < 1:
        while added < min(args.shards, math.floor(args.shards * progress / _DRAWING) + 1):
            trainer.add(shards.read(next(drawn)))
            added += 1
        loss = trainer.update(progress)
        if trainer.updates % _SAVED_EVERY == 0 or trainer.updates == args.updates:
            trainer.save(checkpoint)
            print(f"update {trainer.updates} of {args.updates}: loss {float(loss):.4f}", flush=True)
    return trainer


def _exported(work: Path) -> Reader:
    """Through a manifest that `pipeocr read --bundle` takes too."""
    manifest = work / "bundle.json"
    manifest.write_text(json.dumps({"extends": [f"{bundles.DEFAULT_BUNDLE}.json"], "name": "trained"}))
    session = open_reader(bundles.load(manifest))
    assert session
    return Reader.of(session)


if __name__ == "__main__":
    main()
