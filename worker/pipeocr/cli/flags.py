"""The flags that `read` and `serve` share: how to start a worker, and its limits."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeocr_host import WorkerConfig
from pipeocr_protocol import DEFAULT_LIMITS, Limits

from .exits import UsageError

T = TypeVar("T")


def add_worker_flags(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "--models",
        type=Path,
        metavar="DIR",
        help="the model folder (default: $PIPEOCR_MODELS, else your cache)",
    )
    add("--offline", action="store_true", help="fail if the bundle is not installed, and never download it")
    add("--precision", choices=["int8", "fp32"], help="default: int8 where the bundle and provider have it")
    add("--provider", metavar="NAME", help="an ONNX Runtime execution provider (default: cpu)")
    add("--workers", type=positive, metavar="N", help="worker processes (default, and at most: one a core)")
    add(
        "--threads",
        type=positive,
        metavar="N",
        help="threads in each worker (default: its share of the cores)",
    )


def add_limit_flags(parser: argparse.ArgumentParser, preset: Limits) -> None:
    """A flag for every limit. `preset` holds those whose default is not the worker's own."""
    group = parser.add_argument_group("limits, each for one page")
    for name, value in msgspec.structs.asdict(DEFAULT_LIMITS.replaced_by(preset)).items():
        flag, default = "--" + name.replace("_", "-"), getattr(preset, name)
        if isinstance(value, int):
            group.add_argument(flag, type=positive, metavar="N", default=default, help=f"default: {value:,}")
        else:
            accepted = f"the input formats to accept (default: {','.join(value)})"
            group.add_argument(flag, type=comma_separated, metavar="LIST", help=accepted)


def worker_config(args: argparse.Namespace, bundle: str | None) -> WorkerConfig:
    return WorkerConfig(
        bundle=bundle,
        models=args.models,
        threads=args.threads,
        precision=args.precision,
        provider=args.provider,
        limits=gathered(args, Limits),
    )


def gathered(args: argparse.Namespace, kind: type[T]) -> T:
    """The flags that are named after a struct's fields, checked as the worker will check them."""
    try:
        return msgspec.convert(args, kind, from_attributes=True)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        raise UsageError(f"--{field.rstrip('`').partition('[')[0].replace('_', '-')}: {problem}") from None


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number, 1 or more")
    return int(text)


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def number(text: str, least: float, most: float) -> float:
    with suppress(ValueError):
        if least <= float(text) <= most:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number from {least:g} to {most:g}")
