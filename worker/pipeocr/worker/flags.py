"""The worker's command line."""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from pipeocr.loaded import MOST_THREADS, Settings
from pipeocr_protocol import DEFAULT_LIMITS, Limits


class Flags(NamedTuple):
    settings: Settings
    host_pid: int | None
    host_folder: Path | None
    warm_with_page: bool


def parse() -> Flags:
    parser = argparse.ArgumentParser(
        description="Answers OCR requests from stdin on stdout, until stdin closes.",
        epilog="""example: echo '{"image":{"path":"page.png"}}' | python -B ocr_worker.py""",
        allow_abbrev=False,
        formatter_class=partial(argparse.HelpFormatter, width=100),  # asking the terminal takes 3 ms
    )
    add = parser.add_argument
    add("--bundle", default=Settings().bundle, help="a name or a manifest's path (default: %(default)s)")
    add("--models", type=Path, metavar="DIR", help="default: $PIPEOCR_MODELS, else the user's cache folder")
    add("--threads", type=positive, metavar="N", help="default: the CPUs that the process may use")
    add("--precision", choices=["int8", "fp32"], help="default: int8 where the bundle and provider have it")
    add("--provider", default="cpu", help="an ONNX Runtime execution provider (default: %(default)s)")
    warming = "what the first `info` runs: the models (the default), or a whole drawn page"
    add("--warm-up", choices=["models", "page"], help=warming)
    add("--host-pid", type=positive, metavar="PID", help="exit as soon as this process does")
    add("--host-folder", type=Path, metavar="DIR", help="the host's spool folder, to remove if the host dies")
    add = parser.add_argument_group("limits").add_argument
    for name, default in msgspec.structs.asdict(DEFAULT_LIMITS).items():
        flag = "--" + name.replace("_", "-")
        if isinstance(default, int):
            add(flag, type=positive, metavar="N", help=f"default: {default:,}")
        else:
            add(
                flag,
                type=lambda names: names.split(","),
                metavar="LIST",
                help=f"default: {','.join(default)}",
            )

    given = parser.parse_args()
    try:
        limits = msgspec.convert(given, Limits, from_attributes=True)
    except msgspec.ValidationError as error:
        parser.error(str(error))
    if (given.threads or 0) > MOST_THREADS:
        parser.error(f"--threads is at most {MOST_THREADS}")
    if given.host_folder and not given.host_pid:
        parser.error("--host-folder needs --host-pid")
    settings = Settings(
        bundle=given.bundle,
        models=given.models,
        threads=given.threads,
        precision=given.precision,
        provider=given.provider,
        limits=limits,
    )
    return Flags(settings, given.host_pid, given.host_folder, given.warm_up == "page")


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError
    return number
