"""The incremental form that every textual format takes."""

from pipeocr_protocol import Result

from .checks import checked


class Writer:
    """Writes one document: `head`, then `page` for each result, then `tail`. It keeps no page."""

    def __init__(self) -> None:
        self.pages_written = 0
        self.is_empty = True

    def head(self) -> bytes:
        return b""

    def page(self, result: Result) -> bytes:
        text = self.render(checked(result))
        self.pages_written += 1
        self.is_empty &= not text
        return text.encode(errors="replace")

    def tail(self) -> bytes:
        return b""

    def render(self, result: Result) -> str:
        raise NotImplementedError
