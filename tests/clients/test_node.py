"""What the conformance suite cannot see: the Node host's package, declarations, manual and idioms."""

import json
import re
import shutil
import sys
from pathlib import Path

import msgspec
import pypdfium2
import pytest

import pipeocr_protocol as protocol
from support.manual import examples
from support.toolchains import ROOT, lacking, need, run

HOST = ROOT / "host_protocol/node"


@pytest.fixture(scope="module")
def project(documents, tmp_path_factory):
    """A fresh project that has installed the packed host."""
    folder = shutil.copytree(documents, tmp_path_factory.mktemp("node") / "project")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", HOST, cwd=folder)
    run("npm", "install", "--offline", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def tsc():
    need("node")
    compiler = HOST / "node_modules/typescript/bin/tsc"
    return compiler if compiler.exists() else lacking("TypeScript (`npm install` in host_protocol/node)")


def test_the_package_has_the_projects_licence(project):
    assert (project / "node_modules/pipeocr/LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


def test_the_manual_runs_from_the_package(project):
    (project / "manual.js").write_text("".join(examples("node.md", "js")), encoding="utf-8")
    printed = run("node", "manual.js", cwd=project).stdout
    assert "Total 15.65" in printed
    assert "[ 'Harbour'" in printed
    assert "max_pixels: 343200 > 1000" in printed
    with pypdfium2.PdfDocument(project / "searchable.pdf") as searchable:
        assert "Luncheon" in searchable[1].get_textpage().get_text_bounded()


def test_the_example_reads_every_page(documents):
    printed = run("node", ROOT / "examples/node/read-document.mjs", "scan.pdf", cwd=documents).stdout
    lines = re.findall(r"page (\d) at \d+,\d+: (.*)", printed)
    assert lines == [("1", "Breakfast"), ("1", "café"), ("2", "Luncheon")]


def test_the_idioms_of_javascript(project):
    shutil.copy(ROOT / "tests/clients/idioms.js", project)
    assert run("node", "idioms.js", cwd=project).stderr == ""


def test_the_declarations_agree_with_the_javascript(tsc):
    run("node", tsc, cwd=HOST)


def test_the_packed_declarations_name_exactly_the_fields_of_the_protocol(project, tsc):
    names = "Pixels Options Limits Character Word Line Block Cell Table PageWarning Tile Diagnostics Result"
    names += " ModelInfo Info Inspection Failure Match"
    checks = ['import type * as api from "pipeocr";']
    for name in names.split():
        fields = dict.fromkeys(field.name for field in msgspec.structs.fields(getattr(protocol, name)))
        checks.append(f"const every{name}: Record<keyof api.{name}, null> = {json.dumps(fields)};")
    (project / "fields.ts").write_text("\n".join(checks))
    run("node", tsc, "--noEmit", "--strict", "--module", "nodenext", "fields.ts", cwd=project)


def test_the_default_limits_are_the_protocols():
    script = 'import("./src/config.js").then((config) => console.log(JSON.stringify(config.DEFAULT_LIMITS)))'
    printed = run("node", "-e", script, cwd=HOST).stdout
    assert msgspec.json.decode(printed, type=protocol.Limits) == protocol.DEFAULT_LIMITS


@pytest.mark.skipif(sys.platform != "linux", reason="it imitates Windows's files with links")
def test_on_windows_no_launcher_is_detached(tmp_path):
    """Python honours the launcher's variable on every system, so the environment's packages must be found."""
    home, scripts = tmp_path / "Python 家", tmp_path / "env/Scripts"
    for folder in (home, scripts):
        folder.mkdir(parents=True)
        (folder / "python.exe").symlink_to(Path(sys.executable).resolve())
    (home / "python3.dll").touch()
    (scripts.parent / "pyvenv.cfg").write_text(f"home = {home}\r\nversion = 3\r\n", encoding="utf-8")

    def start(python):
        printing = "console.log(JSON.stringify(windows.withoutLauncher(process.argv[1])))"
        script = f'import("./src/windows.js").then((windows) => {printing})'
        return json.loads(run("node", "-e", script, python, cwd=HOST).stdout)

    real = {"program": str(home / "python.exe"), "environment": {}, "detached": True}
    assert start(home / "python.exe") == real
    assert start(scripts / "python.exe") == real | {
        "environment": {"__PYVENV_LAUNCHER__": str(scripts / "python.exe")}
    }
    assert start(tmp_path / "py.exe")["detached"] is False
    prefix = run(
        home / "python.exe", "-c", "import sys; print(sys.prefix)", __PYVENV_LAUNCHER__=sys.executable
    )
    assert prefix.stdout.strip() == sys.prefix
