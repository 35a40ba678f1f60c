"""One input at a time: flags, formats, errors and exit codes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pikepdf
import pytest
from PIL import Image

from pipeocr import __version__
from pipeocr.cli import main
from pipeocr_protocol import Limits, Options
from support.commands import PIPEOCR, RECEIPT, pipeocr, sheets, texts, write_scan
from support.drawing import encoded, page_of
from support.files import typed_pdf
from support.manual import examples
from support.toolchains import run

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and names")


def test_the_example_is_read_with_nothing_on_stderr():
    done = pipeocr("read", RECEIPT)
    assert done.out.startswith("Harbour Lane Bakery\n")
    assert "Café crème 2.90\n" in done.out
    assert "Total 15.65\n" in done.out
    assert done.err == ""


def test_json_from_stdin_is_the_protocols_result(engine):
    image = encoded(page_of("Total 4.50"))
    done = pipeocr("read", "-", "--format", "json", input=image)
    assert done.stdout == msgspec.json.encode(engine.read(image)) + b"\n"


def test_help_has_a_flag_for_every_option_and_limit():
    assert pipeocr("--version").out == f"pipeocr {__version__}\n"
    manual = pipeocr("read", "--help").out
    for field in Options.__struct_fields__ + Limits.__struct_fields__:
        assert f"--{field.replace('_', '-')}" in manual


def test_options_reach_the_worker():
    page_of("First 111", "Second 2O2", "Third 333").save("page.png")
    flags = ["--region", "110,68,400,160", "--exclude", "[[0,112],[400,112],[400,160],[0,160]]"]
    flags += ["--allowlist", "0123456789", "--characters", "--diagnostics", "--rotate", "0"]
    result = json.loads(pipeocr("read", "-f", "json", "page.png", *flags, "--min-confidence", "0").out)
    assert result["text"].endswith("202")
    assert "111" not in result["text"] and "333" not in result["text"]
    assert result["blocks"][0]["lines"][0]["words"][0]["characters"]
    assert result["diagnostics"]["timings_ms"]


def test_text_that_cannot_be_read_is_announced_on_stderr():
    page_of("Order 66", "ירושלים היא עיר עתיקה מאוד", "היום מזג האוויר נעים").save("mixed.png")
    done = pipeocr("read", "mixed.png")
    assert "Order 66" in done.out
    assert "mixed.png: warning: " in done.err


def test_pages_and_dpi():
    Path("typed.pdf").write_bytes(typed_pdf(*sheets(5)))
    done = pipeocr("read", "typed.pdf", "--pages", "4-9,1,2-2,4", "--dpi", "144", "-f", "json")
    pages = [json.loads(line) for line in done.out.splitlines()]
    assert [(page["page"], page["text"]) for page in pages] == [(n, sheets(5)[n]) for n in (0, 1, 3, 4)]
    assert {page["width"] for page in pages} == {400}
    assert "past the last page, which is 5" in done.err
    assert "past the last page" in pipeocr("read", "typed.pdf", "--pages", "6-", status=1).err


def test_every_page_is_read_whatever_the_file_is_called():
    write_scan(Path("fax.tif"), *sheets(3)).rename("fax.png")
    assert texts(pipeocr("read", "fax.png").out) == sheets(3)


def test_a_binary_format_goes_to_a_redirected_stdout():
    done = pipeocr("read", "-", "-f", "pdf", input=write_scan(Path("scan.pdf"), *sheets(2)).read_bytes())
    Path("out.pdf").write_bytes(done.stdout)
    with pikepdf.open("out.pdf") as document:
        assert len(document.pages) == 2
        assert all(b"3 Tr" in form.read_bytes() for form in document.objects if is_layer(form))
        assert any(map(is_layer, document.objects))


def is_layer(stream):
    return (
        isinstance(stream, pikepdf.Stream)
        and stream.get("/Subtype") != "/Image"
        and b"BT" in stream.read_bytes()
    )


def test_each_bad_input_is_named_with_its_cause():
    Path("cut.png").write_bytes(RECEIPT.read_bytes()[:2000])
    Path("locked.pdf").write_bytes(typed_pdf("Secret", encryption=pikepdf.Encryption(user="u", owner="o")))
    Path("empty").mkdir()
    Image.new("L", (900, 900), "white").save("big.png")
    write_scan(Path("good.png"), "Still here")
    names = ["cut.png", "absent.png", "locked.pdf", "big.png", "empty", "good.png"]
    done = pipeocr("read", *names, "--max-pixels", "500000", status=1)
    assert done.out == "Still here\n"
    causes = dict(line.removeprefix("pipeocr: ").split(": ", 1) for line in done.err.splitlines()[:-1])
    assert causes["cut.png"].startswith("invalid_image")
    assert causes["locked.pdf"].startswith("encrypted_document")
    assert "max_pixels" in causes["big.png"]
    assert "no images" in causes["empty"]
    assert "absent.png" in causes
    assert done.err.endswith("5 inputs failed\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format text,json", "--out"),
        ("--format docx", "'docx' is not one of"),
        ("--resume", "--out"),
        ("--pages 0", "count from 1"),
        ("--pages 3-1", "upwards"),
        ("--region 9,9,1,1", "left,top,right,bottom"),
        ("--min-confidence 50", "--min-confidence"),
        ("--formats png,svg", "--formats"),
        ("--workers 0", "1 or more"),
        ("--dpi nan", "--dpi"),
        ("--language xx", "no bundle knows"),
        ("--language th --bundle ppocrv6-small", "ppocrv5-thai"),
    ],
)
def test_wrong_arguments(flags, message, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    try:
        status = main(["read", str(RECEIPT), *flags.split()])
    except SystemExit as exit:
        status = exit.code
    assert status == 2
    assert message in capsys.readouterr().err


def test_language_chooses_the_bundle_and_offline_never_fetches_it():
    done = pipeocr("read", RECEIPT, RECEIPT, "--language", "th", "--offline", "--models", "none", status=3)
    assert done.err.count("ppocrv5-thai is not installed") == 1
    assert done.out == ""


def test_first_use_completes_the_bundle_and_says_so(models):
    shutil.copytree(models, "mine", copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("*int8*"))
    done = pipeocr("read", write_scan(Path("a.png"), "Hello"), "--models", "mine")
    assert done.out == "Hello\n"
    assert "First use of ppocrv6-small" in done.err


def test_a_worker_that_cannot_load_ends_the_batch_with_one_message():
    done = pipeocr("read", RECEIPT, RECEIPT, RECEIPT, "--provider", "nonesuch", status=3)
    assert len(done.err.splitlines()) == 1


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("uvicorn", ["serve"], "server"),
        ("distributed", ["read", RECEIPT, "--scheduler", "127.0.0.1:1"], "cluster"),
    ],
)
def test_a_missing_extra_gives_the_command_that_installs_it(module, arguments, extra):
    script = f"import sys; sys.modules[{module!r}] = None; import pipeocr.__main__"
    assert f'pip install "pipeocr[{extra}]"' in run(sys.executable, "-c", script, *arguments, status=3).stderr


@posix
def test_pipes_devices_and_names_that_are_not_unicode():
    write_scan(Path("a.png"), "Piped")
    write_scan(Path(os.fsdecode(b"caf\xe9.png")), "Named")
    os.mkfifo("silent")
    script = f"{PIPEOCR} read <(cat a.png) /dev/stdin caf*.png silent /dev/zero < a.png"
    done = run("bash", "-c", script, status=1)
    assert texts(done.stdout) == ["Piped", "Piped", "Named"]
    assert "silent: the input is empty" in done.stderr
    assert "/dev/zero: not a regular file" in done.stderr


@posix
def test_a_closed_or_full_stdout():
    image = write_scan(Path("a.png"), "Hello")
    reading, writing = os.pipe()
    os.close(reading)
    assert pipeocr("read", image, stdout=writing, status=141).err == ""
    os.close(writing)
    assert "stdout is closed" in run("bash", "-c", f"{PIPEOCR} read a.png >&-", status=4).stderr
    if Path("/dev/full").exists():
        with Path("/dev/full").open("wb") as full:
            assert "No space left" in pipeocr("read", image, stdout=full, status=4).err


@posix
def test_a_terminal_gets_a_progress_bar_and_stdout_gets_only_results():
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    done = pipeocr("read", write_scan(Path("a.tif"), *sheets(3)), stderr=terminal)
    assert texts(done.out) == sheets(3)
    assert b"%|" in os.read(screen, 65536)
    binary = pipeocr("read", "a.tif", "-f", "pdf", stdout=terminal, stderr=subprocess.PIPE, status=2)
    assert "binary" in binary.err
    os.close(screen), os.close(terminal)


def test_the_manual():
    shutil.copy(RECEIPT, "receipt.png")
    write_scan(Path("report.pdf"), *sheets(7))
    write_scan(Path("scans/2026/letter.jpg"), "Dear reader")
    done = run("bash", "-euc", "".join(examples("cli.md")))
    assert "Harbour Lane Bakery" in done.stdout and "Sheet 107" in done.stdout
    assert done.stdout.endswith("\n15.65\n")
    assert Path("searchable/2026/letter.jpg.txt").read_text() == "Dear reader\n"


def test_an_untested_bundle_says_so():
    done = pipeocr("read", RECEIPT, "--language", "th", "--offline", "--models", "none", status=3)
    assert "ppocrv5-thai is untested" in done.err


def test_a_password_comes_from_a_file_or_the_environment_and_is_never_shown():
    with pikepdf.open(write_scan(Path("plain.pdf"), *sheets(2))) as pdf:
        pdf.save("a.pdf", encryption=pikepdf.Encryption(user="sé same", owner="other"))
    Path("secret").write_text("sé same\r\n", encoding="utf-8-sig", newline="")
    pipeocr("read", "a.pdf", "--password-file", "secret", "-f", "text,pdf", "-o", "out")
    assert texts(Path("out/a.pdf.txt").read_text()) == sheets(2)
    wrong = pipeocr("read", "a.pdf", env=os.environ | {"PIPEOCR_PDF_PASSWORD": "guess"}, status=1)
    assert "encrypted_document" in wrong.err and "guess" not in wrong.err
    right = pipeocr("read", "a.pdf", "--pages", 2, env=os.environ | {"PIPEOCR_PDF_PASSWORD": "sé same"})
    assert texts(right.out) == sheets(2)[1:]
    assert "--password-file" in pipeocr("read", "a.pdf", "--password-file", "absent", status=2).err
