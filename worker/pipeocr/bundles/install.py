"""Installing a bundle: gather its originals, derive its int8 files, and put each in place whole."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from pipeocr_protocol import OcrError

from . import files, manifest
from .manifest import Derived, Precision
from .store import File, Layout, Location, matches, model_folder


def ensure(
    bundle: Location,
    models: Location | None = None,
    offline: bool = False,
    precision: Precision | None = None,
) -> bool:
    """Fetch a bundle on first use; true if it did. Files that are present are left for `load` to check."""
    layout = Layout(bundle, models)
    if all(file.in_place or os.path.lexists(file.path) for file in layout.needed(precision)):
        return False
    if not offline:
        _say(f"First use of {layout.manifest.name}: fetching its models into {model_folder(models)}")
    return _complete(layout, layout.originals if precision == "fp32" else layout.files, None, offline)


def fetch(
    bundle: Location, models: Location | None = None, source: Path | None = None, *, offline: bool = False
) -> bool:
    """Install what is missing or damaged, from `source` or else the publisher. False if nothing was."""
    layout = Layout(bundle, models)
    return _complete(layout, layout.files, source, offline)


def fault(file: File) -> OcrError | None:
    try:
        file.snapshot()
    except OcrError as error:
        return error
    return None


def _complete(layout: Layout, every: list[File], source: Path | None, offline: bool) -> bool:
    installed = [file for file in every if not file.in_place]
    for file in every:
        if file.in_place:
            file.snapshot()  # the user's own file cannot be repaired: say what is wrong with it
    wanted = [file for file in installed if fault(file)]
    if originals := [file for file in wanted if file in layout.originals]:
        for file, data in _gather(layout, originals, source, offline):
            _write(file, data)
    for original, file in zip(layout.originals, layout.int8, strict=False):
        if file in wanted:
            _write(file, _derive(layout, original, file))
    for file in installed:
        files.sweep(file.path)
    return bool(wanted)


def _gather(
    layout: Layout, wanted: list[File], source: Path | None, offline: bool
) -> Iterable[tuple[File, bytes]]:
    from . import sources

    if offline and source is None:
        message = f"{layout.manifest.name} is not installed, and downloads are off{layout.advice}"
        raise OcrError.of("model_not_found", "load", message)
    _prepare(wanted[0].path.parent)
    return sources.gather(layout, wanted, source, _say)


def _derive(layout: Layout, original: File, file: File) -> bytes:
    from .int8 import derive

    assert isinstance(file.pin, Derived)
    _prepare(file.path.parent)
    _say(f"Deriving the {file.role}")
    path = manifest.beside(layout.manifest_path, file.pin.ranges)
    ranges = files.read_regular(path, 64 << 20, f"the file of ranges for the {file.role}")
    model = original.snapshot().data
    try:
        data: bytes = derive(model, ranges)
    except Exception:  # ranges that were measured on another model fail in any number of ways
        data = b""
    if not matches(data, file.pin):
        raise OcrError.of(
            "model_integrity_failed",
            "load",
            f"the {file.role} did not come out as the manifest of {file.bundle} pins it; the original"
            ' runs with precision fp32, and a manifest for other models should set "int8": null',
        )
    return data


def _prepare(folder: Path) -> None:
    """Find out before any download that the folder cannot be written."""
    import tempfile

    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(error) from None


def _write(file: File, data: bytes) -> None:
    try:
        files.write_whole(file.path, data)
    except OSError as error:
        raise _unwritable(error) from None


def _unwritable(error: OSError) -> OcrError:
    message = (
        f"the model folder cannot be written ({error.strerror}); --models or PIPEOCR_MODELS sets another"
    )
    return OcrError.of("unavailable", "load", message)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
