"""Draw lines, train on them, write the reader and score it. Run it again to carry on after a stop."""

import argparse
import json
import logging
from pathlib import Path

import cv2

from pipeocr import bundles
from pipeocr.inference.loading import open_reader
from pipeocr.inference.reader import Reader
from pipeocr.inference.session import Session

from . import shards, trunk
from .export import export
from .fonts import Fonts
from .score import score
from .train import Trainer


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("fonts", type=Path, help="the folder that fetch_fonts.sh filled")
    parser.add_argument("work", type=Path, help="a folder for the lines, the checkpoint and the reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shards", type=int, default=63, help="how many shards of lines to draw")
    parser.add_argument("--batches", type=int, default=200, help="batches in a shard; each takes 0.6 MB")
    parser.add_argument("--updates", type=int, default=7920, help="how long to train")
    parser.add_argument("--scored", type=int, default=3000, help="how many lines to score on")
    args = parser.parse_args()
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on the dates in fonts
    cv2.setNumThreads(1)

    lines, checkpoint = args.work / "lines", args.work / "checkpoint.pt"
    _draw(args.fonts, lines, args.seed, args.shards, args.batches)
    trainer = Trainer(lines, checkpoint, args.seed)
    for loss in trainer.run(args.updates):
        print(f"update {trainer.updates} of {args.updates}: loss {loss:.4f}", flush=True)
    export(checkpoint, args.work)
    for name, share in score(_exported(args.work), Fonts(args.fonts, held_out=True), args.scored).items():
        print(f"{name}: {share:.2f}% wrong")


def _draw(folder: Path, lines: Path, seed: int, count: int, batches: int) -> None:
    lines.mkdir(parents=True, exist_ok=True)
    paths = {number: lines / f"{number:04}.npz" for number in range(1, count + 1)}
    if missing := {number: path for number, path in paths.items() if not path.exists()}:
        fonts = Fonts(folder)
        session = Session(trunk.cut(bundles.load().recogniser.data).SerializeToString(), "recognise")
        for number, path in missing.items():
            shards.write(path, seed << 32 | number, batches, fonts, session)
            print(f"shard {number} of {count}", flush=True)


def _exported(work: Path) -> Reader:
    """Through a manifest that `pipeocr read --bundle` takes too."""
    manifest = work / "bundle.json"
    manifest.write_text(json.dumps({"extends": [f"{bundles.DEFAULT_BUNDLE}.json"], "name": "trained"}))
    session = open_reader(bundles.load(manifest))
    assert session
    return Reader.of(session)


if __name__ == "__main__":
    main()
