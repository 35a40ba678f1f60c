"""From process start to exit for one image, beside faster-paddle: `cold.py FORM_IMAGE`."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import engines
from engines import print_table, timed
from support.drawing import page_of

ROUNDS = 11
PEER = "faster-paddle small"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", type=Path)
    form = parser.parse_args().form
    worker = [sys.executable, "-B", engines.PIPEOCR.with_name("ocr_worker.py")]
    peer = engines.peer_command(PEER)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder, "Two lines.png")
        page_of("Invoice 2027-0142, due on 3 March", "Total 1,284.50 including tax").save(lines)
        for image in (lines, form):
            runs = [
                (peer, f"{image}\n"),
                (worker, json.dumps({"image": {"path": str(image)}})),
                ([engines.PIPEOCR, "read", image], ""),
            ]
            rounds = [[seconds_of(*run) for run in runs] for _ in range(ROUNDS)]
            theirs, *ours = map(median, zip(*rounds, strict=True))
            rows.append((image.stem, f"{theirs:.3f} s", *(f"{it:.3f} s, {theirs / it:.2f}x" for it in ours)))
    print_table(["Image", PEER, "`ocr_worker.py`", "`pipeocr read`"], rows)


def seconds_of(command, stdin):
    return timed(lambda: subprocess.run(command, input=stdin.encode(), capture_output=True, check=True))[0]


if __name__ == "__main__":
    main()
