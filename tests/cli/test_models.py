import shutil

from pipeocr import bundles
from pipeocr.bundles.store import Layout
from pipeocr.cli import main
from support.bundling import copy_of


def run(capsys, *arguments):
    code = main(["models", *map(str, arguments)])
    return code, *capsys.readouterr()


def test_list_shows_every_bundle_and_which_are_installed(more_models, tmp_path, capsys):
    copy_of("ppocrv5-mobile", more_models, tmp_path)
    code, out, _ = run(capsys, "list", "--models", tmp_path)
    rows = [line.split() for line in out.splitlines() if line.startswith("ppocr")]
    assert (code, [row[0] for row in rows]) == (0, bundles.names())
    assert [row[0] for row in rows if row[1] == "yes"] == ["ppocrv5-mobile"]
    assert "\n    en ko\n" in run(capsys, "list", "ppocrv5-korean", "--languages")[1]


def test_list_marks_the_bundles_that_have_never_run(capsys):
    rows = [line for line in run(capsys, "list")[1].splitlines() if line.startswith("ppocr")]
    tried = {row.split()[0] for row in rows if "never run" not in row}
    assert tried == {"ppocrv6-small", "ppocrv6-tiny", "ppocrv5-mobile"}


def test_verify_checks_what_is_installed_and_fetch_repairs_it(more_models, tmp_path, capsys):
    folder = ("--models", tmp_path)
    code, out, err = run(capsys, "verify", *folder)
    assert (code, "pipeocr models fetch ppocrv6-small" in err) == (3, True)

    layout = copy_of("ppocrv5-mobile", more_models, tmp_path)
    assert run(capsys, "verify", *folder) == (0, "ppocrv5-mobile: 3 files ok\n", "")
    layout.detector.path.write_bytes(b"")
    layout.recogniser.path.unlink()
    code, out, err = run(capsys, "verify", *folder)
    assert (code, out) == (3, "ppocrv5-mobile: 2 of 3 files failed\n")
    assert f"{layout.detector.path}: model_integrity_failed" in err
    assert f"{layout.recogniser.path}: model_not_found" in err

    assert "now installed" in run(capsys, "fetch", "ppocrv5-mobile", "--from", more_models, *folder)[1]
    assert run(capsys, "verify", *folder)[0] == 0


def test_fetch_takes_a_language_and_says_why_it_cannot(tmp_path, capsys):
    code, out, err = run(capsys, "fetch", "--language", "tha", "--models", tmp_path)
    assert (code, out) == (3, "")
    assert "ppocrv5-thai is untested" in err
    assert "of ppocrv5-thai: its publisher has no wheel" in err
    assert run(capsys, "list", "ppocrv5-korean", "--files")[1].count("https://") == 3


def test_pin_writes_a_manifest_that_works_wherever_a_name_does(more_models, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mobile = Layout("ppocrv5-mobile", more_models)
    shutil.copy(mobile.detector.path, "det.onnx")
    shutil.copy(mobile.recogniser.path, "rec.onnx")
    pin = ["pin", "--detector", "det.onnx", "--recogniser", "rec.onnx", "-o", "own.json"]
    assert run(capsys, *pin, "--like", "ppocrv5-mobile")[0] == 0
    assert bundles.load("own.json").profile == mobile.manifest.profile
    assert [run(capsys, action, "own.json")[0] for action in ("fetch", "list", "verify")] == [0, 0, 0]

    assert run(capsys, *pin) == (2, "", "pipeocr: own.json exists; --force replaces it\n")
    assert run(capsys, *pin, "--force", "--name", "no spaces")[0] == 2
    assert run(capsys, *pin, "--force", "--name", "plates", "--like", "own.json")[0] == 0
    assert bundles.load("own.json").name == "plates"
