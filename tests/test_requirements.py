"""requirements.txt is what people deploy the worker with, so it must keep up with pyproject.toml."""

import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.toolchains import ROOT

TEXT = (ROOT / "requirements.txt").read_text(encoding="utf-8")
ENTRIES = [line for line in TEXT.replace("\\\n", "").splitlines() if not line.startswith("#")]


def test_every_entry_is_one_version_with_hashes_and_no_address():
    for entry in ENTRIES:
        assert re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+?)?( +--hash=sha256:[0-9a-f]{64})+", entry)
    assert "://" not in TEXT


def test_the_pins_satisfy_the_projects_dependencies():
    pins = [re.match(r"(\S+)==(\S+)", entry).groups() for entry in ENTRIES]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
        assert versions, f"{needed} is not pinned: run the command at the top of requirements.txt"
        assert all(version in needed.specifier for version in versions), f"{needed} is pinned at {versions}"
