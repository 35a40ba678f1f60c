"""The protocol's own result, one line a page."""

import msgspec

from pipeocr_protocol import Result

from .writer import Writer


class JsonWriter(Writer):
    def render(self, result: Result) -> str:
        return msgspec.json.encode(result).decode() + "\n"
