"""Where a bundle's files lie, and their verified snapshots.

An installed file is named by its digest. So bundles share what they have in common, releases with
different int8 files share a folder, and two installers can only ever write the same bytes to one name.
"""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from pipeocr_protocol import OcrError

from . import manifest
from .files import read_regular
from .manifest import Dictionary, Original, Pin, Precision

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Snapshot:
    """Bytes that have been checked. Their file is never opened again."""

    data: bytes = field(repr=False)
    sha256: str


class File(Struct, frozen=True):
    role: str
    pin: Pin
    path: Path
    bundle: str
    # How to put the file right, for errors. Empty for a user's own file, which nothing can fetch.
    advice: str = ""

    @property
    def in_place(self) -> bool:
        return isinstance(self.pin, Original) and self.pin.path is not None

    @property
    def published(self) -> Original:
        """An original as its publisher offers it."""
        assert isinstance(self.pin, Original)
        return self.pin.inside if isinstance(self.pin, Dictionary) and self.pin.inside else self.pin

    def snapshot(self) -> Snapshot:
        subject, advice = f"the {self.role} of {self.bundle}", self.advice
        data = read_regular(self.path, self.pin.size + 1, subject, advice)
        if matches(data, self.pin):
            return Snapshot(data, self.pin.sha256)
        if len(data) == self.pin.size:
            fault = "does not have its pinned SHA-256"
        else:
            fault = f"is {'shorter' if len(data) < self.pin.size else 'longer'} than {self.pin.size:,} bytes"
        raise OcrError.of("model_integrity_failed", "load", f"{subject} {fault}{advice}")


class Layout:
    """One bundle's manifest, and the place of each of its files."""

    def __init__(self, bundle: Location, models: Location | None = None) -> None:
        self.manifest_path = manifest.locate(bundle)
        self.manifest = spec = manifest.read(self.manifest_path)
        self._models = models
        built_in = self.manifest_path.parent == manifest.BUILT_IN
        self.advice = f"; run `pipeocr models fetch {spec.name if built_in else 'MANIFEST'}`"
        self.detector = self._original("detector", spec.detector, ".onnx")
        self.recogniser = self._original("recogniser", spec.recogniser, ".onnx")
        self.dictionary = self._original("dictionary", spec.dictionary, ".txt") if spec.dictionary else None
        self.originals = [file for file in (self.detector, self.recogniser, self.dictionary) if file]
        self.int8: list[File] = []
        if spec.int8:
            self.int8 = [
                self._derived(self.detector, spec.int8.detector),
                self._derived(self.recogniser, spec.int8.recogniser),
            ]
        self.files = self.originals + self.int8

    def precision(self, wanted: Precision | None) -> Precision:
        if wanted == "int8" and not self.int8:
            raise OcrError.of("unavailable", "load", f"{self.manifest.name} has no int8 models; use fp32")
        return wanted or ("int8" if self.int8 else "fp32")

    def needed(self, precision: Precision | None) -> list[File]:
        """The detector, the recogniser and any dictionary that run at this precision."""
        if self.precision(precision) == "int8":
            return self.int8 + self.originals[2:]
        return self.originals

    def by_role(self, precision: Precision | None) -> dict[str, File]:
        """Every file that is loaded at this precision: those that are `needed`, and the reader's."""
        files = dict(zip(("detector", "recogniser", "dictionary"), self.needed(precision), strict=False))
        if reader := self.manifest.reader:
            path = manifest.beside(self.manifest_path, reader.path)
            files["reader"] = File("reader", reader, path, self.manifest.name, "; reinstall pipeocr")
        return files

    def _original(self, role: str, pin: Original, suffix: str) -> File:
        if pin.path:
            return File(role, pin, self.manifest_path.parent / pin.path, self.manifest.name)
        path = model_folder(self._models) / f"{role}-{pin.sha256[:16]}{suffix}"
        return File(role, pin, path, self.manifest.name, self.advice)

    def _derived(self, original: File, pin: Pin) -> File:
        # With the original's digest in the name, a manifest that swaps a model cannot run the old one's int8.
        name = f"{original.role}-{original.pin.sha256[:16]}-int8-{pin.sha256[:16]}.onnx"
        path = model_folder(self._models) / name
        return File(f"int8 {original.role}", pin, path, self.manifest.name, self.advice)


def model_folder(models: Location | None = None) -> Path:
    """The given folder, else $PIPEOCR_MODELS, else the user's cache."""
    if chosen := models or os.environ.get("PIPEOCR_MODELS"):
        return Path(os.path.expanduser(chosen))  # noqa: PTH111 (Path's own raises where there is no home)
    import platformdirs

    return platformdirs.user_cache_path("pipeocr", appauthor=False) / "models"


def matches(data: bytes, pin: Pin) -> bool:
    return len(data) == pin.size and hashlib.sha256(data).hexdigest() == pin.sha256
