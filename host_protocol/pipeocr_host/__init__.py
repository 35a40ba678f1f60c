"""The Python host: OCR in a child process that cannot hang, leak or outlive its caller."""

from pipeocr_protocol import Limits, Match, OcrError, Options, RawPixels, Result

from .config import WorkerConfig
from .exports import ExportedFile
from .one_shot import aread, convert, read
from .pool import Pool, Worker
from .process import WorkerExited
from .sources import Normaliser, Source
from .status import Status

__all__ = [
    "ExportedFile",
    "Limits",
    "Match",
    "Normaliser",
    "OcrError",
    "Options",
    "Pool",
    "RawPixels",
    "Result",
    "Source",
    "Status",
    "Worker",
    "WorkerConfig",
    "WorkerExited",
    "aread",
    "convert",
    "read",
]
