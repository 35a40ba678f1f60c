"""The Python host: OCR in a child process that cannot hang, leak or outlive its caller."""

from pipeocr_protocol import Limits, OcrError, Options, RawPixels, Result

from .config import WorkerConfig
from .operations import ExportedFile
from .pool import Pool, Worker, aread, read
from .process import WorkerExited
from .sources import Normaliser, Source
from .status import Status

__all__ = [
    "ExportedFile",
    "Limits",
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
    "read",
]
