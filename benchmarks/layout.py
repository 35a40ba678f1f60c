"""The processor time that ordering takes, apart from OCR, as pages grow from 100 lines to 20,000.

uv run benchmarks/layout.py
"""

import sys
import time
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from pipeocr.layout import arrange
from pipeocr_protocol import Line, Word
from support.typesetting import box, phrase

COUNTS = (100, 200, 2_000, 20_000)


def line(x: int, y: int, text: str) -> Line:
    words, at = [], x
    for word in text.split():
        words.append(Word(word, 1, box(at, y + 1, at + 6 * len(word), y + 14)))
        at += 6 * len(word) + 3
    return Line(text, 1, box(x - 2, y, at - 2, y + 15), tuple(words))


def prose(count: int, random: Random) -> Iterator[Line]:
    depth = round(5 * count**0.5)
    for index in range(count):
        column, row = divmod(index, depth)
        yield line(10 + 420 * column, 16 * row, phrase(random, 20)[: 25 if row % 7 == 6 else 66].strip())


def figures(count: int, random: Random) -> Iterator[Line]:
    for index in range(count):
        yield line(10 + 70 * (index % 10), 20 * (index // 10), f"{random.uniform(0, 999):.2f}")


def main() -> None:
    print("| Page | " + " | ".join(f"{count:,} lines" for count in COUNTS) + " |")
    print("| --- |" + " ---: |" * len(COUNTS))
    for page, tables in ((prose, False), (figures, False), (figures, True)):
        times = []
        for count in COUNTS:
            lines = list(page(count, Random(0)))
            width, height = np.max([line.quad[2] for line in lines], axis=0) + 10
            pixels = np.full((height, width), 255, np.uint8)
            job = partial(
                arrange, lines, pixels, order="reading", rotation=0, tables=tables, right_to_left=False
            )
            timer = timeit.Timer(job, "import gc; gc.enable()", time.process_time)
            times.append(min(timer.repeat(max(2, 5_000 // count), 1)))
        name = page.__name__ + ", with tables" * tables
        print(f"| {name} | " + " | ".join(f"{1000 * taken:,.1f} ms" for taken in times) + " |")


if __name__ == "__main__":
    main()
