"""Builds the sessions from a bundle's verified bytes, and holds them to its dictionary.

It imports little, so that the sessions can be under way while the stages are still being imported.
"""

from functools import partial
from typing import NamedTuple

from pipeocr.bundles import Bundle
from pipeocr_protocol import OcrError

from .session import Session, provider_named


class Sessions(NamedTuple):
    detector: Session
    recogniser: Session
    reader: Session | None
    are_batched: bool


def open_sessions(bundle: Bundle, threads: int, provider: str) -> Sessions:
    """The detector spreads one run over all `threads`. Each of them runs the recogniser on its own line."""
    models = bundle.detector.data, bundle.recogniser.data
    if are_batched := wants_batches(provider):
        from .batched import batched_models

        models = batched_models(bundle)
    # One after another: more threads would only take a core from the imports, which last longer than all three.
    opened = partial(Session, provider=provider, is_fused=bundle.precision == "int8")
    detector, recogniser = opened(models[0], "detect", threads=threads), opened(models[1], "recognise")
    _check_classes(recogniser, bundle)
    return Sessions(detector, recogniser, open_reader(bundle), are_batched)


def wants_batches(provider: str) -> bool:
    return provider_named(provider) != provider_named("cpu")


def open_reader(bundle: Bundle) -> Session | None:
    """It runs on the processor whatever the provider, since it is in int8."""
    return Session(bundle.reader.data, "recognise", is_fused=True) if bundle.reader else None


def _check_classes(recogniser: Session, bundle: Bundle) -> None:
    table = recogniser.metadata.get("character")
    if table is not None and table.removesuffix("\n") != "\n".join(bundle.characters):
        message = "the recogniser's character table is not the dictionary"
        raise OcrError.of("model_integrity_failed", "load", message)
    # A model that leaves the count open is held to it on every run.
    declared = str(recogniser.metadata.get("classes") or (recogniser.output_shapes[0] or ["open"])[-1])
    if declared.isdigit() and int(declared) != len(bundle.characters) + 2:
        message = "the recogniser's classes do not match the dictionary"
        raise OcrError.of("model_integrity_failed", "load", message)
