"""Compare pipeocr with RapidOCR stage by stage, or its int8 models with their originals."""

import argparse
import hashlib
import json
import subprocess
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import cv2
import msgspec
import numpy as np
import platformdirs
from rapidfuzz.distance import Levenshtein

from pipeocr import Engine, imaging
from pipeocr.bundles import DEFAULT_BUNDLE, install, manifest
from pipeocr.bundles.store import Layout
from pipeocr.inference.session import Session
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Options

ORACLE = Path(__file__).with_name("parity_oracle.py")
CACHE = platformdirs.user_cache_path("pipeocr-parity")
# Tensors are compared at every 251st value: a prime, so that the samples cover every column and channel.
STRIDE = 251
PIXELS = 2  # how far apart two corners may be
ROUNDING = 1e-5  # far below one grey level, which is 8e-3 in a tensor
MIN_CONFIDENCE = 0.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["oracle", "int8"])
    parser.add_argument("corpus", type=Path, help="a folder of PNG, JPEG and TIFF images, at any depth")
    parser.add_argument("--bundle", default=DEFAULT_BUNDLE, help="whose models to use")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth image")
    parser.add_argument("--verbose", action="store_true", help="print each difference")
    args = parser.parse_args()
    images = sorted(
        p for p in args.corpus.rglob("*") if p.suffix.lower() in (".png", ".jpg", ".jpeg", ".tif")
    )
    if not images:
        parser.error("the corpus has no images")
    install.ensure(args.bundle)
    step = against_oracle if args.step == "oracle" else against_fp32
    step(args.bundle, images[:: args.every], print if args.verbose else lambda *_: None)


def against_oracle(bundle, images, note):
    layout = Layout(bundle)
    profile = plain_profile(layout.manifest.profile.recognition.classes)
    records = run_oracle(layout, profile, images)
    counts, largest = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.json")
        plain.write_text(json.dumps({"extends": [str(layout.manifest_path)], "profile": profile}))
        with watching() as tensors, Engine(plain, precision="fp32") as engine:
            for image, record in zip(images, records, strict=True):
                theirs = json.loads(record.read_text(encoding="utf-8"))
                tensors.clear()
                result = engine.read(image, Options(min_confidence=0, diagnostics=True))
                ours = msgspec.to_builtins([*result.lines, *result.diagnostics.rejected])
                compare_tensors(image, tensors, theirs, counts, largest)
                compare_lines(ours, theirs, counts, lambda *what, name=image.name: note(name, *what))

    print("| Stage | Compared | Agree |\n| --- | --- | --- |")
    for stage, unit in [
        ("Decoded pixels", "images"),
        ("Detector input", "images"),
        ("Probability map", "images"),
        ("Boxes, stock", "boxes"),
        ("Boxes, with the rule", "boxes"),
        ("Recogniser input, with the rule", "crops"),
        ("Lines, stock", "lines"),
        ("Lines, with the rule", "lines"),
    ]:
        agree, total = counts[stage, True], counts[stage, True] + counts[stage, False]
        within = f"; largest difference {largest[stage]:.0e}" if stage in largest else ""
        print(f"| {stage} | {total:,} {unit} | {agree:,} ({agree / max(total, 1):.2%}){within} |")


def plain_profile(classes):
    """ppocrv5-mobile's, which has RapidOCR's own thresholds, and RapidOCR's clipping."""
    profile = msgspec.to_builtins(manifest.read(manifest.locate("ppocrv5-mobile")).profile)
    profile["detection"]["clip_to_last_pixel"] = True
    profile["recognition"]["classes"] = classes
    return profile


def run_oracle(layout, profile, images):
    """The file of the oracle's output for each image. It runs only for those that are not in the cache."""
    detection, recognition = profile["detection"], profile["recognition"]
    shared = ["max_side", "mean", "deviation", "threshold", "dilate", "min_score", "unclip", "max_contours"]
    job = {
        "detector": str(layout.detector.path),
        "recogniser": str(layout.recogniser.path),
        "dictionary": layout.dictionary and str(layout.dictionary.path),
        "stride": STRIDE,
        **{name: detection[name] for name in shared},
        **{name: recognition[name] for name in ("height", "min_width", "batch")},
    }
    key = ORACLE.read_bytes() + json.dumps(job).encode()
    records = [CACHE / f"{hashlib.sha256(key + image.read_bytes()).hexdigest()}.json" for image in images]
    job["images"] = {str(i): str(r) for i, r in zip(images, records, strict=True) if not r.exists()}
    if job["images"]:
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["uv", "run", "--script", ORACLE], input=json.dumps(job), text=True, check=True)
    return records


