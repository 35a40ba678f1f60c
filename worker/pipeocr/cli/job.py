"""What a batch knows about one document while it reads it."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import TypeVar

from pipeocr_protocol import Result

from .executor import Opened
from .inputs import Document
from .journal import Journal

T = TypeVar("T")

# How long one wait lasts. Between waits, later pages are started, and Windows delivers Ctrl-C.
LOOK_S = 0.05


@dataclass
class Job:
    """One document on its way."""

    document: Document
    formats: list[str]
    opening: "Future[Opened]"
    # The rest is filled in when `opening` is done.
    page_count: int = 0
    pages: Sequence[int] | None = None
    journal: Journal | None = None
    # After the pages in the journal come those that the executor has been given, and those that it has not.
    reads: deque[tuple[int, "Future[Result]"]] = field(default_factory=deque)
    unread: deque[int] = field(default_factory=deque)
    failed: bool = False

    def share_of(self, pages: int) -> float:
        return pages / len(self.pages) if self.pages else 1

    def outcome(self, future: "Future[T]") -> T:
        """Each request opens the file anew, so its outcome counts only if the file is still the same."""
        while not wait([future], LOOK_S).done:
            pass
        self.document.require_unchanged()
        return future.result()
