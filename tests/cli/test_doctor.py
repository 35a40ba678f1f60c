import json
import shlex
import subprocess

from support.toolchains import ROOT, SCRIPTS, run


def report(*arguments, status=0, **environment):
    lines = run(SCRIPTS / "pipeocr", "doctor", *arguments, status=status, **environment).stdout.splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def test_the_printed_command_starts_a_working_worker(models):
    found = report("--threads", "1")
    assert "ok" in found
    done = subprocess.run(
        shlex.split(found["command"]), input='{"op":"info"}', capture_output=True, text=True
    )
    info = json.loads(done.stdout)["result"]
    assert info["threads"] == 1
    assert info["detector"]["sha256"] in found["detector"]


def test_missing_models_are_not_fetched_and_the_cure_is_named(tmp_path):
    assert "pipeocr models fetch" in report("--models", tmp_path, status=3)["FAILED"]
    assert not list(tmp_path.iterdir())


def test_a_worker_that_dies_is_quoted(tmp_path):
    (tmp_path / "broken.py").write_text("import absent_library")
    assert "absent_library" in report("--script", tmp_path / "broken.py", status=3)["stderr"]


def test_an_unusable_temporary_folder_is_found(models):
    assert "temporary folder" in report(status=3, TMPDIR=str(ROOT / "README.md"))["FAILED"]
