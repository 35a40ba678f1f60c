"""Installing from folders, and putting each file in place whole."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from pipeocr import bundles
from pipeocr.bundles import install
from pipeocr.bundles.store import Layout
from support.bundling import (
    TOY,
    TOY_YML,
    WHOLE,
    contents,
    failing,
    folder_of,
    pin_of,
    toy_manifest,
    without_root_rights,
)
from support.commands import PIPEOCR, pipeocr


@pytest.mark.parametrize(
    "saved",
    [
        TOY["dictionary"],
        TOY["dictionary"].replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + TOY["dictionary"],
        TOY["dictionary"][:-1],
        TOY["dictionary"] + b"\n\n",
        TOY_YML,
        b"\xef\xbb\xbf" + TOY_YML.replace(b"\n", b"\r\n"),
    ],
    ids=["plain", "CRLF", "BOM", "no last newline", "blank lines", "inference.yml", "the same by Notepad"],
)
def test_a_folder_is_searched_by_content_whatever_the_names(tmp_path, folder, saved):
    decoys = {"0.onnx": b"x" * len(TOY["detector"]), "broken.zip": b"PK", "0.txt": b"\xff" * 11}
    files = {"a/b/model (1).onnx": TOY["detector"], "detector.onnx": TOY["recogniser"], "z/é": saved}
    assert install.fetch(toy_manifest(tmp_path), folder, folder_of(tmp_path / "source", decoys | files))
    assert contents(folder) == WHOLE


def test_a_wheel_in_the_folder_or_in_its_place_is_searched(tmp_path, wheel):
    for index, source in enumerate([tmp_path / "index", *(tmp_path / "index").iterdir()]):
        install.fetch(toy_manifest(tmp_path), tmp_path / str(index), source)
        assert contents(tmp_path / str(index)) == WHOLE


def test_a_folder_that_lacks_a_file_says_which_and_asks_no_hub(tmp_path, folder, hub):
    source = folder_of(tmp_path / "source", {**TOY, "recogniser": b"R" + TOY["recogniser"][1:]})
    with failing("model_not_found", r"the recogniser of toy: no file there has"):
        install.fetch(toy_manifest(tmp_path, hub), folder, source)
    with failing("model_not_found", "does not exist"):
        install.fetch(toy_manifest(tmp_path, hub), folder, tmp_path / "nowhere")
    assert hub.requests == []


def test_two_real_models_give_the_dictionary_and_the_pinned_int8_files(models, tmp_path, folder):
    layout = Layout("ppocrv6-small", models)
    for file in (layout.detector, layout.recogniser):
        shutil.copy(file.path, tmp_path)
    install.fetch("ppocrv6-small", folder, tmp_path)
    assert contents(folder) == sorted(file.path.read_bytes() for file in layout.files)
    assert len(layout.files) == 5


def test_int8_files_are_derived_from_the_kept_originals_and_checked(more_models, tmp_path, folder):
    layout = Layout("ppocrv6-tiny", more_models)
    folder.mkdir()
    for file in layout.originals:
        shutil.copy(file.path, folder)
    wrong = pin_of(b"other", ranges=layout.manifest.int8.detector.ranges)
    (tmp_path / "wrong.json").write_text(
        json.dumps({"extends": ["ppocrv6-tiny.json"], "int8": {"detector": wrong}})
    )
    with failing("model_integrity_failed", "the int8 detector did not come out as"):
        install.fetch(tmp_path / "wrong.json", folder, offline=True)
    assert len(contents(folder)) == 3
    install.ensure("ppocrv6-tiny", folder, offline=True)
    assert bundles.load("ppocrv6-tiny", folder).precision == "int8"


def test_the_hub_is_asked_once_for_each_file_and_progress_is_shown(tmp_path, folder, hub, capsys):
    def redirect(request):
        request.send_response(302)
        request.send_header("Location", "/storage")
        request.end_headers()

    hub.files |= {"detector": redirect, "storage": TOY["detector"], "inference.yml": TOY_YML}
    inside = pin_of(TOY["dictionary"], inside=pin_of(TOY_YML, url=f"{hub.url}/inference.yml"))
    bundle = toy_manifest(tmp_path, hub, dictionary=inside)
    assert install.fetch(bundle, folder)
    assert not install.fetch(bundle, folder)
    assert contents(folder) == WHOLE
    assert hub.requests == ["detector", "storage", "recogniser", "inference.yml"]
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "Downloading the recogniser (0.4 MB) from 127.0.0.1" in shown.err


def test_first_use_fetches_and_says_so_unless_offline(tmp_path, folder, hub, capsys):
    bundle = toy_manifest(tmp_path, hub)
    with failing("model_not_found", "pipeocr models fetch"):
        install.ensure(bundle, folder, offline=True)
    assert hub.requests == []
    assert install.ensure(bundle, folder)
    assert "First use of toy" in capsys.readouterr().err
    assert not install.ensure(bundle, folder)
    assert (capsys.readouterr().err, contents(folder)) == ("", WHOLE)


def test_several_processes_fetch_at_once(tmp_path, folder, hub):
    together = threading.Barrier(3)

    def when_all_have_asked(request):
        request.answer(TOY["detector"][:-1])
        together.wait(25)
        request.wfile.write(TOY["detector"][-1:])

    hub.files["detector"] = when_all_have_asked
    command = [PIPEOCR, "models", "fetch", toy_manifest(tmp_path, hub), "--models", folder]
    fetches = [subprocess.Popen(command) for _ in range(together.parties)]
    assert [fetch.wait(120) for fetch in fetches] == [0, 0, 0]
    assert contents(folder) == WHOLE


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_fetch_killed_while_writing_leaves_nothing_that_is_taken_for_whole(tmp_path, folder):
    bundle, source = toy_manifest(tmp_path), folder_of(tmp_path / "source", TOY)
    dying = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); from pipeocr.cli import main; main()"
    arguments = ["models", "fetch", bundle, "--models", folder, "--from", source]
    assert subprocess.call([sys.executable, "-c", dying, *arguments]) == -signal.SIGKILL
    assert [path.suffix for path in folder.iterdir()] == [".partial"]
    with failing("model_not_found"):
        bundles.load(bundle, folder)
    install.fetch(bundle, folder, source)
    assert contents(folder) == WHOLE


def test_a_folder_that_fills_up_keeps_only_whole_files(tmp_path, folder, hub):
    resource = pytest.importorskip("resource")
    room = (350_000, 350_000)
    fetch = pipeocr(
        *("models", "fetch", toy_manifest(tmp_path, hub), "--models", folder),
        status=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room),
    )
    assert "the model folder cannot be written (File too large)" in fetch.err
    assert contents(folder) == [TOY["detector"]]


def test_a_read_only_folder_is_refused_before_any_download_but_can_be_used(tmp_path, folder, hub):
    bundle = toy_manifest(tmp_path, hub)
    command = [*without_root_rights(), PIPEOCR, "models", "fetch", bundle, "--models", folder]
    folder.mkdir(0o555)
    fetch = subprocess.run(command, capture_output=True, text=True)
    assert (fetch.returncode, hub.requests) == (3, [])
    assert "the model folder cannot be written (Permission denied)" in fetch.stderr
    folder.chmod(0o755)
    install.fetch(bundle, folder)
    folder.chmod(0o555)
    assert "already installed" in subprocess.check_output(command, text=True)
