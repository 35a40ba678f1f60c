"""The hidden files beside the outputs. Each run names its own, so two runs in one folder never share one."""

import hashlib
import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

# The kinds: an output that is being written, a document's pages so far, and a mark in place of an empty output.
PART, JOURNAL, EMPTY = "part", "pages", "empty"

_NAME = re.compile(r"(\.pipeocr-[0-9a-f]{16})(?:-[0-9a-f]+)?(\.\w+)")


def hidden(beside: Path, kind: str) -> Path:
    # A digest, because the name itself may already be as long as a name can be.
    return beside.with_name(f".pipeocr-{hashlib.sha256(os.fsencode(beside.name)).hexdigest()[:16]}.{kind}")


def unique(beside: Path, kind: str) -> Path:
    path = hidden(beside, kind)
    return path.with_stem(f"{path.stem}-{os.urandom(8).hex()}")


class Leftovers:
    """The hidden files of other runs, which may have been killed or may still be going.

    Removing one never harms a live run: it writes through its own descriptor, and can restore the file from that.
    """

    def __init__(self) -> None:
        self._listed: set[Path] = set()
        self._files: defaultdict[Path, list[Path]] = defaultdict(list)

    def of(self, beside: Path, kind: str) -> list[Path]:
        if (folder := beside.parent) not in self._listed:
            self._listed.add(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for match in filter(None, (_NAME.fullmatch(entry.name) for entry in entries)):
                    self._files[folder / (match[1] + match[2])].append(folder / match[0])
        return self._files.get(hidden(beside, kind), [])

    def remove(self, beside: Path, kind: str) -> None:
        paths = self.of(beside, kind)
        while paths:
            with suppress(OSError):
                paths.pop().unlink()
