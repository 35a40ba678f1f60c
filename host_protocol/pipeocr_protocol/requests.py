"""What a host may ask. Unknown fields are refused by name."""

from typing import Annotated, Any, Literal, Self

import msgspec

from .limits import Format, Limits, Positive
from .results import Confidence, Result, Rotation

PixelFormat = Literal["gray8", "rgb8", "bgr8", "rgba8"]
ExportFormat = Literal["text", "json", "layout", "md", "tsv", "hocr", "alto", "pdf", "csv", "overlay"]
RequestId = int | Annotated[str, msgspec.Meta(max_length=1000)]
Position = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Polygon = Annotated[tuple[tuple[Position, Position], ...], msgspec.Meta(min_length=3, max_length=1000)]
Polygons = Annotated[tuple[Polygon, ...], msgspec.Meta(max_length=1000)]


class _Message(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Pixels(_Message, frozen=True):
    """The shape of a payload of raw pixels."""

    format: PixelFormat
    width: Positive
    height: Positive
    # Bytes from one row to the next; by default, rows are packed.
    stride: Positive | None = None


class RawPixels(msgspec.Struct, frozen=True):
    """Decoded pixels in any buffer, such as bytes or a memory map, for `Engine` and the Python host."""

    data: Any
    format: PixelFormat
    width: int
    height: int
    stride: int | None = None


class Image(_Message, frozen=True):
    """Where the image is: at `path`, or else in the payload."""

    path: str | None = None
    pixels: Pixels | None = None
    page: Annotated[int, msgspec.Meta(ge=0)] | None = None
    dpi: Annotated[float, msgspec.Meta(ge=1, le=10_000)] | None = None
    apply_exif: bool = True
    format: Format | None = None
    width: Positive | None = None
    height: Positive | None = None
    # For an encrypted PDF.
    password: str | None = None

    def __repr__(self) -> str:
        """Without the password, so that no log or traceback shows it."""
        shown = (name for name in self.__struct_fields__ if name != "password")
        return f"Image({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class Options(_Message, frozen=True):
    """How to read. A field left out takes the engine's value, and then the bundle's."""

    words: Literal["measured", "line", "none"] | None = None
    order: Literal["reading", "position"] | None = None
    rotate: Literal["auto", "none"] | Rotation | None = None
    language: str | None = None
    regions: Polygons | None = None
    exclude: Polygons | None = None
    allowlist: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    min_confidence: Confidence | None = None
    characters: bool | None = None
    tables: bool | None = None
    diagnostics: bool | None = None
    # "ignore" reads a PDF from its pixels alone, and takes none of its own text.
    pdf_text: Literal["auto", "ignore"] | None = None

    def replaced_by(self, other: "Options") -> Self:
        """These options, with each one that `other` sets."""
        given = {name: value for name, value in msgspec.structs.asdict(other).items() if value is not None}
        return msgspec.structs.replace(self, **given)


def options_for_export(format: str) -> Options:
    """What to ask of `read` for this format, wherever the user has not said otherwise."""
    if format in ("md", "csv"):
        return Options(tables=True)
    return Options(words="measured") if format in ("tsv", "hocr", "alto", "pdf") else Options()


class Request(_Message, frozen=True):
    """One request. `format`, `results` and `break_signatures` belong to `export`."""

    id: RequestId | None = None
    op: Literal["read", "info", "inspect", "export"] = "read"
    image: Image = Image()
    options: Options = Options()
    limits: Limits = Limits()
    format: ExportFormat | None = None
    results: tuple[Result, ...] | None = None
    # Let the `pdf` export change a signed PDF, whose signatures then no longer hold.
    break_signatures: bool = False
