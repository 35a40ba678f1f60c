"""Decoding beside OpenCV and plain Pillow, and the cost of a page in a long file: `decode.py CORPUS`."""

import argparse
import io
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image

DECODERS: dict[str, Callable[[bytes], object]] = {
    "pipeocr": lambda data: imaging.decode(data, Image(page=0), Guard()),
    "cv2.imdecode": lambda data: cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR),
    "Pillow to NumPy": lambda data: np.asarray(Pillow.open(io.BytesIO(data))),
}


def best_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times) * 1000


def compare(corpus: Path) -> None:
    files = defaultdict(list)
    for path in sorted(corpus.rglob("*")):
        if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"):
            files[path.suffix.lower()].append(path)
    print(
        "| Files |", " | ".join(f"{name}, ms" for name in DECODERS), "|\n| --- |" + " --- |" * len(DECODERS)
    )
    for suffix, paths in files.items():
        times = [
            [best_ms(partial(decoder, path.read_bytes())) for decoder in DECODERS.values()] for path in paths
        ]
        print(
            f"| {len(paths)} {suffix} |", " | ".join(f"{total:.0f}" for total in np.sum(times, axis=0)), "|"
        )


def read_all(path: Path, count: int) -> None:
    for page in range(count):
        imaging.decode(path, Image(page=page), Guard())


def long_files(folder: Path) -> None:
    scan = Pillow.effect_noise((200, 200), 30)
    print("\n| Each page of | PDF, ms | TIFF, ms |\n| --- | --- | --- |")
    for count in (200, 2000):
        paths = folder / "pages.pdf", folder / "pages.tif"
        for path in paths:
            scan.copy().save(
                path, save_all=True, append_images=[scan.copy()] * (count - 1), compression="tiff_lzw"
            )
        time.sleep(2)  # the index of a file that has only just been written is not kept
        times = [best_ms(partial(read_all, path, count)) / count for path in paths]
        print(f"| {count} |", " | ".join(f"{each:.1f}" for each in times), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    compare(parser.parse_args().corpus)
    with tempfile.TemporaryDirectory() as scratch:
        long_files(Path(scratch))
