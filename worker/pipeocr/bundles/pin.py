"""Writing a manifest for a user's own detector and recogniser, once they have been seen to work."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipeocr.inference.session import Session
from pipeocr_protocol import OcrError

from . import dictionary, languages, manifest
from .files import read_regular, write_whole
from .manifest import DEFAULT_BUNDLE, MANIFEST_VERSION, MAX_FILE_BYTES, Dictionary, Manifest, Original
from .store import Location


def pin(
    output: Path,
    detector: Path,
    recogniser: Path,
    dictionary_file: Path | None = None,
    *,
    like: Location = DEFAULT_BUNDLE,
    name: str | None = None,
) -> Manifest:
    """Write the manifest at `output`, with the profile of `like`, and the dictionary beside it."""
    profile = manifest.read(manifest.locate(like)).profile
    detector_data = read_regular(detector, MAX_FILE_BYTES, "the detector")
    recogniser_data = read_regular(recogniser, MAX_FILE_BYTES, "the recogniser")
    _check_detector(detector_data)
    classes = _check_recogniser(recogniser_data, profile.recognition.height)
    characters = _characters(dictionary_file, recogniser, recogniser_data, classes)

    lines = dictionary.to_lines(characters)
    lines_path = output.with_suffix(".dictionary.txt")
    recognition = msgspec.structs.replace(profile.recognition, classes=classes)
    pinned = Manifest(
        manifest_version=MANIFEST_VERSION,
        name=name or re.sub("[^A-Za-z0-9._]+", "-", output.stem).strip("-._")[:64] or "own",
        detector=Original(**_place(detector, detector_data, output)),
        recogniser=Original(**_place(recogniser, recogniser_data, output)),
        dictionary=Dictionary(**_place(lines_path, lines, output)),
        languages=languages.written_with(characters),
        # Written out in full, so that tuning a built-in profile never changes this bundle.
        profile=msgspec.structs.replace(profile, recognition=recognition),
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    write_whole(lines_path, lines)
    write_whole(output, msgspec.json.format(msgspec.json.encode(pinned)) + b"\n")
    return pinned


def _place(path: Path, data: bytes, output: Path) -> dict[str, Any]:
    """Relative, so that the manifest and its models can move together."""
    absolute = path.parent.resolve() / path.name
    if absolute.drive == (folder := output.parent.resolve()).drive:
        absolute = Path(os.path.relpath(absolute, folder))
    return {"size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "path": absolute.as_posix()}


def _check_detector(model: bytes) -> None:
    contract = "map float32 [1, 3, height, width], of any size, to probabilities [1, 1, height, width]"
    shapes = [(1, 3, 64, 96), (1, 3, 96, 64)]
    for shape, output in zip(shapes, _try(model, "detector", contract, shapes), strict=True):
        if output.shape != (1, 1, *shape[2:]):
            raise _refusal(f"the detector must {contract}; for {list(shape)} it gave {list(output.shape)}")


def _check_recogniser(model: bytes, height: int) -> int:
    """Its number of classes."""
    contract = f"map float32 [n, 3, {height}, width], of any width, to probabilities [n, steps, classes]"
    shapes = [(1, 3, height, 160), (2, 3, height, 320)]
    outputs = _try(model, "recogniser", contract, shapes)
    for shape, output in zip(shapes, outputs, strict=True):
        if output.ndim != 3 or len(output) != shape[0]:
            raise _refusal(f"the recogniser must {contract}; for {list(shape)} it gave {list(output.shape)}")
        if not np.allclose(output.sum(axis=2), 1, atol=0.01):
            raise _refusal(f"the recogniser must {contract}; its classes do not add up to 1 at each step")
    return int(outputs[0].shape[2])


def _try(model: bytes, role: str, contract: str, shapes: Sequence[tuple[int, ...]]) -> list[NDArray[Any]]:
    try:
        session = Session(model, "load")
    except OcrError:
        raise _refusal(f"the {role} is not an ONNX model with its weights in the same file") from None
    outputs = []
    for shape in shapes:
        try:
            output = np.asarray(session.run(np.zeros(shape, np.float32))[0])
        except OcrError:
            raise _refusal(f"the {role} must {contract}; it does not run on {list(shape)}") from None
        if output.dtype != np.float32 or not np.all((output >= 0) & (output <= 1)):
            raise _refusal(f"the {role} must {contract}; its output is not float32 from 0 to 1")
        outputs.append(output)
    return outputs


def _characters(given: Path | None, recogniser: Path, model: bytes, classes: int) -> tuple[str, ...]:
    try:
        own = dictionary.from_model(model)
    except ValueError:
        own = None
    if given is None and own is not None:
        characters = own
    else:
        path, advice = (
            (given, "") if given else (recogniser.with_name("inference.yml"), "; give --dictionary")
        )
        try:
            characters = dictionary.from_file(read_regular(path, 64 << 20, "the dictionary", advice))
        except ValueError as error:
            raise _refusal(f"the dictionary cannot be used: {error}") from None
    if characters[-1:] == (" ",) and len(characters) + 1 == classes:
        characters = characters[:-1]  # the space is appended exactly once
    if len(characters) + 2 != classes:
        raise _refusal(
            f"the recogniser has {classes:,} classes, but a blank, the dictionary's {len(characters):,}"
            f" entries and a space make {len(characters) + 2:,}"
        )
    if own not in (None, characters):
        raise _refusal("the dictionary differs from the recogniser's own character table")
    return characters


def _refusal(message: str) -> OcrError:
    return OcrError.of("model_integrity_failed", "load", message)
