"""One bundle, loaded: what `Engine` and the worker both drive."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pipeocr import __version__, bundles
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import (
    DEFAULT_LIMITS,
    PROTOCOL_VERSION,
    Info,
    Limits,
    ModelInfo,
    OcrError,
    Options,
    Result,
    Stage,
)
from pipeocr_system import usable_cpus

if TYPE_CHECKING:
    from pipeocr.values.page import Page

MOST_THREADS = 1024
_LIBRARIES = {"numpy": "numpy", "onnxruntime": "onnxruntime", "opencv": "cv2", "pillow": "PIL"}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """What the host chooses, and no request can."""

    bundle: str = bundles.DEFAULT_BUNDLE
    models: Path | None = None
    threads: int | None = None
    precision: bundles.Precision | None = None
    provider: str = "cpu"
    limits: Limits = Limits()
    options: Options = Options()


@contextmanager
def contained(stage: Stage) -> Iterator[None]:
    """Let nothing out but an `OcrError`."""
    with Guard().stage(stage):
        try:
            yield
        except ImportError as error:
            message = f"the module {error.name} is missing or cannot be loaded; reinstall the requirements"
            raise OcrError.of("unavailable", stage, message) from None


class LoadedBundle:
    """Verifies the bundle, then builds its sessions in the background while a page decodes."""

    @contained("load")
    def __init__(self, settings: Settings) -> None:
        self._threads = settings.threads or usable_cpus()
        loader = ThreadPoolExecutor(1, "pipeocr-load")
        try:
            verifying = loader.submit(bundles.load, settings.bundle, settings.models, _precision(settings))
            # These imports are slow, so the first is done beside the hashing and the rest beside the sessions.
            from pipeocr.inference.loading import open_sessions

            bundle = self._bundle = verifying.result()
            self._sessions = loader.submit(open_sessions, bundle, self._threads, settings.provider)
            from pipeocr.inference.models import Models
            from pipeocr.pipeline import Pipeline

            self._pipeline = loader.submit(
                lambda: Pipeline(
                    Models.of(bundle, self._sessions.result()),
                    bundle.profile,
                    bundle.characters,
                    self._threads,
                )
            )
        finally:
            loader.shutdown(wait=False)
        profile = self._bundle.profile
        self.limits = DEFAULT_LIMITS.replaced_by(profile.limits).replaced_by(settings.limits)
        self._options = profile.options.replaced_by(settings.options)

    @contained("load")
    def wait(self) -> None:
        """Return once the sessions exist, or raise why they do not."""
        self._pipeline.result()

    def options_for(self, request: Options) -> Options:
        """The request's options over the engine's and the bundle's, if the bundle can write the language."""
        options = self._options.replaced_by(request)
        self._bundle.require_language(options.language)
        return options

    def read(self, page: "Page", options: Options, guard: Guard) -> Result:
        return self._pipeline.result().read(page, options, guard)

    def warm(self) -> Info:
        """Run the sessions once, and describe them."""
        self._pipeline.result().warm()
        bundle = self._bundle
        detector, recogniser = (
            ModelInfo(snapshot.sha256, bundle.precision, session.requested_provider, session.provider)
            for snapshot, session in zip(
                (bundle.detector, bundle.recogniser), self._sessions.result()[:2], strict=True
            )
        )
        return Info(
            version=__version__,
            protocol=PROTOCOL_VERSION,
            libraries={"python": sys.version.split()[0]}
            | {name: import_module(module).__version__ for name, module in _LIBRARIES.items()},
            bundle=bundle.name,
            detector=detector,
            recogniser=recogniser,
            threads=self._threads,
            languages=bundle.languages,
            limits=msgspec.structs.asdict(self.limits),
        )

    def close(self) -> None:
        if self._pipeline.exception() is None:
            self._pipeline.result().close()


def _precision(settings: Settings) -> bundles.Precision | None:
    """The int8 files use operators that only the CPU has."""
    if settings.provider.lower() in ("cpu", "cpuexecutionprovider"):
        return settings.precision
    if settings.precision == "int8":
        raise OcrError.of("unavailable", "load", "int8 runs only on the cpu provider; use fp32")
    return "fp32"
