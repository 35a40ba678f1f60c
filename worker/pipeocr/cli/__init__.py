"""The `pipeocr` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from .exits import Exit, UsageError, complain, exit_for

COMMANDS = {
    "read": "read the text of images, PDFs and folders",
    "serve": "run an HTTP server for LiteParse, scripts and browsers",
    "models": "fetch, list and verify model bundles",
    "doctor": "check this installation",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        complain("interrupted")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python fails again, aloud, when it flushes stdout on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.CLOSED_STDOUT


def _run(arguments: Sequence[str]) -> int:
    from pipeocr_protocol import OcrError

    args = _parser(arguments).parse_args(arguments)
    try:
        return int(args.run(args))
    except UsageError as error:
        complain(error)
        return Exit.USAGE
    except OcrError as error:
        complain(error)
        return exit_for(error.code)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pipeocr",
        description="Local OCR. Start with: pipeocr read scan.png",
        epilog="Run `pipeocr COMMAND --help` for a command's options.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the command in use is imported, so none pays for another's libraries.
        if arguments and arguments[0] == name:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"pipeocr {version('pipeocr')}")
        parser.exit()