@contextmanager
def watching():
    """Samples of what the models are given, and of what the detector gives back, in order."""
    tensors, run = [], Session.run

    def watched(session, tensor):
        outputs = run(session, tensor)
        for array in [tensor] if tensors else [tensor, outputs[0]]:
            tensors.append({"shape": list(array.shape), "values": array.ravel()[::STRIDE].copy()})
        return outputs

    with mock.patch.object(Session, "run", watched):
        yield tensors


def compare_tensors(image, tensors, theirs, counts, largest):
    pixels = imaging.decode(image, Image(), Guard()).pixels
    pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels
    counts["Decoded pixels", hashlib.sha256(pixels).hexdigest() == theirs["pixels"]] += 1
    given, heat, *crops = tensors
    for stage, gap, tolerance in [
        ("Detector input", difference(given, theirs["detector_input"]), ROUNDING),
        ("Probability map", difference(heat, theirs["heat"]), 1e-3),
    ]:
        counts[stage, gap <= tolerance] += 1
        largest[stage] = max(largest[stage], gap)
    for crop in theirs["recogniser_inputs"]:
        counts["Recogniser input, with the rule", any(difference(c, crop) <= ROUNDING for c in crops)] += 1


def difference(one, other):
    if one["shape"] != other["shape"]:
        return np.inf
    return float(np.abs(np.subtract(one["values"], other["values"])).max())


def compare_lines(ours, theirs, counts, note):
    """A box or a line that only one side has counts as a disagreement."""
    for variant, label in [("stock", "stock"), ("rule", "with the rule")]:
        for a, b in paired(ours, theirs[variant]):
            near = bool(a and b) and distance(a, b) <= PIXELS
            same = near and kept(a) == kept(b)
            counts[f"Boxes, {label}", near] += 1
            if kept(a) or kept(b):
                counts[f"Lines, {label}", same] += 1
            if variant == "rule" and not same:
                note(a, b)


def kept(line):
    """The text that this line puts in a result."""
    return line["text"].strip() if line and line["confidence"] >= MIN_CONFIDENCE else ""


def distance(one, other):
    """Between corners, whichever comes first: ours start at the top left of the text as it is read."""
    return min(int(np.abs(np.roll(one["quad"], turn, axis=0) - other["quad"]).max()) for turn in range(4))


def paired(ours, theirs):
    """Lines that are each other's nearest and overlap; any other is paired with None."""
    pairs = {}
    if ours and theirs:
        a, b = (np.array([line["quad"] for line in side]) for side in (ours, theirs))
        gaps = np.linalg.norm(a.mean(axis=1)[:, None] - b.mean(axis=1)[None], axis=2)
        reach = np.ptp(a, axis=1).min(axis=1)
        for i, j in enumerate(gaps.argmin(axis=1)):
            if gaps[:, j].argmin() == i and gaps[i, j] <= reach[i]:
                pairs[i] = j
    alone = [(None, line) for j, line in enumerate(theirs) if j not in pairs.values()]
    return [(line, theirs[pairs[i]] if i in pairs else None) for i, line in enumerate(ours)] + alone


def against_fp32(bundle, images, note):
    """The bundle as it is tuned, at both precisions; one row for each folder of images."""
    rows = {}
    with Engine(bundle, precision="fp32") as original, Engine(bundle, precision="int8") as quick:
        for image in images:
            counts = rows.setdefault(image.parent.name, Counter())
            for a, b in paired(
                *(msgspec.to_builtins(engine.read(image).lines) for engine in (original, quick))
            ):
                texts = [line["text"] if line else "" for line in (a, b)]
                counts["lines"] += 1
                if a and b:
                    counts["paired"] += 1
                    counts["same"] += texts[0] == texts[1]
                    counts["near"] += distance(a, b) <= PIXELS
                    counts["characters"] += len(texts[0])
                    counts["edits"] += Levenshtein.distance(*texts)
                if texts[0] != texts[1]:
                    note(image.name, *map(repr, texts))
    print(
        "| Images | Lines | Found by both | Of those: same text | Corners within 2 px | Characters changed |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for name, c in (rows | {"all": sum(rows.values(), Counter())}).items():
        shares = [("paired", "lines"), ("same", "paired"), ("near", "paired"), ("edits", "characters")]
        print(
            f"| {name} | {c['lines']:,} |", " | ".join(f"{c[a] / max(c[b], 1):.1%}" for a, b in shares), "|"
        )


if __name__ == "__main__":
    main()
