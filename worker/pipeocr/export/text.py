"""Plain text, with a form feed between pages."""

from pipeocr_protocol import Result

from .writer import Writer


class TextWriter(Writer):
    def render(self, result: Result) -> str:
        text = self.page_text(result)
        return ("\f" if self.pages_written else "") + text + ("\n" if text else "")

    def page_text(self, result: Result) -> str:
        return result.text
