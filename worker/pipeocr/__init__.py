"""Local OCR as a child process, or in this one through `Engine`."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pipeocr_protocol import Limits, OcrError, Options, RawPixels, Result

    from .engine import Engine

__all__ = ["Engine", "Limits", "OcrError", "Options", "RawPixels", "Result"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Import on first use, so that `import pipeocr` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("pipeocr.engine" if name == "Engine" else "pipeocr_protocol"), name)
