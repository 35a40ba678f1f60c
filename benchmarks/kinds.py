"""Draws new pages of each kind that has been misread, and counts those that come out exactly: `kinds.py FONTS`.

One page of a kind can be right by luck. FONTS is the folder that training/fetch_fonts.sh fills.
"""

import argparse
import io
from pathlib import Path
from random import Random

from engines import print_table
from kinds_drawing import KINDS, Sheet
from pipeocr_host import Worker
from scoring import is_report_right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="choose a new one for pages that nobody has seen")
    parser.add_argument("--pages", type=int, default=30, help="of each kind")
    parser.add_argument("--wrong", type=Path, help="keep the misread pages in this folder")
    given, rows = parser.parse_args(), []
    with Worker() as worker:
        for kind in KINDS:
            right = 0
            for name, image, wanted in pages_of(kind, given.fonts, given.seed, given.pages):
                found = worker.read(image).text
                right += (is_right := is_report_right(kind, found, wanted))
                if given.wrong and not is_right:
                    given.wrong.mkdir(parents=True, exist_ok=True)
                    (given.wrong / f"{name}.png").write_bytes(image)
                    (given.wrong / f"{name}.txt").write_text(f"{wanted}\n----\n{found}\n", "utf-8")
            rows.append((kind, right))
    print_table(["Kind", f"Exact, of {given.pages}"], rows)


def pages_of(kind, fonts, seed, count):
    for number in range(count):
        sheet = Sheet(Random(f"{seed} {kind} {number}"), fonts)
        wanted = KINDS[kind](sheet)
        sheet.image.save(file := io.BytesIO(), "png", compress_level=1)
        yield f"{kind}-{number}", file.getvalue(), wanted


if __name__ == "__main__":
    main()
