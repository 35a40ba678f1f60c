"""Sends mixed requests, good and bad, through one warm worker, and looks for anything that builds up.

uv run --directory tests python -m soak.endurance [--count N]
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple, get_args

import psutil

from pipeocr_protocol import ExportFormat
from support.drawing import encoded, page_of
from support.wire import Wire, frame

from .fuzz import OPTIONS
from .samples import samples

MOST_GROWTH_MB = 20  # the allocators' own drift


class Usage(NamedTuple):
    requests: int
    megabytes: float
    descriptors: int
    threads: int


def mixture(wire, folder):
    """Frames whose replies never vary: every format by payload and by path, every operation, and errors."""
    files = samples()
    frames = [frame({"op": "info"}), frame({"unknown": 1}), frame({"image": {"path": str(folder)}})]
    for index, (data, image) in enumerate(files.values()):
        (path := folder / str(index)).write_bytes(data)
        frames += [
            frame({"image": image}, data),
            json.dumps({"image": image | {"path": str(path)}}).encode() + b"\n",
            frame({"op": "inspect", "image": {"path": str(path)}}),
            frame({"image": image}, data[: len(data) // 2]),
            frame({"image": image | {"path": str(path)}, "limits": {"max_pixels": 9}}),
        ]
    png = files["png"][0]
    results = [wire.result({"options": {"tables": True}}, png)]
    frames += [
        frame({"op": "export", "format": name, "results": results}, png) for name in get_args(ExportFormat)
    ]
    frames += [
        frame({"options": {name: value}}, png) for name, value in OPTIONS.items() if name != "diagnostics"
    ]
    frames.append(frame({"limits": {"max_text_units": 1}}, png))
    return frames


def endure(count):
    """The usage after warm-up and at each tenth of the run, and a line for each fault."""
    rng, faults = random.Random(0), []
    with Wire("--threads", "2") as wire, tempfile.TemporaryDirectory() as folder:
        process = psutil.Process(wire.process.pid)

        def usage(requests):
            wire.ask({"op": "info"})  # by which time the last request's helpers have gone
            descriptors = process.num_fds() if psutil.POSIX else process.num_handles()
            return Usage(
                requests, round(process.memory_info().rss / 1e6, 1), descriptors, process.num_threads()
            )

        def new_shape(words):
            """A cache keyed by the size of an image or of a line would grow on these."""
            text = " ".join(str(rng.randrange(10 ** rng.randint(1, 4))) for _ in range(words))
            return frame({}, encoded(page_of(text, size=rng.randint(14, 24), margin=rng.randint(3, 20))))

        first_answers = {data: wire.exchange(data) for data in mixture(wire, Path(folder))}
        frames = list(first_answers)
        wire.result({}, encoded(page_of(*["Enough lines to start every thread"] * 8)))
        usages = [usage(0)]
        for number in range(1, count + 1):
            if number % 10 == 5:
                wire.exchange(new_shape(rng.randint(1, 3)))
            elif wire.exchange(data := rng.choice(frames)) != first_answers[data]:
                faults.append(f"reply {number} differs from the first reply to the same request")
            if number % max(1, count // 10) == 0:
                usages.append(usage(number))
        if wire.stderr:
            faults.append(f"the worker wrote {wire.stderr!r}")
    first, last = usages[0], usages[-1]
    if last.megabytes > first.megabytes + MOST_GROWTH_MB or last[2:] != first[2:]:
        faults.append(f"{first} became {last}")
    return usages, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=10_000)
    usages, faults = endure(parser.parse_args().count)
    for row in [[name.title() for name in Usage._fields], ["---"] * 4, *usages]:
        print("|", " | ".join(map(str, row)), "|")
    print(f"\n{len(faults)} faults", *faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
