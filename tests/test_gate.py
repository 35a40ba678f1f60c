"""The accuracy gate, on a data folder of our own drawing."""

import json
import subprocess
import sys

from support.drawing import page_of
from support.toolchains import ROOT


def gate(folder):
    command = [sys.executable, ROOT / "benchmarks/gate.py", folder, "--sets", "cases", "screens"]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_says_so_when_there_is_no_data(tmp_path):
    done = gate(tmp_path)
    assert (done.returncode, "cases, screens: NOT SCORED" in done.stdout) == (0, True)


def test_it_fails_when_a_figure_is_under_its_floor(models, tmp_path):
    (folder := tmp_path / "cases/text").mkdir(parents=True)
    page_of("The tide turns at six").save(folder / "one.png")
    for label, status in (("The tide turns at six", 0), ("The tide turns at ten", 1)):
        (folder / "one.json").write_text(json.dumps({"text": label}))
        done = gate(tmp_path)
        assert (done.returncode, "UNDER ITS FLOOR" in done.stdout) == (status, bool(status))
