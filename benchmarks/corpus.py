"""Speed, accuracy and peak memory on a labelled corpus, beside the peers, in one run. Linux only.

The engines take turns, a set at a time, so that a drift in the machine's speed falls on all of them.
"""

import argparse
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import engines
from engines import print_table, timed
from scoring import Score, images_in, labels_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--engines",
        nargs="+",
        choices=engines.NAMES,
        default=[it for it in engines.NAMES if "fp32" not in it],
    )
    parser.add_argument("--chart", type=Path, help="also draw the times in this SVG file")
    arguments = parser.parse_args()
    sets = images_in(arguments.corpus)
    seconds, scores, peaks = race(arguments.engines, sets)
    ours = seconds[arguments.engines[0]].total()
    print_table(
        ["Engine", "Seconds", f"Against {arguments.engines[0]}", "Token F1", "Peak MB"],
        [
            (name, f"{times.total():.1f}", f"{times.total() / ours:.2f}x", f"{f1:.2f}", f"{peaks[name]:.0f}")
            for name, times in seconds.items()
            for f1 in [mean(score.token_f1 for score in scores[name].values())]
        ],
    )
    print_table(
        ["Seconds", *sets], [(name, *(f"{times[it]:.2f}" for it in sets)) for name, times in seconds.items()]
    )
    print_table(["Token F1", *sets], [(name, *map(described, scores[name].values())) for name in scores])
    batch = as_one_batch([path for paths in sets.values() for path in paths])
    ratios = ", ".join(f"{name} {times.total() / batch:.2f}x" for name, times in seconds.items())
    print(f"\nAs one `pipeocr read` batch, start to exit: {batch:.1f} s. Against it, warm: {ratios}")
    if arguments.chart:
        draw(seconds, arguments.chart)


def race(names, sets):
    running = {name: engines.start(name) for name in names}
    seconds, scores = defaultdict(Counter), defaultdict(lambda: defaultdict(Score))
    for engine in running.values():
        engine.read(next(iter(sets.values()))[0])
    for kind, paths in sets.items():
        for name, engine in running.items():
            for path in paths:
                spent, lines = engine.read(path)
                seconds[name][kind] += spent
                scores[name][kind].add_page(lines, labels_of(path))
    return seconds, scores, {name: engine.close() for name, engine in running.items()}


def described(score):
    extras = [f"CER {score.cer:.2f}"] if score.cer else []
    extras += [f"box {score.box_f1:.1f}"] if score.box_f1 else []
    return f"{score.token_f1:.1f}" + "".join(f" ({extra})" for extra in extras)


def as_one_batch(paths):
    with tempfile.TemporaryFile() as output:
        command = [engines.PIPEOCR, "read", "--format", "json", *paths]
        return timed(lambda: subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, check=True))[0]


def draw(seconds, path):
    import matplotlib.pyplot as plot

    plot.rcParams.update({"svg.fonttype": "none", "font.family": "sans-serif", "svg.hashsalt": "pipeocr"})
    names = sorted(seconds, key=lambda name: ("tiny" not in name, -seconds[name].total()))
    figure, axes = plot.subplots(figsize=(7, 2.4), layout="constrained")
    colours = ["#1a7f5a" if name in engines.OURS else "#9aa3ab" for name in names]
    axes.bar_label(axes.barh(names, [seconds[name].total() for name in names], color=colours), fmt=" %.1f s")
    axes.set_xlabel("Seconds for the corpus, warm, one image at a time")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))


if __name__ == "__main__":
    main()
