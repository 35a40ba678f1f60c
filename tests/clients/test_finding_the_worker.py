"""Both hosts find the worker however pipeocr was installed."""

import json
import os
import subprocess
import sys

import pytest

from support.toolchains import ROOT, SCRIPTS, dotnet_program, need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it lays out installations with links")

# Says which script it is, in the only way that a host passes on.
TELLTALE = "import sys; sys.exit(sys.argv[0])"


@pytest.fixture(scope="module", params=["node", "dotnet"])
def driver(request, tmp_path_factory):
    if request.param == "node":
        return [need("node"), ROOT / "host_protocol/node/conformance/driver.js"]
    project = ROOT / "host_protocol/dotnet/Conformance/Conformance.csproj"
    return [need("dotnet"), dotnet_program(project, tmp_path_factory.mktemp("driver"))[1]]


@pytest.fixture
def ask(driver, tmp_path):
    """The answer to `info`, with only `tmp_path/path` on the path."""
    (tmp_path / "path").mkdir()

    def answer(config=None, **variables):
        environment = {**os.environ, "PATH": str(tmp_path / "path"), "PIPEOCR_PYTHON": "", **variables}
        with subprocess.Popen(driver, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
            host.stdin.write(json.dumps({"id": 1, "do": "info", "config": config or {}}).encode() + b"\n")
            host.stdin.flush()
            return json.loads(host.stdout.readline())

    return answer


def install(folder, python="python", script="ocr_worker.py"):
    (folder / script).parent.mkdir(parents=True)
    (folder / script).write_text(TELLTALE)
    (folder / script).with_name("pipeocr").write_text("#!/bin/sh\n")
    (folder / python).symlink_to(sys.executable)
    return folder / python, folder / script


def script_run(answer):
    return answer["error"]["stderr"].strip()


def test_through_a_link_to_the_command(ask, tmp_path):
    _, script = install(tmp_path / "工具 env/bin")
    (tmp_path / "path/pipeocr").symlink_to(script.with_name("pipeocr"))
    assert script_run(ask()) == str(script)


def test_through_a_launcher_that_was_copied_out_of_its_environment(ask, tmp_path):
    python, script = install(tmp_path / "工具 env/Scripts")
    (tmp_path / "path/pipeocr").write_bytes(b'MZ\x90\0#!\0\xff#!"%b"\r\nPK\3\4' % bytes(python))
    assert script_run(ask()) == str(script)


def test_where_scripts_are_in_a_folder_below_python(ask, tmp_path):
    _, script = install(tmp_path / "Python312", script="Scripts/ocr_worker.py")
    assert script_run(ask(PATH=str(script.parent))) == str(script)


def test_the_configuration_comes_before_the_variable_and_that_before_the_path(ask, tmp_path):
    (configured, first), (named, second) = install(tmp_path / "first"), install(tmp_path / "second")
    variables = {"PIPEOCR_PYTHON": str(named), "PATH": str(SCRIPTS)}
    assert script_run(ask({"python": str(configured)}, **variables)) == str(first)
    assert script_run(ask(**variables)) == str(second)


def test_behind_the_shims_of_a_version_manager(ask, models, tmp_path):
    (tmp_path / "shims").mkdir()
    for name in ("pipeocr", "python", "ocr_worker.py"):
        (tmp_path / "shims" / name).write_text(f'#!/bin/sh\nexec "{SCRIPTS / name}" "$@"\n')
        (tmp_path / "shims" / name).chmod(0o755)
    assert ask(PATH=str(tmp_path / "shims"))["result"]["protocol"] == 1


def test_with_no_installation_the_error_says_what_to_set(ask):
    error = ask()["error"]
    assert error["code"] == "worker_start_failed"
    assert "PIPEOCR_PYTHON" in error["message"]
