"""`pipeocr models`: fetch, list, verify and pin bundles."""

import argparse
import os
import re
import textwrap
from collections import Counter
from pathlib import Path

from pipeocr.bundles import DEFAULT_BUNDLE, install, languages, manifest, model_folder, names, untried
from pipeocr.bundles.store import Layout

from .bytecode import ensure_compiled
from .exits import Exit, UsageError, complain, exit_for

_BUNDLE = "a bundle's name, or the path of a manifest"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(name: str, summary: str, default: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        action.set_defaults(action=name)
        if default:
            action.add_argument(
                "bundles", nargs="*", metavar="BUNDLE", help=f"{_BUNDLE} (default: {default})"
            )
            action.add_argument(
                "--models", metavar="DIR", help="the model folder (default: $PIPEOCR_MODELS, else your cache)"
            )
        return action

    fetch = add("fetch", "download and install a bundle, or repair it", DEFAULT_BUNDLE)
    fetch.add_argument("--language", metavar="TAG", help="the bundle that `pipeocr read` picks for TAG")
    fetch.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help="use no network: find the files, whatever their names, in this folder or in wheels there",
    )
    fetch.epilog = (
        "The publisher's hub is tried first, then its wheel. PIPEOCR_MODEL_SOURCE=hub|wheel picks one."
    )

    listing = add("list", "show the bundles, and which are installed", "all built-in ones")
    listing.add_argument("--languages", action="store_true", help="show each bundle's languages too")
    listing.add_argument("--files", action="store_true", help="show each file's size, digest and address too")

    add("verify", "check the size and SHA-256 of every file", "all installed ones")

    pin = add("pin", "check your own models and write a manifest for them", "")
    pin.add_argument("--detector", required=True, type=Path, metavar="ONNX", help="a DB text detector")
    pin.add_argument(
        "--recogniser", "--recognizer", required=True, type=Path, metavar="ONNX", help="a CTC recogniser"
    )
    pin.add_argument(
        "--dictionary",
        type=Path,
        metavar="FILE",
        help="one entry a line, or Paddle's inference.yml (default: the recogniser's own table, else the"
        " inference.yml beside it)",
    )
    pin.add_argument("-o", "--output", required=True, type=Path, metavar="JSON", help="the manifest to write")
    pin.add_argument(
        "--like",
        default=DEFAULT_BUNDLE,
        metavar="BUNDLE",
        help="take the thresholds and other settings of this bundle (default: %(default)s)",
    )
    pin.add_argument("--name", help="the bundle's name (default: the manifest's file name)")
    pin.add_argument("--force", action="store_true", help="replace an existing manifest")


def run(args: argparse.Namespace) -> int:
    return {"fetch": _fetch, "list": _list, "verify": _verify, "pin": _pin}[args.action](args)


def _fetch(args: argparse.Namespace) -> int:
    chosen = [languages.choose(args.language)] if args.language or not args.bundles else []
    for bundle in dict.fromkeys(args.bundles + chosen):
        if untried.is_untried(bundle):
            complain(untried.caution(bundle))
        changed = install.fetch(bundle, args.models, args.source)
        print(f"{bundle} is {'now' if changed else 'already'} installed in {model_folder(args.models)}")
    ensure_compiled()
    return Exit.OK


def _list(args: argparse.Namespace) -> int:
    layouts = {bundle: Layout(bundle, args.models) for bundle in args.bundles or names()}
    width = max(len("BUNDLE"), *(len(layout.manifest.name) for layout in layouts.values()))
    row = f"{{:{width}}}  {{:9}}  {{:9}}  {{:>3}}  {{}}".format
    print(row("BUNDLE", "INSTALLED", "PRECISION", "MB", "DESCRIPTION"))
    for bundle, layout in layouts.items():
        spec = layout.manifest
        installed = "yes" if all(os.path.lexists(file.path) for file in layout.files) else "no"
        megabytes = round(sum(file.pin.size for file in layout.files) / 1e6)
        about = spec.description + (" (untested: never run)" if untried.is_untried(bundle) else "")
        print(row(spec.name, installed, layout.precision(None), megabytes, about).rstrip())
        if args.languages:
            tags = "(those of its dictionary)" if spec.languages is None else " ".join(spec.languages)
            print(textwrap.indent(textwrap.fill(tags, 96, break_on_hyphens=False), "    "))
        for file in layout.originals if args.files else ():
            pin = file.published
            print(f"    {file.role}: {pin.size:,} bytes, SHA-256 {pin.sha256}\n      {pin.url or file.path}")
    print(f"\nModel folder: {model_folder(args.models)}")
    return Exit.OK


def _verify(args: argparse.Namespace) -> int:
    code = Exit.OK
    for bundle in args.bundles or _begun(args.models) or [DEFAULT_BUNDLE]:
        layout = Layout(bundle, args.models)
        faults = {file.path: fault for file in layout.files if (fault := install.fault(file))}
        for path, fault in faults.items():
            complain(f"{path}: {fault}")
            code = exit_for(fault.code)
        total = len(layout.files)
        print(f"{bundle}: " + (f"{len(faults)} of {total} files failed" if faults else f"{total} files ok"))
    return code


def _begun(models: str | None) -> list[str]:
    """The built-in bundles that have a file in the folder which no other bundle accounts for."""
    paths = {name: [file.path for file in Layout(name, models).files] for name in names()}
    users = Counter(path for own in paths.values() for path in own)
    return [name for name, own in paths.items() if any(users[p] == 1 and os.path.lexists(p) for p in own)]


def _pin(args: argparse.Namespace) -> int:
    from pipeocr.bundles.pin import pin

    if args.name is not None and not re.match(manifest.NAME, args.name):
        raise UsageError("--name takes up to 64 ASCII letters, digits, dots, hyphens and underscores")
    if args.output.is_dir():
        raise UsageError(f"{args.output} is a folder; --output names the manifest's file")
    if os.path.lexists(args.output) and not args.force:
        raise UsageError(f"{args.output} exists; --force replaces it")
    try:
        pin(args.output, args.detector, args.recogniser, args.dictionary, like=args.like, name=args.name)
    except OSError as error:
        complain(f"{args.output} cannot be written: {error.strerror}")
        return Exit.CANNOT_WRITE
    print(f"Wrote {args.output}. Use it with: pipeocr read --bundle {args.output} IMAGE")
    return Exit.OK
