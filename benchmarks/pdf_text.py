"""A PDF's own text beside the same pages read as scans: `pdf_text.py MANUALS`.

Each NAME.pdf has its right text in NAME.json, under "text". A word that the page breaks across two lines
counts if its halves are exact.
"""

import argparse
import json
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import cv2

from pipeocr import Engine, Result, imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image


def words_of(results: list[Result]) -> Counter[str]:
    rows = [row.split() for result in results for row in result.text.splitlines() if row.strip()]
    return Counter(word for row in rows for word in row) + Counter(a[-1] + b[0] for a, b in pairwise(rows))


def measure(manuals: Path) -> None:
    seconds, missed = Counter[str](), Counter[str]()
    pages = words = 0
    with Engine(threads=1) as engine:
        for path in sorted(manuals.glob("*.pdf")):
            results: dict[str, list[Result]] = {"PDF": [], "Scans": []}
            for page in range(engine.inspect(path).page_count):
                scan = cv2.imencode(".png", imaging.decode(path, Image(page=page), Guard()).pixels)[1]
                for form, source, index in ("PDF", path, page), ("Scans", scan.tobytes(), 0):
                    started = time.process_time()
                    results[form].append(engine.read(source, page=index))
                    seconds[form] += time.process_time() - started
                pages += 1
            right = Counter(json.loads(path.with_suffix(".json").read_bytes())["text"].split())
            words += right.total()
            missed.update({form: (right - words_of(read)).total() for form, read in results.items()})
    print(f"| {pages} pages, as | Words exact, of {words:,} | CPU time a page |\n| --- | --- | --- |")
    for form, total in seconds.items():
        print(f"| {form} | {100 - 100 * missed[form] / words:.2f}% | {1000 * total / pages:.0f} ms |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path)
    measure(parser.parse_args().manuals)
