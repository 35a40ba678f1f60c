"""The incremental form that every textual format takes."""

from pipeocr_protocol import OcrError, Result


class Writer:
    """Writes one document: `head`, then `page` for each result, then `tail`. It keeps no page."""

    def __init__(self) -> None:
        self.pages_written = 0

    def head(self) -> bytes:
        return b""

    def page(self, result: Result) -> bytes:
        text = self.render(result)
        self.pages_written += 1
        return text.encode(errors="replace")

    def tail(self) -> bytes:
        return b""

    def render(self, result: Result) -> str:
        raise NotImplementedError


def refusal(message: str) -> OcrError:
    return OcrError.of("invalid_request", "export", message)
