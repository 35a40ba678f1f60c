"""Writes the JSON Schemas beside this file from the protocol's types: `uv run python schemas/generate.py`."""

import json
from pathlib import Path

import msgspec

from pipeocr_protocol import Exported, Failure, Info, Inspection, Request, RequestId, Result

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schemas() -> dict[str, dict[str, object]]:
    (id, error, *results), definitions = msgspec.json.schema_components(
        [RequestId, Failure, Result, Info, Inspection, Exported]
    )
    reply = {
        "title": "Reply",
        "description": "`result` if `ok`, else `error`. The type of `result` follows the request's `op`.",
        "type": "object",
        "properties": {"id": id, "ok": {"type": "boolean"}, "result": {"anyOf": results}, "error": error},
        "required": ["ok"],
        "if": {"properties": {"ok": {"const": True}}},
        "then": {"required": ["result"]},
        "else": {"required": ["error"]},
        "$defs": definitions,
    }
    return {
        "request.schema.json": DIALECT | msgspec.json.schema(Request),
        "reply.schema.json": DIALECT | reply,
        "result.schema.json": DIALECT | msgspec.json.schema(Result),
    }


def main() -> None:
    for name, schema in schemas().items():
        text = json.dumps(schema, indent=2) + "\n"
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
