"""Bundles: a detector, a recogniser and a dictionary, pinned by a manifest."""

from .bundle import Bundle, load
from .manifest import DEFAULT_BUNDLE, Precision, names
from .store import Snapshot, model_folder

__all__ = ["DEFAULT_BUNDLE", "Bundle", "Precision", "Snapshot", "load", "model_folder", "names"]
