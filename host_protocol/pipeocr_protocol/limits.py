"""Every bound on a request, in one struct."""

from typing import Annotated, Literal, Self, get_args

import msgspec

from .errors import OcrError, Stage

Format = Literal["png", "jpeg", "tiff", "webp", "bmp", "gif", "pdf", "avif", "heic", "jpeg2000"]
Positive = Annotated[int, msgspec.Meta(ge=1, le=2**53)]

MIB = 1 << 20


class Limits(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Bounds on one request. A field left out keeps the value that is already in force."""

    max_request_bytes: Positive | None = None
    max_input_bytes: Positive | None = None
    max_side: Positive | None = None
    max_pixels: Positive | None = None
    max_regions: Positive | None = None
    max_line_width: Positive | None = None
    max_text_units: Positive | None = None
    max_output_bytes: Positive | None = None
    max_export_bytes: Positive | None = None
    max_temporary_bytes: Positive | None = None
    timeout_ms: Positive | None = None
    formats: tuple[Format, ...] | None = None

    def replaced_by(self, other: "Limits") -> Self:
        """These limits with each one that `other` sets, higher or lower: for whoever starts a worker."""
        given = {name: value for name, value in msgspec.structs.asdict(other).items() if value is not None}
        return msgspec.structs.replace(self, **given)

    def lowered_by(self, other: "Limits") -> Self:
        """The stricter of each pair: a request can lower a limit and never raise one."""
        lowered = {}
        for name, theirs in msgspec.structs.asdict(other).items():
            ours = getattr(self, name)
            if theirs is None or ours is None:
                lowered[name] = ours if theirs is None else theirs
            elif name == "formats":
                lowered[name] = tuple(format for format in ours if format in theirs)
            else:
                lowered[name] = min(ours, theirs)
        return msgspec.structs.replace(self, **lowered)

    def check(self, limit: str, actual: int, stage: Stage, subject: str) -> None:
        """Fail if `actual` is past the named limit. See `OcrError.over_limit` for `subject`."""
        allowed = getattr(self, limit)
        if allowed is not None and actual > allowed:
            raise OcrError.over_limit(stage, limit, allowed, actual, subject)


# They admit a 108-megapixel phone photo, an A3 page at 600 dpi and a very long screenshot.
DEFAULT_LIMITS = Limits(
    max_request_bytes=256 * MIB,  # an export request carries the results of a whole document
    max_input_bytes=512 * MIB,
    max_side=65_535,
    max_pixels=120_000_000,
    max_regions=20_000,
    max_line_width=100_000,
    max_text_units=1_000_000,
    max_output_bytes=32 * MIB,
    max_export_bytes=900 * MIB,
    max_temporary_bytes=1536 * MIB,
    timeout_ms=120_000,
    formats=get_args(Format),
)
