"""`pipeocr models`: fetch, list and verify bundles."""

import argparse
from pathlib import Path

from pipeocr.bundles import DEFAULT_BUNDLE, install, model_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    fetch = parser.add_subparsers(required=True).add_parser("fetch")
    fetch.add_argument("bundle", nargs="?", default=DEFAULT_BUNDLE)
    fetch.add_argument("--from", dest="source", type=Path)
    fetch.add_argument("--models", type=Path)


def run(args: argparse.Namespace) -> int:
    install.fetch(args.bundle, args.models, args.source)
    print(f"{args.bundle} is installed in {model_folder(args.models)}")
    return 0
