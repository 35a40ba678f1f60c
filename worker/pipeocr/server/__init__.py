"""LiteParse's OCR API, and the full result, over HTTP: a host like any other."""

from . import temporary
from .app import application
from .listener import serve
from .served import ServedBundles
from .settings import Settings

__all__ = ["ServedBundles", "Settings", "application", "serve", "temporary"]
