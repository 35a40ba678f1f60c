"""`pipeocr read` on a short and a long scanned PDF of small pages, on this machine and on a Dask cluster."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from pipeocr_system import usable_cpus

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.cluster import dask_cluster
from support.commands import PIPEOCR, running, texts
from support.drawing import page_of

WORDS = ["harbour", "ledger", "invoice", "parcel", "winter", "copper", "garden", "timber", "signal", "meadow"]


def write_pdf(path, pages):
    words = random.Random(pages)
    first, *rest = (
        page_of(f"Sheet {number}", *(" ".join(words.sample(WORDS, 6)) for _ in range(5)), size=22, mode="L")
        for number in range(pages)
    )
    first.save(path, save_all=True, append_images=rest, resolution=150)
    return path


def measure(label, pdf, pages, *flags):
    """One row. Memory is resident size: of the command alone, and together with its children."""
    out = Path(tempfile.mkdtemp(dir=pdf.parent))
    own = total = 0
    started = time.perf_counter()
    with running(PIPEOCR, "read", pdf, "--out", out, *flags, stderr=subprocess.DEVNULL) as command:
        while command.poll() is None:
            with suppress(psutil.Error):
                sizes = [process.memory_info().rss / 1e6 for process in [command, *command.children()]]
                own, total = max(own, sizes[0]), max(total, sum(sizes))
                command.wait(0.1)
        seconds = time.perf_counter() - started
    read = [page.split("\n")[0] for page in texts((out / f"{pdf.name}.txt").read_text())]
    right = sum(text == f"Sheet {number}" for number, text in enumerate(read))
    assert len(read) == pages
    memory = f"{own:.0f} | {f'{total:.0f}' if total > own else ''}"
    print(f"| {label} | {right} of {pages} | {seconds:.1f} | {pages / seconds:.1f} | {memory} |", flush=True)


def per_core(corpus):
    """The figure from which to size a cluster."""
    started = time.perf_counter()
    done = subprocess.run(
        [PIPEOCR, "read", corpus, "--quiet", "--format", "json"], capture_output=True, check=True
    )
    seconds, pages, cores = time.perf_counter() - started, done.stdout.count(b"\n"), usable_cpus()
    each = seconds * cores / pages
    print(
        "| Pages | Cores | Seconds | Core-seconds a page | Core-hours for a million |\n" + "| --- " * 5 + "|"
    )
    print(f"| {pages} | {cores} | {seconds:.1f} | {each:.2f} | {each * 1e6 / 3600:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200, help="of the long PDF; the short one has a tenth")
    parser.add_argument("corpus", nargs="?", help="instead, time one batch of this folder, for each core")
    args = parser.parse_args()
    if args.corpus:
        per_core(args.corpus)
    else:
        scaling(args.pages)


def scaling(pages):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = write_pdf(folder / "short.pdf", pages // 10), write_pdf(folder / "long.pdf", pages)
        print("| Run | Pages in place | Seconds | Pages a second | Peak MB, command | With workers |")
        print("| --- | --- | --- | --- | --- | --- |")
        measure("Text", short, pages // 10)
        measure("Text", long, pages)
        measure("Text and searchable PDF", long, pages, "--format", "text,pdf")
        with dask_cluster(folder / "dask", workers=usable_cpus()) as (address, _, _):
            measure("Cluster on loopback, cold", short, pages // 10, "--scheduler", address)
            measure("Cluster on loopback, warm", long, pages, "--scheduler", address)


if __name__ == "__main__":
    main()
