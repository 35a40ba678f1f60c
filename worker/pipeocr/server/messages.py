"""What the server takes and gives. The OpenAPI description is made from these types."""

from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from pipeocr_protocol import ExportFormat, Line, Options, PageWarning, Quad, Result

Bbox = Annotated[tuple[int, int, int, int], Meta(description="x1, y1, x2, y2, with x2 > x1 and y2 > y1")]


class OcrForm(msgspec.Struct, frozen=True):
    """LiteParse's fields. Others are ignored."""

    language: Annotated[str, Meta(description="such as en, eng or zh-Hant; it chooses the bundle")] | None = (
        None
    )
    page_number: Annotated[int, Meta(description="the client's own; echoed")] | None = None
    strict_bboxes: Annotated[bool, Meta(description="every box is usable either way")] = False


class AnalyzeForm(Options, frozen=True, forbid_unknown_fields=False):
    """The protocol's options, each as a field or together in `options`. Lists and objects are JSON."""

    options: Options = Options()
    page: Annotated[int, Meta(ge=0, description="which page of a PDF or TIFF, from 0")] | None = None
    dpi: Annotated[float, Meta(ge=1, le=10_000)] | None = None
    apply_exif: bool = True
    password: Annotated[str, Meta(description="for an encrypted PDF")] | None = None

    def decoding(self) -> dict[str, Any]:
        """The host's keywords that say how to open the file."""
        return {"dpi": self.dpi, "apply_exif": self.apply_exif, "password": self.password}

    def merged(self) -> Options:
        fields = {name: getattr(self, name) for name in Options.__struct_fields__}
        return self.options.replaced_by(Options(**fields))


class ExportForm(AnalyzeForm, frozen=True):
    """Without `page`, every page is read."""

    format: ExportFormat = "text"
    break_signatures: Annotated[bool, Meta(description="let `pdf` change a signed PDF")] = False


class Preview(msgspec.Struct, frozen=True):
    """One page's result, and the page as the worker decoded it."""

    result: Result
    picture: Annotated[bytes, Meta(description="a PNG, scaled down if the page is large")]


class OcrWord(msgspec.Struct, frozen=True):
    """A run between spaces."""

    text: str
    bbox: Bbox
    confidence: float


class OcrResult(msgspec.Struct, frozen=True):
    """One line, within one column or table cell."""

    text: str
    bbox: Bbox
    confidence: float
    polygon: Quad
    words: tuple[OcrWord, ...]

    @classmethod
    def of(cls, line: Line) -> Self:
        words = tuple(OcrWord(word.text, bbox(word.quad), word.confidence) for word in line.words)
        return cls(line.text, bbox(line.quad), line.confidence, line.quad, words)


class OcrResponse(msgspec.Struct, frozen=True, omit_defaults=True):
    """The lines of one image, in reading order."""

    results: tuple[OcrResult, ...]
    engine: str
    model: str
    warnings: tuple[PageWarning, ...]
    page_number: int | None = None


class BundleHealth(msgspec.Struct, frozen=True):
    """The workers of one bundle."""

    name: str
    workers: int
    ready: int
    running: int
    waiting: int


class Health(msgspec.Struct, frozen=True, omit_defaults=True):
    """Ready while every bundle has a warm worker, and the temporary folder can be written to."""

    status: Literal["ok", "unavailable"]
    ready: bool
    version: str
    bundle: str
    bundles: tuple[BundleHealth, ...]
    # Why it is not ready.
    problem: str | None = None


class Error(msgspec.Struct, frozen=True, omit_defaults=True):
    """`error` is for people. `code` is one of the protocol's, or else the name of the HTTP status."""

    error: str
    code: str
    # For `resource_limit_exceeded`: which limit, and what it allows.
    limit: str | None = None
    allowed: int | None = None


def bbox(quad: Quad) -> tuple[int, int, int, int]:
    """The upright box around a quad, at least one pixel each way and still inside the image."""
    xs, ys = zip(*quad, strict=True)
    right, bottom = max(*xs, 1), max(*ys, 1)
    return min(*xs, right - 1), min(*ys, bottom - 1), right, bottom
