"""LiteParse's OCR API, and the full result, over HTTP: a host like any other."""

from .app import application
from .listener import serve
from .readers import Readers
from .settings import Settings

__all__ = ["Readers", "Settings", "application", "serve"]
