"""Each format's share of the OCR time, and scan to searchable PDF beside OCRmyPDF: `exports.py CORPUS`.

The corpus holds images, each with a JSON file of the same name whose `text` is its transcript.
The comparison needs `ocrmypdf` and `pdftotext` on the path.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pikepdf
from msgspec.structs import replace

from engines import timed
from pipeocr import Engine, Options
from pipeocr.export import FORMATS, export
from scoring import Score

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--pages", type=int, default=8)
    arguments = parser.parse_args()
    paths = english_pages(arguments.corpus, arguments.pages)
    with tempfile.TemporaryDirectory() as name:
        scan = Path(name, "scan.pdf")
        shares(paths, scan)
        print()
        compare(scan, [transcript(path) for path in paths])


def english_pages(corpus, count):
    """Evenly spaced pages of a language that OCRmyPDF reads as it is installed."""
    images = [path for path in sorted(corpus.rglob("*")) if path.suffix.lower() in SUFFIXES]
    texts = {path: transcript(path) for path in images if path.with_suffix(".json").exists()}
    paths = [
        path for path, text in texts.items() if len(re.findall("[A-Za-z]", text)) > max(200, len(text) / 3)
    ]
    if not paths:
        sys.exit("the corpus has no labelled pages of English")
    return paths[:: max(1, len(paths) // count)][:count]


def transcript(path):
    return json.loads(path.with_suffix(".json").read_bytes())["text"]


def shares(paths, scan):
    """Warm, in one process. Leaves the pages in `scan`, with no text."""
    with Engine(options=Options(tables=True)) as engine:
        engine.read(paths[0])
        reading, results = timed(lambda: [engine.read(path) for path in paths])
    bind(paths, results, scan)
    numbered = [replace(result, page=page, page_count=len(paths)) for page, result in enumerate(results)]
    pages = list(zip(results, paths, strict=True))
    jobs = {
        name: lambda name=name: [export(name, [result], path) for result, path in pages] for name in FORMATS
    }
    jobs["pdf, from a PDF"] = lambda: export("pdf", numbered, scan)
    print(f"| Format | ms a page | Share of OCR at {reading / len(paths) * 1000:.0f} ms a page |")
    print("| --- | --- | --- |")
    for name, job in jobs.items():
        seconds = min(timed(job)[0] for _ in range(2))
        print(f"| {name} | {seconds / len(paths) * 1000:.1f} | {seconds / reading:.1%} |")


def bind(paths, results, scan):
    with pikepdf.new() as document:
        for path, result in zip(paths, results, strict=True):
            scan.write_bytes(export("pdf", [replace(result, blocks=(), rotation=0)], path))
            with pikepdf.open(scan, allow_overwriting_input=True) as page:
                document.pages.extend(page.pages)
        document.save(scan)


def compare(scan, transcripts):
    """Each command from a cold start, on all cores. OCRmyPDF is spared PDF/A and its optimiser."""
    commands = {
        "pipeocr": [Path(sys.executable).with_name("pipeocr"), "read", scan, "--format", "pdf"],
        "OCRmyPDF": ["ocrmypdf", "--quiet", "--output-type", "pdf", "--optimize", "0", scan, "-"],
    }
    print(f"| {len(transcripts)} pages, {scan.stat().st_size // 1000:,} kB | Seconds | Token F1 | kB |")
    print("| --- | --- | --- | --- |")
    for name, command in commands.items():
        seconds, pdf = timed(lambda command=command: subprocess.check_output(command))
        pages = subprocess.check_output(["pdftotext", "-", "-"], input=pdf).decode().split("\f")
        print(f"| {name} | {seconds:.1f} | {token_f1(pages, transcripts):.1f} | {len(pdf) // 1000:,} |")


def token_f1(pages, transcripts):
    score = Score()
    for page, truth in zip(pages, transcripts, strict=False):
        score.add_text(page, truth)
    return score.token_f1


if __name__ == "__main__":
    main()
