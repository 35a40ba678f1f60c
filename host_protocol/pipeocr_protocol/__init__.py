"""The messages, results, errors and limits that the worker and its hosts share. No I/O."""

from .errors import ErrorCode, Failure, OcrError, Stage
from .limits import DEFAULT_LIMITS, Format, Limits
from .replies import PROTOCOL_VERSION, Exported, Info, Inspection, ModelInfo, Reply
from .requests import ExportFormat, Image, Options, PixelFormat, Pixels, Polygon, Request
from .results import (
    Block,
    Cell,
    Character,
    Diagnostics,
    Line,
    PageWarning,
    Point,
    Quad,
    Result,
    Rotation,
    Table,
    Tile,
    Word,
)

__all__ = [
    "DEFAULT_LIMITS",
    "PROTOCOL_VERSION",
    "Block",
    "Cell",
    "Character",
    "Diagnostics",
    "ErrorCode",
    "ExportFormat",
    "Exported",
    "Failure",
    "Format",
    "Image",
    "Info",
    "Inspection",
    "Limits",
    "Line",
    "ModelInfo",
    "OcrError",
    "Options",
    "PageWarning",
    "PixelFormat",
    "Pixels",
    "Point",
    "Polygon",
    "Quad",
    "Reply",
    "Request",
    "Result",
    "Rotation",
    "Stage",
    "Table",
    "Tile",
    "Word",
]
