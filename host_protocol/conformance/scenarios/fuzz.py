"""Seeded mutations of a good reply. Each must end in a sound result or in a coded error."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ..driver import Json
from ..trial import RESULTS, Trial

_BATCH = 25
_GOOD = json.dumps({"id": "$ID", "ok": True, "result": RESULTS["read"] | {"page": 0}})
# As JSON text, because several of these have no Python value.
_ODD = (
    *("null", "true", "-1", "0", "0.5", "201", "2147483648", "1e308", "1e999", "-0.0", "9" * 400, "NaN"),
    *('""', '"1"', '"\\ud800"', '"\\u0000"', "[]", "{}", "[null]", "[[]]", '{"__proto__": {"text": 1}}'),
    "[" * 20_000 + "]" * 20_000,
)


def cases(mutations: int) -> dict[str, Callable[[Trial], None]]:
    batches = (range(first, min(first + _BATCH, mutations)) for first in range(0, mutations, _BATCH))
    return {f"fuzz.from_seed_{seeds.start}": partial(_run, seeds) for seeds in batches}


def _run(seeds: range, trial: Trial) -> None:
    for seed in seeds:
        step = mutated(random.Random(seed))
        # The exit keeps a frame that has come up short from costing a whole deadline.
        call = trial.read(trial.one_shot(), trial.image(step, {"do": "exit", "code": 0}))
        try:
            if call.error("success", "protocol_violation", "worker_crashed")["code"] == "success":
                check_sound(call.result())
        except (AssertionError, KeyError, TypeError) as error:
            raise AssertionError(f"seed {seed}: {error!r} for {str(step)[:1500]}") from None


def mutated(chance: random.Random) -> Json:
    kind = chance.random()
    if kind < 0.6:
        return {"do": "reply", "json_text": _with_odd_value(chance)}
    if kind < 0.85:
        return {"do": "reply", "json_text": _with_odd_bytes(_GOOD, chance)}
    return {"do": "write", "text": _with_odd_bytes(f"OCR1 {len(_GOOD):09} {0:09}\n", chance) + _GOOD}


def _with_odd_value(chance: random.Random) -> str:
    reply = json.loads(_GOOD)
    places = list(_places(reply))
    # Corners far outnumber the named fields, so the two are drawn from equally.
    named = chance.random() < 0.5
    parent, key = chance.choice([place for place in places if isinstance(place[1], str) == named])
    if chance.random() < 0.2:
        del parent[key]
    else:
        parent[key] = "$ODD"
    return json.dumps(reply).replace('"$ODD"', chance.choice(_ODD))


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


def _with_odd_bytes(text: str, chance: random.Random) -> str:
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text))
        new = chance.choice(["", chr(chance.randrange(256)), chance.choice('0123456789-.e"\\{}[],: \n')])
        text = text[:at] + new + text[at + chance.choice([0, 1, 1, 4]) :]
    return text


def check_sound(result: Json) -> None:
    width, height = result["width"], result["height"]
    assert 0 < width <= 65_535 and 0 < height <= 65_535
    assert result["rotation"] in (0, 90, 180, 270)
    assert 0 <= result["page"] < result["page_count"]
    assert isinstance(result["text"], str)
    lines = [line for block in result["blocks"] for line in block["lines"]]
    words = [word for line in lines for word in line["words"]]
    runs = [*lines, *words, *(character for word in words for character in word.get("characters") or ())]
    tables = result.get("tables") or ()
    cells = [cell for table in tables for row in table["rows"] for cell in row]
    assert all(isinstance(part["text"], str) for part in (*runs, *cells))
    assert all(type(run["confidence"]) in (int, float) and 0 <= run["confidence"] <= 1 for run in runs)
    quads = [part["quad"] for part in (*result["blocks"], *runs, *tables, *cells)]
    for quad in (*quads, *(quad for warning in result["warnings"] for quad in warning["quads"])):
        assert [len(corner) for corner in quad] == [2] * 4
        assert all(x in range(width + 1) and y in range(height + 1) for x, y in quad)
