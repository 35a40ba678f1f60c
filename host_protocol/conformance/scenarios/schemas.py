"""Every field in `schemas/` passes through the host, so that one added later cannot be forgotten."""

import itertools
import json
from functools import cache
from typing import Any

from ..driver import ROOT, Json
from ..trial import Trial, contains

# The few values that must agree with one another, or with the stand-in's other results.
_FIXED = {"page": 3, "page_count": 5, "width": 200, "height": 100, "protocol": 1}
# No list of choices is longer, so each choice gets its turn.
_TURNS = range(10)
_LOCKED = {"password": "sésame"}


@cache
def _definitions() -> Json:
    files = sorted((ROOT / "schemas").glob("*.json"))
    return {name: schema for file in files for name, schema in json.loads(file.read_bytes())["$defs"].items()}


def _sample(name: str, turn: int = 0, lowest: int = 1) -> Any:
    """A value of the named type with every field set, and to no default. `turn` picks among choices."""
    serial = itertools.count()

    def value(schema: Json, field: str) -> Any:
        if "$ref" in schema:
            return value(_definitions()[schema["$ref"].rpartition("/")[2]], field)
        if field in _FIXED:
            return _FIXED[field]
        if "anyOf" in schema:
            choices = [value(choice, field) for choice in schema["anyOf"] if choice.get("type") != "null"]
            return choices[turn // 5 % len(choices)]
        if "enum" in schema:
            return schema["enum"][turn % len(schema["enum"])]
        match schema["type"]:
            case "object" if "properties" in schema:
                fields = {key: value(inner, key) for key, inner in schema["properties"].items()}
                return fields | {"rows": [[0]]} if schema["title"] == "Block" else fields
            case "object":
                return {"Key_名": value(schema["additionalProperties"], "")}
            case "array":
                items = schema.get("prefixItems") or [schema["items"]] * schema.get("minItems", 1)
                return [value(item, "") for item in items]
            case "string":
                return f'{field} {next(serial)} "字" \\ <é> \U0001f600'
            case "integer":
                return lowest + next(serial) % 97
            case "number":
                return schema.get("minimum", 0) + (1 + next(serial) % 15) / 16
            case "boolean":
                return schema.get("default") is not True
        raise AssertionError(f"the suite cannot make a value for {schema}")

    return value(_definitions()[name], "")


def the_suite_knows_every_top_level_field(trial: Trial) -> None:
    known = {"id", "op", "image", "options", "limits", "format", "results", "break_signatures"}
    assert set(_definitions()["Request"]["properties"]) == known, "add the new field to the driver contract"


def requests_reach_the_worker(trial: Trial) -> None:
    # A request can only lower a limit.
    highest = {name: value for name, value in _sample("Limits", lowest=70_000).items() if name != "formats"}
    pool = trial.pool(config={"limits": highest})
    for turn in _TURNS:
        image = {
            name: value for name, value in _sample("Image", turn).items() if name not in ("path", "pixels")
        }
        fields = {
            "image": image,
            "options": _sample("Options", turn),
            "limits": _sample("Limits", turn, 60_000),
        }
        source = trial.image()
        trial.read(pool, source, **fields).result()
        sent = trial.arrival(source)["request"]
        assert 0 < sent["limits"]["timeout_ms"] <= fields["limits"].pop("timeout_ms")
        contains(sent, fields)


def pixels_reach_the_worker(trial: Trial) -> None:
    pool = trial.pool()
    for turn in _TURNS:
        pixels = _sample("Pixels", turn, lowest=800)
        source = trial.file(bytes([turn]) * pixels["stride"] * pixels["height"], "pixels", pixels=pixels)
        trial.read(pool, source).result()
        contains(trial.arrival(source)["request"], {"image": {"pixels": pixels}})


def limits_reach_the_command_line(trial: Trial) -> None:
    limits = _sample("Limits", lowest=60_000)
    trial.reads_well(trial.one_shot({"limits": limits}))
    flags = {
        "--" + name.replace("_", "-"): ",".join(value) if isinstance(value, list) else str(value)
        for name, value in limits.items()
    }
    contains(trial.events("started")[0]["flags"], flags)


def results_reach_the_caller_and_return_for_export(trial: Trial) -> None:
    pool = trial.pool()
    formats = next(
        choice["enum"]
        for choice in _definitions()["Request"]["properties"]["format"]["anyOf"]
        if "enum" in choice
    )
    for turn, format in enumerate(formats):
        result = _sample("Result", turn)
        reply = {"do": "reply", "json_text": json.dumps({"id": "$ID", "ok": True, "result": result})}
        contains(trial.read(pool, trial.image(reply), image={"page": result["page"]}).result(), result)
        fields = {"format": format, "results": [result], "break_signatures": True, "image": _LOCKED}
        trial.send("export", **pool, **fields, source=trial.image()).result()
        if format != "json":  # no other format uses these, so they may be left out
            del result["diagnostics"], result["blocks"][0]["lines"][0]["words"][0]["characters"]
        contains(trial.requests("export")[-1]["request"], fields)


def a_password_goes_with_every_request_for_a_file(trial: Trial) -> None:
    pool = trial.pool()
    for do in ("inspect", "pages"):
        trial.send(do, **pool, source=trial.image(), image=_LOCKED).result()
    assert len(trial.requests("inspect")) == 2
    for event in trial.events("request"):
        contains(event["request"], {"image": _LOCKED})


def an_empty_list_of_regions_is_sent(trial: Trial) -> None:
    """It selects nothing, where no list at all selects the whole page."""
    source = trial.image()
    trial.read(trial.one_shot(), source, options={"regions": []}).result()
    assert trial.arrival(source)["request"]["options"]["regions"] == []


def other_replies_reach_the_caller(trial: Trial) -> None:
    for turn in (0, 5):
        info, inspection, exported = (_sample(name, turn) for name in ("Info", "Inspection", "Exported"))
        exported["format"] = "json"
        trial.plan(info=info, inspect=inspection, export=exported)
        pool = trial.pool()
        contains(trial.send("info", **pool).result(), info)
        contains(trial.send("inspect", **pool, source=trial.image()).result(), inspection)
        contains(trial.send("export", **pool, format="json", results=[_sample("Result")]).result(), exported)


def errors_reach_the_caller(trial: Trial) -> None:
    failure = _sample("Failure", lowest=8_100_000_000)
    reply = {"do": "reply", "json_text": json.dumps({"id": "$ID", "ok": False, "error": failure})}
    error = trial.read(trial.one_shot(), trial.image(reply)).error(failure["code"])
    assert failure.pop("message") in error["message"]
    contains(error, failure)
