"""The pages on the protocol and the engine say what the code does."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from pipeocr_protocol import (
    DEFAULT_LIMITS,
    Block,
    Cell,
    ErrorCode,
    ExportFormat,
    Image,
    Line,
    Options,
    Reply,
    Request,
    Result,
    Stage,
    Table,
    Word,
)
from support.manual import examples, text_of
from support.toolchains import ROOT

PROTOCOL = text_of("protocol.md")
PYTHON = examples("protocol.md", "python") + examples("engine.md", "python")


@pytest.mark.parametrize("code", PYTHON, ids=lambda code: code.split("\n")[0])
def test_a_python_example_reads_the_receipt(models, code):
    assert b"Bakery" in subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], cwd=ROOT)


@pytest.mark.skipif(os.name != "posix", reason="the example is for a POSIX shell")
def test_the_shell_example_reads_the_receipt(models):
    (script,) = examples("protocol.md")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    reply = json.loads(subprocess.check_output(["sh", "-c", script], cwd=ROOT, env=os.environ | path))
    assert reply["result"]["text"].startswith("Harbour Lane Bakery")


def test_the_json_examples_are_replies():
    replies = [msgspec.json.decode(text, type=Reply[Result]) for text in examples("protocol.md", "json")]
    assert [reply.ok for reply in replies] == [True, False]


def test_every_name_and_default_is_on_the_page():
    names = [*get_args(ErrorCode), *get_args(Stage), *get_args(ExportFormat)]
    types = (Request, Options, Image, Result, Block, Line, Word, Table, Cell)
    for name in [*names, *(field for kind in types for field in kind.__struct_fields__)]:
        assert re.search(rf'[`."]{name}\b', PROTOCOL), name
    for name, default in msgspec.structs.asdict(DEFAULT_LIMITS).items():
        if name != "formats":
            assert re.search(rf"\| `{name}` \|.*\| {default:,} \|", PROTOCOL), name
