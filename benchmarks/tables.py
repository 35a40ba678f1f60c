"""How many cells of drawn tables come out right, through the real engine.

uv run benchmarks/tables.py SEED
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from pipeocr import Engine
from pipeocr_protocol import Options
from support.tables import STYLES, cells_right, table_pages
from support.typesetting import cells_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--tables", type=int, default=30)
    arguments = parser.parse_args()

    tallies = {style: Counter[str]() for style in (*STYLES, "all")}
    with Engine() as engine:
        for proof, designs in table_pages(arguments.seed, arguments.tables):
            result = engine.read(proof.image, Options(tables=True))
            found = [cells_of(table) for table in result.tables or ()]
            shapes = [(len(table), len(table[0])) for table in found]
            for design in designs:
                height, width = shape = len(design.rows), len(design.rows[0])
                right = cells_right(design.rows, found)
                for name in (design.style, "all"):
                    tallies[name].update(tables=1, shaped=shape in shapes, cells=height * width, right=right)

    print("| Style | Tables | With the right shape | Cells | Cells right |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, tally in tallies.items():
        if tally:
            share = tally["right"] / tally["cells"]
            print(f"| {name} | {tally['tables']} | {tally['shaped']} | {tally['cells']:,} | {share:.1%} |")


if __name__ == "__main__":
    main()
