"""Tells whether a path still names the file that it did. Each page of a document opens it anew."""

import os
from pathlib import Path
from typing import NamedTuple, Self

from pipeocr_protocol import OcrError

from .config import StrPath


class FileVersion(NamedTuple):
    # Not the change time, which also moves when a viewer or a backup only marks the file.
    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


def version_at(path: StrPath) -> FileVersion | None:
    try:
        return FileVersion.of(Path(path).stat())
    except (OSError, ValueError):
        return None


def require_unchanged(path: StrPath, version: FileVersion | None) -> None:
    if version_at(path) != version:
        raise OcrError.of("input_changed", "host", "the file was changed or removed while it was being read")
