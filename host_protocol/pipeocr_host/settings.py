"""The keywords that a call takes."""

from typing import TypedDict

import msgspec
from msgspec.structs import replace

from pipeocr_protocol import Format, Image, Limits

from .sources import Normaliser


class CallSettings(TypedDict, total=False):
    """The keywords of every operation. Each can lower what the configuration allows, and never raise it."""

    # Seconds, time in the queue included.
    timeout: float | None
    limits: Limits | None


class FileSettings(CallSettings, total=False):
    # For an encrypted PDF.
    password: str | None


class ImageSettings(FileSettings, total=False):
    # The resolution at which to render a PDF page.
    dpi: float | None
    apply_exif: bool


class ExportSettings(ImageSettings, total=False):
    # Let the pdf export change a signed PDF, whose signatures then no longer hold.
    break_signatures: bool


class ReadSettings(ImageSettings, total=False):
    # Which page of a PDF or TIFF, from 0.
    page: int | None
    normaliser: Normaliser | None
    # What the file is expected to be. One that is not is refused.
    format: Format | None
    width: int | None
    height: int | None


class Settings(msgspec.Struct, frozen=True):
    """The keywords with their defaults. Building it refuses a misspelt one."""

    timeout: float | None = None
    limits: Limits | None = None
    dpi: float | None = None
    apply_exif: bool = True
    page: int | None = None
    normaliser: Normaliser | None = None
    format: Format | None = None
    width: int | None = None
    height: int | None = None
    password: str | None = None
    break_signatures: bool = False

    def applied_to(self, image: Image) -> Image:
        return replace(
            image,
            page=self.page,
            dpi=self.dpi,
            apply_exif=image.apply_exif and self.apply_exif,
            format=image.format or self.format,
            width=self.width,
            height=self.height,
            password=self.password,
        )


def timeout_limit(seconds: float) -> Limits:
    return Limits(timeout_ms=round(min(max(seconds * 1000, 1), 2**53)))
