"""`pipeocr read`: images, PDFs and folders in; text and other files out."""

import argparse
import os
import re
import signal
import sys
from contextlib import closing
from pathlib import Path

from pipeocr import __version__
from pipeocr.export import FORMATS
from pipeocr_host import WorkerConfig
from pipeocr_protocol import Limits, OcrError, Options, options_for_export

from . import flags, inputs
from .executor import Executor, LocalExecutor, PageTasks
from .exits import Exit, UsageError, complain
from .report import Report

# No flag takes the password itself, since every user of a machine can see a command line.
_PASSWORD_VARIABLE = "PIPEOCR_PDF_PASSWORD"
_EPILOG = """examples:
  pipeocr read receipt.png
  pipeocr read report.pdf --pages 1-3,7 --format md
  pipeocr read scans/ --format pdf,text --out searchable/ --resume
  pipeocr read meter.jpg --region 120,80,420,160 --allowlist 0123456789.

exit codes:
  0 all was read   1 an input failed   2 wrong arguments   3 models, an extra or the
  cluster are missing   4 an output could not be written   130 Ctrl-C   141 stdout closed"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] FILE..."
    parser.epilog, parser.formatter_class = _EPILOG, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument_group("input").add_argument
    add("files", nargs="+", metavar="FILE", help="an image, a PDF, a folder of them, or - for stdin")
    add("--pages", type=_pages, metavar="LIST", help="pages of each PDF or TIFF, from 1: 1-3,7 or 5-")
    add("--dpi", type=_dpi, metavar="N", help="render PDF pages at this resolution (default: the scan's own)")
    own_text = "auto takes a PDF's own text where it is true (the default); ignore reads only the pixels"
    add("--pdf-text", choices=["auto", "ignore"], help=own_text)
    password = f"its first line is the password of encrypted PDFs (default: ${_PASSWORD_VARIABLE})"
    add("--password-file", type=Path, metavar="FILE", help=password)
    add("--no-exif", dest="apply_exif", action="store_false", help="ignore a photo's EXIF orientation")

    add = parser.add_argument_group("output").add_argument
    choices = f"one or more of {', '.join(FORMATS)} (default: text)"
    add("-f", "--format", type=_formats, action="extend", metavar="LIST", help=choices)
    add("-o", "--out", type=Path, metavar="DIR", help="write a.png.txt and so on here, and not to stdout")
    add("--resume", action="store_true", help="with --out, do only what an earlier run left undone")
    add("--break-signatures", action="store_true", help="let --format pdf change a signed PDF")
    add("-q", "--quiet", action="store_true", help="no progress bar and no warnings")

    add = parser.add_argument_group("reading").add_argument
    add("-l", "--language", metavar="TAG", help="such as th, ara or eng+deu; it chooses the bundle")
    area = {"type": _area, "action": "append", "metavar": "AREA"}
    corners = "left,top,right,bottom in pixels, or a polygon's x,y,x,y,x,y...; may be repeated"
    add("--region", "--regions", dest="regions", help=f"read only inside this area: {corners}", **area)  # type: ignore[arg-type]
    add("--exclude", help="read nothing inside this area", **area)  # type: ignore[arg-type]
    add("--allowlist", metavar="CHARS", help="the only characters that the text can have")
    add("--min-confidence", type=float, metavar="P", help="leave out lines below this (default: 0.5)")
    add("--rotate", type=_turn, choices=["auto", "none", 0, 90, 180, 270], help="the page's clockwise turn")
    add("--order", choices=["reading", "position"], help="by columns and blocks, or plainly top to bottom")
    add("--words", choices=["measured", "line", "none"], help="a box for each word, for each line, or none")
    add("--characters", action="store_true", default=None, help="add each character's box to json")
    add("--tables", action="store_true", default=None, help="add tables and their cells to json")
    add(
        "--diagnostics",
        action="store_true",
        default=None,
        help="add timings, tiles and rejected lines to json",
    )

    group = parser.add_argument_group("models and workers")
    add = group.add_argument
    add("--bundle", metavar="NAME", help="see `pipeocr models list`; or a manifest's path")
    flags.add_worker_flags(group)
    add("--scheduler", metavar="ADDRESS", help="read on this Dask cluster")
    add(
        "--shared-files",
        action="store_true",
        help="the cluster sees the inputs at the same paths: send no bytes",
    )
    flags.add_limit_flags(parser, Limits())


def run(args: argparse.Namespace) -> int:
    _check(args)
    formats = list(dict.fromkeys(args.format or ["text"]))
    tasks = PageTasks(
        _options(args, formats),
        args.dpi,
        args.apply_exif,
        _password(args.password_file),
        args.break_signatures,
    )
    config = flags.worker_config(args, _bundle(args.bundle, args.language))
    _caution_if_untried(config.bundle)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(Exit.TERMINATED))

    with closing(Report(args.quiet)) as report:
        found = inputs.find(args.files, args.out, config.effective_limits, report.fail)
        if found.passed_over:
            report.note(
                f"files passed over, as they are not named like images or PDFs: {found.passed_over:,}"
            )
        if not found.documents:
            return report.exit
        with closing(_executor(args, config, found.documents, report)) as executor:
            # The first worker is loading by now, so these imports cost no time.
            from .batch import Batch
            from .folder import Folder
            from .outputs import Destination, Stdout

            destination: Destination
            if args.out:
                settings = repr((__version__, config.bundle, config.precision, tasks, args.pages))
                destination = Folder(args.out, formats, found, args.resume, settings)
            else:
                destination = Stdout(formats, found, report)
            Batch(executor, tasks, args.pages, destination, report).run()
        return report.exit


def _check(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise UsageError("--resume needs --out DIR")
    if args.shared_files and not args.scheduler:
        raise UsageError("--shared-files needs --scheduler ADDRESS")
    if args.workers and args.scheduler:
        raise UsageError("--workers is for this machine; a cluster has one worker for each Dask thread")


def _options(args: argparse.Namespace, formats: list[str]) -> Options:
    needed = Options()
    for format in formats:
        needed = needed.replaced_by(options_for_export(format))
    return needed.replaced_by(flags.gathered(args, Options))


def _password(file: Path | None) -> str | None:
    if not file:
        return os.environ.get(_PASSWORD_VARIABLE) or None
    try:
        return file.read_text("utf-8-sig").partition("\n")[0]
    except OSError as error:
        raise UsageError(f"--password-file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError("--password-file: the file must be in UTF-8") from None


def _bundle(named: str | None, language: str | None) -> str | None:
    if not language:
        return named
    from pipeocr.bundles import languages

    return languages.choose(language, [named] if named else None)


def _caution_if_untried(bundle: str | None) -> None:
    if bundle:
        from pipeocr.bundles import untried

        if untried.is_untried(bundle):
            complain(untried.caution(bundle))


def _executor(
    args: argparse.Namespace, config: WorkerConfig, documents: list[inputs.Document], report: Report
) -> Executor:
    if not args.scheduler:
        return LocalExecutor(config, args.offline, args.workers, documents)
    try:
        from .cluster import ClusterExecutor
    except ModuleNotFoundError:
        raise OcrError.missing_extra("cluster", "host") from None
    return ClusterExecutor(args.scheduler, config, args.offline, args.shared_files, report)


def _formats(text: str) -> list[str]:
    names = flags.comma_separated(text)
    if unknown := [name for name in names if name not in FORMATS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(FORMATS)}")
    return names


def _pages(text: str) -> inputs.PageRanges:
    try:
        return inputs.PageRanges.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _dpi(text: str) -> float:
    return flags.number(text, 1, 10_000)


def _turn(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _area(text: str) -> list[tuple[float, float]]:
    """A box or a polygon. Brackets are ignored, so a quad can be pasted from the JSON."""
    try:
        numbers = [float(part) for part in re.findall(r"[^\s,;\[\]()]+", text)]
    except ValueError:
        numbers = []
    if len(numbers) == 4:
        left, top, right, bottom = numbers
        if right > left and bottom > top:
            return [(left, top), (right, top), (right, bottom), (left, bottom)]
    elif len(numbers) >= 6 and len(numbers) % 2 == 0:
        return list(zip(numbers[::2], numbers[1::2], strict=True))
    raise argparse.ArgumentTypeError(
        "expected left,top,right,bottom, or three or more corners as x,y,x,y,x,y"
    )
