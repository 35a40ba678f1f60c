"""requirements.txt is what people deploy the worker with, so it must keep up with pyproject.toml."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.toolchains import ROOT

TEXT = (ROOT / "requirements.txt").read_text(encoding="utf-8")
ENTRIES = [line for line in TEXT.replace("\\\n", "").splitlines() if not line.startswith("#")]


def test_every_entry_is_one_version_with_hashes_and_no_address():
    for entry in ENTRIES:
        assert re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+?)?( +--hash=sha256:[0-9a-f]{64})+", entry)
    assert "://" not in TEXT


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_the_pins_satisfy_the_projects_dependencies(system):
    def applying(entries):
        parsed = (Requirement(entry.partition(" --hash")[0]) for entry in entries)
        return [one for one in parsed if not one.marker or one.marker.evaluate({"sys_platform": system})]

    pins = {pin.name: next(iter(pin.specifier)).version for pin in applying(ENTRIES)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in applying(project["dependencies"]):
        version = pins.get(canonicalize_name(needed.name))
        assert version, f"{needed} is not pinned: run the command at the top of requirements.txt"
        assert version in needed.specifier, f"{needed} is pinned at {version}"
