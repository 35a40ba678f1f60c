"""The `pipeocr` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import gc
import importlib
import io
import sys
from collections.abc import Sequence

from pipeocr import __version__

from .exits import (
    CannotWrite,
    Exit,
    UsageError,
    complain,
    discard_stdout,
    exit_for,
    is_closed_pipe,
    writing_stdout,
)

COMMANDS = {
    "read": "read the text of images, PDFs and folders",
    "serve": "run an HTTP server for LiteParse, scripts and browsers",
    "models": "fetch, list and verify model bundles",
    "doctor": "check this installation",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        # Windows would otherwise use a code page for a pipe, and fail on most names and text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        complain("interrupted")
        return Exit.INTERRUPTED
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        discard_stdout()
        return Exit.CLOSED_STDOUT
    finally:
        gc.freeze()  # or Python would search every object for cycles on its way out


def _run(arguments: Sequence[str]) -> int:
    # Imports make many objects and next to no garbage, and the worker cannot start until they are done.
    gc.disable()
    try:
        from pipeocr_protocol import OcrError

        args = _parse(arguments)
    finally:
        gc.freeze()
        gc.enable()
    try:
        status = int(args.run(args))
        if sys.stdout:
            with writing_stdout():
                sys.stdout.flush()  # here, where a closed pipe is still ours to handle
        return status
    except UsageError as error:
        complain(error)
        return Exit.USAGE
    except CannotWrite as error:
        complain(error)
        return Exit.CANNOT_WRITE
    except OcrError as error:
        complain(error)
        if error.code == "worker_start_failed":
            complain("`pipeocr doctor` may say why")
        return exit_for(error.code)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pipeocr",
        description="Local OCR. Start with: pipeocr read scan.png",
        epilog="Run `pipeocr COMMAND --help` for a command's options.",
    )
    parser.add_argument(
        "--version", action="version", version=f"pipeocr {__version__}", help="show the version and exit"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence, allow_abbrev=False)
        # Only the command in use is imported, so none pays for another's libraries.
        if arguments and arguments[0] == name:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            # Files may come between the options, though argparse then loses sight of a `--`.
            intermixed = name == "read" and "--" not in arguments
            parse = command.parse_intermixed_args if intermixed else command.parse_args
            return parse(arguments[1:])
    return parser.parse_args(arguments)
