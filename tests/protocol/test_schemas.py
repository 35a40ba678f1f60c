import json
import runpy

import jsonschema
import pytest

from pipeocr_protocol import Image, Request
from support.drawing import encoded, page_of
from support.toolchains import ROOT
from support.wire import frame, run

GENERATED = runpy.run_path(str(ROOT / "schemas/generate.py"))["schemas"]()


def validator(name):
    return jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{name}.schema.json").read_bytes()))


@pytest.mark.parametrize("name", GENERATED)
def test_the_schemas_are_current(name):
    stored = json.loads((ROOT / "schemas" / name).read_bytes())
    assert stored == json.loads(json.dumps(GENERATED[name])), "run: uv run python schemas/generate.py"
    jsonschema.Draft202012Validator.check_schema(stored)


def test_real_messages_match_the_schemas(models):
    image = encoded(page_of("Total 4.50"))
    everything = {"characters": True, "tables": True, "diagnostics": True}
    requests = [{"id": 1, "options": everything}, {"id": "two", "op": "inspect"}, {"limits": {"max_side": 1}}]
    replies = run(b"".join(frame(request, image) for request in requests) + frame({"op": "info"})).replies
    assert [reply["ok"] for reply in replies] == [True, True, False, True]
    for request in requests:
        validator("request").validate(request)
    for reply in replies:
        validator("reply").validate(reply)
    validator("result").validate(replies[0]["result"])


def test_the_schemas_refuse_what_the_types_refuse():
    assert not validator("request").is_valid({"image": {"file": "a.png"}})
    assert not validator("request").is_valid({"options": {"min_confidence": 2}})
    assert not validator("reply").is_valid({"ok": True})
    assert not validator("reply").is_valid({"ok": False, "error": {"code": "busy"}})


def test_a_request_never_prints_its_password():
    assert "sesame" not in repr(Request(image=Image(page=1, password="sesame")))
