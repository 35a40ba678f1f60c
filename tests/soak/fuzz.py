"""Sends seeded mutations of small images, PDFs and requests through real workers.

    uv run --directory tests python -m soak.fuzz [--count N] [--seed N]

Each must end, in time, in a result or a coded error, with nothing on stderr. Case N of a seed is always
the same input: `--first N --count 1` repeats it.
"""

import argparse
import json
import random
import re
import sys
import time
from collections import Counter
from typing import get_args

from pipeocr_protocol import ErrorCode, ExportFormat
from support.files import chunk
from support.wire import Wire, frame

from .samples import samples

TIMEOUT_MS = 20_000
# A mutated header often asks for a vast blank page, which is valid and only slow.
FLAGS = ["--threads", "1", "--max-pixels", "2000000", "--timeout-ms", str(TIMEOUT_MS)]
FAULTS = {"internal_error", "inference_failed", "postprocess_failed"}
EDGES = [0, 1, 2, 3, 7, 8, 16, 127, 128, 255, 256, 32767, 65535, 2**31 - 1, 2**31, 2**32 - 1]
ODD_VALUES = [None, True, -1, 0, 0.5, 90, 1e6, 1e308, 2**64, "", "none", "\0", "é😀", "\ud800", [], {}, [[]]]
OPTIONS = {
    "words": "measured",
    "order": "reading",
    "rotate": "auto",
    "language": "en",
    "regions": [[[0, 0], [90, 0], [90, 40], [0, 40]]],
    "exclude": [[[0, 0], [3, 0], [3, 3]]],
    "allowlist": "Padi",
    "min_confidence": 0.5,
    "characters": True,
    "tables": True,
    "pdf_text": "auto",
    "diagnostics": True,
}


def mutated_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4, 12])):
        # Headers decide the most, and lie near one end or the other.
        near = min(len(data), 200)
        at = rng.choice([rng.randint(0, len(data)), rng.randint(0, near), len(data) - rng.randint(0, near)])
        span = rng.choice([1, 2, 4, rng.randint(1, 64)])
        match rng.randrange(8):
            case 0 | 1:
                data[at : at + 1] = bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
            case 2:
                data[at : at + span] = rng.randbytes(span)
            case 3 | 4:
                size = rng.choice([1, 2, 4])
                edge = rng.choice(EDGES) % 256**size
                data[at : at + size] = edge.to_bytes(size, rng.choice(["big", "little"]))
            case 5:
                data[at : at + span] = data[at : at + span] * rng.choice([0, 2, 9])
            case 6:
                if numbers := list(re.finditer(rb"\d+", bytes(data))):
                    data[slice(*rng.choice(numbers).span())] = b"%d" % (
                        rng.choice(EDGES) * rng.choice([1, -1])
                    )
            case _:
                del data[at:]
    return bytes(data)


def mutated_file(data, rng):
    """A PNG is mostly mutated within a chunk, so that its checksums hold and the decoder is reached."""
    if not data.startswith(b"\x89PNG") or rng.random() < 0.25:
        return mutated_bytes(data, rng)
    chunks, at = [], 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        chunks.append([data[at + 4 : at + 8], data[at + 8 : end]])
        at = end + 4
    victim = rng.choice(chunks)
    victim[1] = mutated_bytes(victim[1], rng)
    return data[:8] + b"".join(chunk(*parts) for parts in chunks)


def mutated_json(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES + EDGES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    if rng.random() < 0.1:
        del changed[key]
    else:
        changed[key] = mutated_json(value[key], rng)
    return changed


def case(number, seed, files, result):
    """What kind of input this is, and its frame. Five in six are files, and the rest are requests."""
    rng = random.Random(f"{seed}/{number}")
    name = rng.choice(list(files))
    data, image = files[name]
    if number % 6:
        return name.partition(",")[0], frame({"image": image}, mutated_file(data, rng))
    raw = {"pixels": {"format": "rgba8", "width": 8, "height": 8, "stride": 32}}
    export = {"op": "export", "format": rng.choice(get_args(ExportFormat)), "results": [result]}
    request, payload = rng.choice(
        [
            ({"id": 1, "image": image | {"dpi": 72}, "limits": {"max_side": 999}}, data),
            ({"image": image, "options": OPTIONS}, data),
            ({"image": raw, "options": OPTIONS}, rng.randbytes(256)),
            (export, files["png"][0]),
        ]
    )
    if rng.random() < 0.2:
        return "request", frame(mutated_bytes(json.dumps(request).encode(), rng), payload)
    return "request", frame(json.dumps(mutated_json(request, rng)).encode(), payload)


def fuzz(numbers, seed=0):
    """The count of each (kind, outcome), and a line for each fault."""
    files, outcomes, faults = samples(), Counter(), []
    numbers = iter(numbers)
    finished = False
    while not finished:
        with Wire(*FLAGS) as wire:
            result = wire.result({"options": {"characters": True, "tables": True}}, files["png"][0])
            for number in numbers:
                kind, data = case(number, seed, files, result)
                started, logged = time.monotonic(), len(wire.stderr)
                answer = wire.exchange(data)
                error = json.loads(answer[0]).get("error", {}) if answer else {"code": "crash"}
                outcomes[kind, outcome := error.get("code", "result")] += 1
                if outcome in FAULTS or outcome not in ("result", "crash", *get_args(ErrorCode)):
                    faults.append(f"{number} ({kind}): {error}")
                if time.monotonic() - started > TIMEOUT_MS / 1000 + 5:
                    faults.append(f"{number} ({kind}): late")
                if noise := wire.stderr[logged:]:
                    faults.append(f"{number} ({kind}): wrote {noise!r}")
                if outcome in ("crash", "deadline_exceeded"):
                    print(f"{number} ({kind}): {outcome}; on with a new worker", file=sys.stderr)
                    break
            else:
                finished = True
    return outcomes, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=24_000, help="24,000 cases hold 20,000 mutated files")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    outcomes, faults = fuzz(range(given.first, given.first + given.count), given.seed)
    kinds, codes = (sorted(set(column)) for column in zip(*outcomes, strict=True))
    rows = [[code, *(outcomes[kind, code] for kind in kinds)] for code in codes]
    for row in [["Outcome", *kinds], ["---"] * (len(kinds) + 1), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(f"\n{outcomes.total():,} cases, {len(faults)} faults", *faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
