"""What a batch says on stderr: problems, warnings and, on a terminal, a progress bar."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Never

from pipeocr_protocol import Result

from .exits import Exit, complain

if TYPE_CHECKING:
    from tqdm import tqdm


class Report:
    def __init__(self, quiet: bool) -> None:
        self.exit = Exit.OK
        self._quiet = quiet
        self._bar: tqdm[Never] | None = None
        self._failures = 0
        self._pages = 0
        self._files = 0

    def start(self, files: int) -> None:
        """Show the bar, now that there is known to be more than one page to read."""
        self._files = files
        if not self._quiet and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
            self._bar = tqdm(total=files, bar_format=layout, leave=False, dynamic_ncols=True, smoothing=0.05)

    def page(self, label: str, result: Result, share_of_file: float) -> None:
        self._pages += 1
        self.advance(share_of_file)
        for warning in result.warnings:
            self.note(f"{place(label, result.page, result.page_count)}: warning: {warning.message}")

    def advance(self, files: float) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"{self._pages:,} pages read", refresh=False)
            self._bar.update(min(files, self._files - self._bar.n))

    def fail(self, label: str, problem: object, exit: Exit = Exit.FAILED) -> None:
        self._failures += 1
        self.exit = max(self.exit, exit)
        with self.bar_hidden():
            complain(f"{label}: {problem}")

    def note(self, message: str) -> None:
        if not self._quiet:
            with self.bar_hidden():
                complain(message)

    def bar_hidden(self) -> AbstractContextManager[None]:
        """Takes the bar off the screen while something else is written."""
        return self._bar.external_write_mode() if self._bar is not None else nullcontext()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
        if self._failures and self._files > 1:
            complain(f"{self._failures:,} {'input' if self._failures == 1 else 'inputs'} failed")


def place(label: str, page: int, page_count: int) -> str:
    return f"{label}, page {page + 1}" if page_count > 1 else label
