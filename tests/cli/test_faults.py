"""What a batch does when its files, its folder or its stdout are not as it left them."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pipeocr.cli import inputs, main
from pipeocr.cli.folder import Folder
from pipeocr_protocol import DEFAULT_LIMITS, Result
from support.commands import PIPEOCR, eventually, pipeocr, running, sheets, texts, tree, write_scan


def page(number, text):
    return Result(number, 3, 1, 1, None, 0, text, (), ())


def folder(*names, resume=False, settings=""):
    """The destination of a run that starts now."""
    found = inputs.find(names, Path("out"), DEFAULT_LIMITS, pytest.fail)
    return Folder(Path("out"), ["text"], found, resume, settings)


@pytest.mark.parametrize("first_to_finish", [0, 1])
def test_two_runs_into_one_folder_each_publish_a_whole_file(first_to_finish):
    Path("a.tif").write_text("never opened")
    runs = []
    for name in ("one", "two"):
        run = folder("a.tif")
        writing = run.pages(run.documents[0], "text")
        take = writing.__enter__()
        take(page(0, name))
        runs.append((name, writing, take))
    for name, writing, take in runs[:: 1 - 2 * first_to_finish]:
        take(page(1, name))
        writing.__exit__(None, None, None)
        assert texts(Path("out/a.tif.txt").read_text()) == [name, name]
    assert tree(Path("out")) == ["a.tif.txt"]


def test_two_runs_never_mix_their_journals():
    Path("a.tif").write_text("never opened")

    def journal(settings, resume=False):
        run = folder("a.tif", resume=resume, settings=settings)
        return run.journal(run.documents[0])

    one, two = journal("one"), journal("two")
    for number in range(2):
        one.add(page(number, "one"))
        two.add(page(number, "two"))
    resumed = journal("one", resume=True)
    one.add(page(2, "one"))
    assert list(resumed.recovered_results()) == [page(0, "one"), page(1, "one")]
    for each in (one, two, resumed):
        each.remove()
    assert tree(Path("out")) == []


def test_two_real_runs_into_one_folder():
    write_scan(Path("a.tif"), *sheets(12))
    command = [PIPEOCR, "read", "a.tif", "-o", "out", "--workers", 1, "--threads", 1]
    with running(*command) as first:
        eventually(lambda: list(Path("out").glob(".*.pages")))
        first.suspend()
        pipeocr(*command[1:], "--resume")
        assert texts(Path("out/a.tif.txt").read_text()) == sheets(12)
        first.resume()
        assert first.wait() == 0
    assert texts(Path("out/a.tif.txt").read_text()) == sheets(12)
    assert tree(Path("out")) == ["a.tif.txt"]


@pytest.mark.parametrize("change", [Path.replace, lambda new, old: old.write_bytes(new.read_bytes())])
def test_an_input_that_changes_while_it_is_read_gives_no_output(change):
    old, new = write_scan(Path("a.tif"), *sheets(40)), write_scan(Path("new.tif"), *sheets(40, "Other"))
    with running(PIPEOCR, "read", old, "-o", "out", "--workers", 1, stderr=subprocess.PIPE) as batch:
        eventually(lambda: list(Path("out").glob(".*.pages")))
        batch.suspend()
        change(new, old)
        batch.resume()
        assert b"input_changed" in batch.communicate()[1]
        assert batch.returncode == 1
    assert tree(Path("out")) == []


def test_a_drive_that_numbers_every_file_0(monkeypatch):
    for name in ("in/a.png", "in/b.png", "in/b.png.txt", "out/a.png.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("never opened")
    stat = os.stat

    class Unnumbered:
        st_ino = 0

        def __init__(self, *arguments, **keywords):
            self.status = stat(*arguments, **keywords)

        def __getattr__(self, name):
            return getattr(self.status, name)

    monkeypatch.setattr(os, "stat", Unnumbered)
    run = folder("in", resume=True)
    assert [run.wanted(document) for document in run.documents] == [[], ["text"]]
    run = folder("in")
    for document in run.documents:
        run.put(document, "text", b"new", None)
    assert Path("out/a.png.txt").read_text() == Path("out/b.png.txt").read_text() == "new"
    with pytest.raises(Exception, match="is an input"):
        found = inputs.find(["in/b.png", "in/b.png.txt"], None, DEFAULT_LIMITS, pytest.fail)
        Folder(Path("in"), ["text"], found, False, "")


def test_an_input_with_no_table_leaves_no_csv_and_says_so():
    write_scan(Path("a.png"), "Prose")
    Path("out").mkdir()
    Path("out/a.png.csv").write_text("from,an\nearlier,picture\n")
    assert "a.png: no table was found" in pipeocr("read", "a.png", "-f", "csv", "-o", "out").err
    assert not list(Path("out").glob("*.csv"))
    assert "1 already done" in pipeocr("read", "a.png", "-f", "csv", "-o", "out", "--resume").err
    done = pipeocr("read", "a.png", "-f", "csv")
    assert (done.out, "no table was found" in done.err) == ("", True)


def test_a_closed_pipe_as_windows_reports_it(monkeypatch, capfd):
    write_scan(Path("a.png"), "Unread")

    class Closed(io.BytesIO):
        def write(self, data):
            monkeypatch.setattr("pipeocr.cli.exits.sys", Windows())
            raise OSError(errno.EINVAL, "Invalid argument")

    class Windows:
        platform, stderr, stdout = "win32", sys.stderr, Path("stdout").open("w")  # noqa: SIM115

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with Windows.stdout:
        assert main(["read", "a.png"]) == 141
    assert capfd.readouterr().err == ""
