"""A bundle's manifest: which files it has, where they come from, and the profile that they run with."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Final, Literal

import msgspec

from pipeocr.values.profile import Profile
from pipeocr_protocol import OcrError

from .files import read_regular

DEFAULT_BUNDLE = "ppocrv6-small"
MANIFEST_VERSION: Final = 1
MAX_FILE_BYTES = (1 << 31) - 1  # an ONNX file cannot be larger

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the manifests inside the package; a checkout has them at its top level.
BUILT_IN = _PACKAGE / "_data/models" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent.parent / "models"

NAME = r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z"
_MAX_BYTES = 1 << 20
_MAX_PARTS = 32  # also what ends a circle of `extends`

Precision = Literal["int8", "fp32"]
RelativePath = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]+\Z")]


class Pin(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What identifies a file. Where it came from does not."""

    size: Annotated[int, msgspec.Meta(ge=1, le=MAX_FILE_BYTES)]
    sha256: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-fA-F]{64}\Z")]

    def __post_init__(self) -> None:
        # PowerShell prints digests in capitals.
        msgspec.structs.force_setattr(self, "sha256", self.sha256.lower())


class Original(Pin, frozen=True, kw_only=True):
    url: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://[!-~]+\Z")] | None = None
    # Read in place, from the manifest's folder, and never installed.
    path: RelativePath | None = None


class Dictionary(Original, frozen=True, kw_only=True):
    """One entry a line."""

    # Paddle publishes a dictionary only inside an inference.yml: installing takes it out.
    inside: Original | None = None


class Derived(Pin, frozen=True, kw_only=True):
    ranges: RelativePath


class Wheel(Pin, frozen=True, kw_only=True):
    requirement: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9][\w.-]*==[\w.]+\Z")]


class Int8(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    detector: Derived
    recogniser: Derived


class Reader(Pin, frozen=True, kw_only=True):
    """A small model that reads before the recogniser. It is part of pipeocr, or beside the manifest."""

    path: RelativePath
    # The SHA-256 of the recogniser that it works with.
    recogniser: str
    # Those that it adds to the recogniser's.
    languages: tuple[str, ...] = ()


class Manifest(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    manifest_version: Literal[1]
    name: Annotated[str, msgspec.Meta(pattern=NAME)]
    description: str = ""
    licence: str = ""
    detector: Original
    recogniser: Original
    # Without one, the recogniser's own character table is the dictionary.
    dictionary: Dictionary | None = None
    wheel: Wheel | None = None
    int8: Int8 | None = None
    reader: Reader | None = None
    # Without a list, they are worked out from the dictionary.
    languages: tuple[str, ...] | None = None
    profile: Profile

    def __post_init__(self) -> None:
        # A manifest that extends another, and swaps its recogniser, leaves the reader behind.
        if self.reader and self.reader.recogniser != self.recogniser.sha256:
            msgspec.structs.force_setattr(self, "reader", None)
        if self.reader and self.languages is not None:
            msgspec.structs.force_setattr(
                self, "languages", tuple(sorted({*self.languages, *self.reader.languages}))
            )


def names() -> list[str]:
    """The built-in bundles, the default one first."""
    found = (path.stem for path in BUILT_IN.glob("*.json"))
    return sorted(found, key=lambda name: (name != DEFAULT_BUNDLE, name))


def locate(bundle: str | os.PathLike[str]) -> Path:
    """The manifest of a built-in bundle, or else the one at this path."""
    text = os.fspath(bundle)
    if re.match(NAME, text) and (path := BUILT_IN / f"{text}.json").is_file():
        return path
    if os.path.lexists(text):
        return Path(text).absolute()
    raise OcrError.of(
        "model_not_found", "load", f"the bundle is neither a manifest file nor one of {', '.join(names())}"
    )


def beside(manifest: Path, relative: str) -> Path:
    """A part that a manifest names: in its own folder, or else among the built-in ones."""
    own = manifest.parent / relative
    return own if os.path.lexists(own) else BUILT_IN / relative


def read(path: Path) -> Manifest:
    try:
        fields = _flatten(path, path, [])
        version = fields.get("manifest_version")
        if isinstance(version, int) and version > MANIFEST_VERSION:
            raise ValueError(f"it has version {version}, which needs a later release of pipeocr")
        return msgspec.convert(fields, Manifest)
    except UnicodeError:
        raise _invalid("it is not UTF-8") from None
    except RecursionError:
        raise _invalid("it is nested too deeply") from None
    except (ValueError, msgspec.MsgspecError) as error:
        raise _invalid(str(error)[:300]) from None


def _invalid(reason: str) -> OcrError:
    return OcrError.of("model_integrity_failed", "load", f"the manifest is not valid: {reason}")


def _flatten(path: Path, manifest: Path, seen: list[Path]) -> dict[str, Any]:
    """This file's fields, laid over those of the parts that it extends, in order."""
    subject = "a part that the manifest extends" if seen else "the manifest"
    seen.append(path)
    if len(seen) > _MAX_PARTS:
        raise ValueError(f"`extends` goes round in a circle, or through more than {_MAX_PARTS} parts")
    data = read_regular(path, _MAX_BYTES + 1, subject)
    if len(data) > _MAX_BYTES:
        raise ValueError(f"it has more than {_MAX_BYTES:,} bytes")
    own = msgspec.json.decode(data.decode("utf-8-sig"), type=dict[str, Any])
    fields: dict[str, Any] = {}
    for part in msgspec.convert({"extends": own.pop("extends", [])}, _Extension).extends:
        fields = _merge(fields, _flatten(beside(manifest, part), manifest, seen))
    return _merge(fields, own)


class _Extension(msgspec.Struct):
    extends: list[RelativePath]


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Objects merge field by field, except that a pinned file is replaced whole."""
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict) and "sha256" not in value
        merged[key] = _merge(base[key], value) if nested else value
    return merged
