"""Token F1 on a corpus's documents when they are turned: `turned.py CORPUS SET...`."""

import argparse
from statistics import mean

import msgspec
import numpy as np
from PIL import Image

from engines import print_table
from pipeocr import Engine
from scoring import Score, images_in, labels_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("sets", nargs="+")
    arguments = parser.parse_args()
    sets = {name: images_in(arguments.corpus)[name] for name in arguments.sets}
    rows = []
    with Engine() as engine:
        for turns in range(4):
            scores = {name: Score() for name in sets}
            found = sum(
                read(engine, path, turns, scores[name]) for name, paths in sets.items() for path in paths
            )
            f1 = [score.token_f1 for score in scores.values()]
            rows.append((90 * turns, *(f"{it:.1f}" for it in f1), f"{mean(f1):.2f}", found))
    print_table(["Turned by", *sets, "Mean", "`rotation` right"], rows)


def read(engine, path, turns, score):
    """Score the page turned anticlockwise, and say whether the turn was found."""
    pixels = np.rot90(np.asarray(Image.open(path).convert("RGB")), turns)
    result = engine.read(pixels)
    lines = msgspec.to_builtins(result.lines)
    for item in (*lines, *(word for line in lines for word in line["words"])):
        height, width = pixels.shape[:2]
        for _ in range(turns):
            item["quad"], height, width = [(height - y, x) for x, y in item["quad"]], width, height
    score.add_page(lines, labels_of(path))
    return result.rotation == 90 * turns


if __name__ == "__main__":
    main()
