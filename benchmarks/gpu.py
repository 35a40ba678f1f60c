"""A folder of images on two processor threads and on a GPU, in one run: `gpu.py FOLDER`.

It needs `onnxruntime-gpu` in place of `onnxruntime`. A few images are read to warm up, and then all are timed.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from engines import print_table, timed
from pipeocr import Engine, Options
from pipeocr.bundles import DEFAULT_BUNDLE, install
from pipeocr.inference.session import Session
from pipeocr_protocol import OcrError

SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--provider", default="cuda")
    parser.add_argument("--bundle", default=DEFAULT_BUNDLE)
    parser.add_argument("--every", type=int, default=1, help="read only every so-manyth image")
    arguments = parser.parse_args()
    paths = [it for it in sorted(arguments.folder.rglob("*")) if it.suffix.lower() in SUFFIXES][
        :: arguments.every
    ]
    if not paths:
        parser.error("the folder has no images")
    for precision in None, "fp32":
        install.ensure(arguments.bundle, precision=precision)
    runs = record_runs()
    settings = {
        arguments.provider: {"provider": arguments.provider},
        "cpu, 2 threads": {"threads": 2},
        "cpu, all threads": {},
    }
    measured = {}
    for name, keywords in settings.items():
        try:
            measured[name] = measure(name, paths, runs, arguments.bundle, keywords)
        except OcrError as error:
            print(f"\n{name} failed: {error}; caused by: {error.__context__}", flush=True)
    base_seconds, base_words = measured["cpu, 2 threads"]
    print_table(
        ["Setting", "Seconds", "Against 2 threads", "Words", "Words that 2 threads read otherwise"],
        [
            (
                name,
                f"{seconds:.2f}",
                f"{base_seconds / seconds:.2f}x",
                words.total(),
                (words - base_words).total(),
            )
            for name, (seconds, words) in measured.items()
        ],
    )


def measure(name, paths, runs, bundle, keywords):
    """Prints a profile, and gives the seconds and the words of each image."""
    loading, engine = timed(lambda: Engine(bundle, **keywords))
    with engine:
        first = timed(lambda: [engine.read(path) for path in paths[:: max(1, len(paths) // 4)]])[0]
        runs.clear()
        seconds, results = timed(lambda: [engine.read(path, Options(diagnostics=True)) for path in paths])
    stages = Counter()
    for result in results:
        stages.update(result.diagnostics.timings_ms)
    print(f"\n{name}: {len(paths)} images in {seconds:.2f} s on {engine.info.threads} threads")
    print(f"Loading took {loading:.2f} s, and warming up {first:.2f} s")
    print_table(["Stage", "Seconds"], [(stage, f"{spent / 1000:.2f}") for stage, spent in stages.items()])
    models = {model for model, _ in runs}
    print_table(
        ["Model", "Runs", "Seconds over all threads", "Median ms", "Longest ms"],
        [
            (
                model,
                len(times),
                f"{sum(times):.2f}",
                f"{1000 * times[len(times) // 2]:.1f}",
                f"{1000 * times[-1]:.1f}",
            )
            for model in sorted(models)
            for times in [sorted(spent for which, spent in runs if which == model)]
        ],
    )
    return seconds, Counter((at, word) for at, result in enumerate(results) for word in result.text.split())


def record_runs():
    """A list that gets the model and the seconds of every run."""
    runs, plain = [], Session.run

    def run(session, *inputs):
        started = time.perf_counter()
        outputs = plain(session, *inputs)
        role = "reader" if "characters" in session.metadata else f"{session._stage} model"
        runs.append((f"{role}, {session.provider}", time.perf_counter() - started))
        return outputs

    Session.run = run
    return runs


if __name__ == "__main__":
    main()
