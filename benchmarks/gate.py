"""The accuracy gate: scores pipeocr on a folder of labelled data, and fails if any figure is under its floor.

docs/accuracy.md describes the sets and the measures. Everything is read through the Python host.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import msgspec

import scoring
import scoring_structure
from engines import print_table
from pipeocr.bundles import DEFAULT_BUNDLE, install
from pipeocr_host import Worker
from pipeocr_protocol import OcrError, Options

FLOORS = Path(__file__).with_name("floors.json")
# A slice takes every third image of a set, and every fourth document. The drawn sets are small, and go whole.
IMAGES_APART, DOCUMENTS_APART = 3, 4
SCAN_DPI = 200
# Processors round a little differently, so a floor lies this far under the figure that set it. The street photos
# have so few words that they need more.
SLACK, SCENE_SLACK = 0.3, 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--slice", action="store_true", help="score a fixed part, which has its own floors")
    parser.add_argument(
        "--raise", dest="lift", action="store_true", help="raise the floors to what was gained"
    )
    given = parser.parse_args()
    present = [name for name in given.sets if (given.data / name).is_dir()]
    if absent := [name for name in given.sets if name not in present]:
        print(f"No data for {', '.join(absent)}: NOT SCORED. docs/accuracy.md says where to get it.")
    if not present:
        return 0
    install.ensure(DEFAULT_BUNDLE, None, offline=False)
    with Worker() as worker:
        figures = {
            f"{name}/{measure}": figure
            for name in present
            for measure, figure in SETS[name](given.data / name, worker, given.slice).items()
        }
    stored = json.loads(FLOORS.read_bytes())
    floors = stored["slice" if given.slice else "whole"]
    rows = judged(figures, {name: floor for name, floor in floors.items() if name.split("/")[0] in present})
    print_table(["Measure", "Figure", "Floor", ""], rows)
    if given.lift:
        floors.update(raised(figures, floors))
        FLOORS.write_text(json.dumps(stored, indent=2, sort_keys=True) + "\n")
    return int(any(verdict for *_, verdict in rows))


def judged(figures, floors):
    """A row for each measure. One that has a floor and no figure fails too."""
    rows = []
    for name in sorted(figures.keys() | floors.keys()):
        figure, floor = figures.get(name, 0), floors.get(name, 0)
        rows.append((name, f"{figure:.2f}", floor, "UNDER ITS FLOOR" if figure < floor else ""))
    return rows


def raised(figures, floors):
    lowered = {name: figure - (SCENE_SLACK if "scene" in name else SLACK) for name, figure in figures.items()}
    return {name: max(floors.get(name, 0), round(floor, 1)) for name, floor in lowered.items()}


def corpus(folder, worker, sliced):
    figures = {}
    for name, images in scoring.images_in(folder).items():
        score = scoring.Score()
        for image in images[:: IMAGES_APART if sliced else 1]:
            score.add_page(_lines(worker, image), scoring.labels_of(image))
        figures[f"{name} token F1"] = score.token_f1
        if score.cer is not None:
            figures[f"{name} characters right"] = 100 - score.cer
        if score.box_f1 is not None:
            figures[f"{name} box F1"] = score.box_f1
    return figures


def screens(folder, worker, sliced):
    figures = {}
    for name, images in scoring.images_in(folder).items():
        score = scoring.Score()
        for image in images[:: IMAGES_APART if sliced else 1]:
            score.add_screen(_lines(worker, image), scoring.labels_of(image))
        figures[f"{name} exact F1"] = score.token_f1
    return figures


def cases(folder, worker, sliced):
    images = [image for images in scoring.images_in(folder).values() for image in images]
    right = sum(scoring.is_case_right(_lines(worker, it), scoring.labels_of(it)["text"]) for it in images)
    return {"right": 100 * right / len(images)}


def reports(folder, worker, sliced):
    """A figure for each kind, so that a gain in one cannot hide the loss of another."""
    figures = {}
    for label in sorted(folder.glob("*.txt")):
        (image,) = (path for path in folder.glob(f"{label.stem}.*") if path != label)
        try:
            text = worker.read(image).text
        except OcrError:
            text = None
        right = text is not None and scoring.is_report_right(label.stem, text, label.read_text("utf-8"))
        figures[label.stem] = 100 * right
    return figures


def documents(folder, worker, sliced):
    pairs = [
        ([table for page in _scanned(worker, pdf) for table in page.tables], scoring.labels_of(pdf)["tables"])
        for pdf in _pdfs(folder, sliced)
    ]
    return {"table F1": scoring_structure.table_f1(msgspec.to_builtins(pairs))}


def manuals(folder, worker, sliced):
    totals, pdfs = Counter(), _pdfs(folder, sliced)
    for pdf in pdfs:
        markdown = worker.export("md", _scanned(worker, pdf)).decode()
        totals += scoring_structure.markdown_counts(markdown, scoring.labels_of(pdf))
    kinds = [kind for kind in scoring_structure.MARKDOWN_KINDS if totals[kind, "all"]]
    figures = {f"{kind} F1": 200 * totals[kind, "right"] / totals[kind, "all"] for kind in kinds}
    return figures | {"without running headers": 100 * totals["clean"] / len(pdfs)}


def _lines(worker, image):
    return msgspec.to_builtins(worker.read(image).lines)


def _pdfs(folder, sliced):
    return sorted(folder.glob("*.pdf"))[:: DOCUMENTS_APART if sliced else 1]


def _scanned(worker, pdf):
    return list(worker.pages(pdf, Options(tables=True, pdf_text="ignore"), dpi=SCAN_DPI))


SETS = {score.__name__: score for score in (corpus, screens, cases, reports, documents, manuals)}

if __name__ == "__main__":
    sys.exit(main())
