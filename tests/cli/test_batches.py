"""Many inputs: order, the tree of outputs, and what is left when a run is cut short."""

import os
import signal
import subprocess
from concurrent.futures import Future
from pathlib import Path

import pytest
from PIL import Image

from pipeocr.cli.batch import Batch
from pipeocr.cli.executor import PageTasks
from pipeocr.cli.inputs import Document, Inputs
from pipeocr.cli.outputs import Stdout
from pipeocr.cli.report import Report
from pipeocr.export import FORMATS
from pipeocr_protocol import Inspection, Options, Result
from pipeocr_system import usable_cpus
from support.commands import PIPEOCR, eventually, gone, pipeocr, running, sheets, texts, tree, write_scan
from support.files import typed_pdf

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def outputs():
    return [name for name in tree(Path("out")) if not name.endswith(".empty")]


def test_a_folder_comes_out_in_the_order_that_a_person_would_sort_it():
    write_scan(Path("in/page10.png"), "Fifth")
    write_scan(Path("in/Page2.JPG"), "First")
    write_scan(Path("in/page3/deep/fax.tif"), "Second", "Third", "Fourth")
    Path("in/notes.txt").write_text("not a picture")
    Path("in/._page10.png").write_text("a resource fork")
    if os.name == "posix":
        Path("in/page3/loop").symlink_to("..")
    done = pipeocr("read", "in")
    assert texts(done.out) == ["First", "Second", "Third", "Fourth", "Fifth"]
    assert done.err.endswith("images or PDFs: 1\n")


def test_a_pattern_that_the_shell_left_alone():
    for name in ("in/p10.png", "in/p9.png", "in/p8.jpg", "-dash.png"):
        write_scan(Path(name), f"File {Path(name).stem.strip('p-')}")
    assert texts(pipeocr("read", "--", "**/p*.png", "-dash.png").out) == ["File 9", "File 10", "File dash"]


def test_every_format_in_one_pass_into_a_mirror_of_the_tree():
    os.utime(write_scan(Path("in/x/a.png"), "Picture"), (4e9, 4e9))  # from a camera with a wrong clock
    write_scan(Path("in/x/a.jpg"), "Photo")
    write_scan(Path("in/y/a.pdf"), *sheets(2))
    Path("in/y/bad.png").write_text("nothing")
    done = pipeocr("read", "in", "in/x/a.png", "-o", "out", "-f", ",".join(FORMATS), status=1)
    assert done.out == ""
    expected = {
        f"{name}{format.suffix}" for name in ("x/a.png", "x/a.jpg", "y/a.pdf") for format in FORMATS.values()
    }
    expected -= {name for name in expected if name.endswith(".csv")}  # there is no table
    expected ^= {"y/a.pdf.overlay.png", "y/a.pdf.0001.overlay.png", "y/a.pdf.0002.overlay.png"}
    assert outputs() == sorted(expected)
    assert Path("out/x/a.png.txt").read_text() == "Picture\n"
    assert Path("out/x/a.jpg.txt").read_text() == "Photo\n"
    assert texts(Path("out/y/a.pdf.txt").read_text()) == sheets(2)

    before = {name: Path("out", name).stat().st_ino for name in expected}
    Path("in/y/bad.png").unlink()
    Path("out/y/a.pdf.0002.overlay.png").unlink()
    write_scan(Path("in/x/a.jpg"), "Changed")
    pipeocr("read", "in", "-o", "out", "-f", ",".join(FORMATS), "--resume")
    assert outputs() == sorted(expected)
    assert Path("out/x/a.jpg.txt").read_text() == "Changed\n"
    kept = [name for name in expected if "jpg" not in name and ".000" not in name]
    assert all(Path("out", name).stat().st_ino == before[name] for name in kept)


def test_an_input_is_never_overwritten():
    write_scan(Path("in/a.png"), "Picture")
    mine = write_scan(Path("in/a.png.pdf"), "Mine").read_bytes()
    assert "is an input" in pipeocr("read", "in", "-o", "in", "-f", "pdf", status=2).err
    pipeocr("read", "in", "-o", "in", "-f", "pdf,text", "--resume")
    assert Path("in/a.png.pdf").read_bytes() == mine
    assert tree(Path("in")) == ["a.png", "a.png.pdf", "a.png.txt"]


def test_an_output_is_never_overwritten_by_another_nor_read_as_an_input():
    write_scan(Path("in/a.png"), "Other").rename("in/b.png.layout")
    write_scan(Path("in/b.png"), "Kept")
    write_scan(Path("in/out/old.pdf"), "An earlier output")
    done = pipeocr("read", "in", "in/b.png.layout", "-o", "in/out", "-f", "text,layout", status=4)
    assert "another's output" in done.err
    assert "Kept" in Path("in/out/b.png.layout.txt").read_text()
    assert tree(Path("in/out")) == ["b.png.layout.txt", "b.png.txt", "old.pdf"]


