"""The README and the pages that no other part tests."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support.manual import examples
from support.toolchains import ROOT, run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("host_protocol/*/README.md")]


@pytest.mark.parametrize("page", ["../README.md", "reading.md"])
def test_the_python_example_runs(models, page):
    (code,) = examples(page, "python")
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\nprint(result.text)"], cwd=ROOT, capture_output=True, check=True
    )
    assert b"15.65" in done.stdout


def test_the_readmes_commands_run(models, tmp_path):
    (first, _), (batch, _) = (
        [line.split("#")[0].split() for line in block.splitlines()] for block in examples("../README.md")
    )
    assert "Total 15.65" in run(*first[2:], cwd=ROOT).stdout
    (tmp_path / "scans").mkdir()
    shutil.copy(ROOT / "examples/receipt.png", tmp_path / "scans")
    run(*batch, cwd=tmp_path)
    assert {path.suffix for path in (tmp_path / "results").rglob("*.*")} == {".pdf", ".md", ".csv"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: os.path.relpath(page, ROOT))
def test_every_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([^)"#:]+)(?:#[^)]*)?[)"]', page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