def test_a_document_with_a_bad_page_leaves_no_output():
    small, large = Image.new("L", (99, 99), "white"), Image.new("L", (999, 999), "white")
    small.save("a.tif", save_all=True, append_images=[small, large, small])
    write_scan(Path("b.png"), "Fine")
    done = pipeocr("read", "a.tif", "b.png", "-o", "out", "-f", "text,pdf", "--max-side", 500, status=1)
    assert "a.tif, page 3: resource_limit_exceeded" in done.err
    assert tree(Path("out")) == ["b.png.pdf", "b.png.txt"]


def test_a_failed_export_keeps_the_pages_for_another_try():
    write_scan(Path("a.tif"), *sheets(2))
    done = pipeocr("read", "a.tif", "-o", "out", "-f", "pdf", "--max-export-bytes", 9, status=1)
    assert "a.tif, as pdf: resource_limit_exceeded" in done.err
    pipeocr(
        "read", "a.tif", "-o", "out", "-f", "pdf", "--resume", "--max-text-units", 1
    )  # no page would pass
    assert tree(Path("out")) == ["a.tif.pdf"]


@posix
def test_a_failed_write_leaves_nothing_to_be_taken_for_whole():
    import resource

    write_scan(Path("a.tif"), *sheets(4))

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    done = pipeocr("read", "a.tif", "-o", "out", "-f", "json", preexec_fn=small_files, status=4)
    assert "cannot write out/a.tif.json" in done.err
    assert tree(Path("out")) == []
    assert "cannot write" in pipeocr("read", "a.tif", "-o", "a.tif/out", status=4).err


@posix
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_resume_reads_only_what_a_stopped_run_left(stop, status):
    write_scan(Path("in/a.png"), "Done")
    Path("in/b.pdf").write_bytes(typed_pdf(*sheets(40), size=(100, 40)))
    write_scan(Path("in/c.png"), "Later")
    command = ["read", "in", "-o", "out", "--dpi", "120", "--workers", "2"]

    def journal():
        return next(
            (path for path in Path("out").glob(".*.pages") if path.read_bytes().count(b"\n") > 3), None
        )

    def heeding_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with running(PIPEOCR, *command, stderr=subprocess.PIPE, preexec_fn=heeding_ctrl_c) as batch:
        pages = eventually(journal)
        workers = batch.children()
        if stop != "SIGKILL":  # an orderly stop must not need the workers' help
            for worker in workers:
                worker.suspend()
        batch.send_signal(getattr(signal, stop))
        assert b"Traceback" not in batch.communicate()[1]
        assert batch.returncode == status
        eventually(lambda: gone(workers))
    assert len(workers) == min(usable_cpus(), 2)
    assert [name for name in tree(Path("out")) if not name.startswith(".")] == ["a.png.txt"]

    # Planted, to show that these are taken as they are; and a last line that was cut off.
    Path("out/a.png.txt").write_text("Planted\n")
    pages.write_bytes(pages.read_bytes().replace(b"Sheet 101", b"Planted") + b'{"page":')
    assert "1 already done, 2 left" in pipeocr(*command, "--resume").err
    assert tree(Path("out")) == ["a.png.txt", "b.pdf.txt", "c.png.txt"]
    assert Path("out/a.png.txt").read_text() == "Planted\n"
    assert texts(Path("out/b.pdf.txt").read_text()) == ["Planted", *sheets(40)[1:]]


def test_a_killed_worker_costs_no_page():
    write_scan(Path("a.tif"), *sheets(30))
    with running(PIPEOCR, "read", "a.tif", stdout=subprocess.PIPE) as batch:
        first = batch.stdout.readline()
        batch.children()[0].kill()
        assert texts((first + batch.stdout.read()).decode()) == sheets(30)
        assert batch.wait() == 0


class InstantExecutor:
    """Answers at once, and notes how far ahead of the output it is ever asked to work."""

    width = 2

    def __init__(self, pages):
        self.pages, self.reads, self.written, self.furthest = pages, 0, 0, 0

    def submit(self, work, document, urgent=False):
        future = Future()
        future.set_result(work(self, document.label))
        return future

    def inspect(self, source, password):
        return Inspection("pdf", self.pages)

    def read(self, source, options, page, **settings):
        self.reads += 1
        self.furthest = max(self.furthest, self.reads - self.written)
        return Result(page, self.pages, 1, 1, None, 0, f"{source} {page}", (), ())

    def expect(self, pages):
        pass

    def release(self, document):
        pass


@pytest.mark.parametrize(("files", "pages"), [(1, 2000), (2000, 1), (50, 40)])
def test_the_pages_held_in_memory_are_bounded_and_come_out_in_order(files, pages, capsys):
    executor = InstantExecutor(pages)

    class Counting(Report):
        def page(self, *_):
            executor.written += 1

    documents = [Document(f"{number}.pdf") for number in range(files)]
    report = Counting(quiet=True)
    Batch(
        executor, PageTasks(Options(), None, True), None, Stdout(["text"], Inputs(documents), report), report
    ).run()
    assert texts(capsys.readouterr().out) == [
        f"{n}.pdf {page}" for n in range(files) for page in range(pages)
    ]
    assert executor.width < executor.furthest <= 16 * executor.width
