"""One bundle, loaded: what `Engine` and the worker both drive."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from pipeocr import __version__, bundles
from pipeocr.guard import Guard
from pipeocr_protocol import DEFAULT_LIMITS, PROTOCOL_VERSION, Info, Limits, Options, Result
from pipeocr_system import usable_cpus

if TYPE_CHECKING:
    from pipeocr.page import Page

Precision = Literal["int8", "fp32"]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """What the host chooses, and no request can."""

    bundle: str = "ppocrv6-small"
    models: Path | None = None
    threads: int | None = None
    precision: Precision | None = None
    provider: str = "cpu"
    limits: Limits = Limits()
    options: Options = Options()


class Reader:
    """Verifies the bundle, then builds its sessions in the background while a page decodes."""

    def __init__(self, settings: Settings) -> None:
        # The int8 operators exist only on the CPU.
        precision = settings.precision or (None if settings.provider == "cpu" else "fp32")
        self._threads = settings.threads or usable_cpus()
        loader = ThreadPoolExecutor(1, "pipeocr-load")
        try:
            verifying = loader.submit(bundles.load, settings.bundle, settings.models, precision)
            from pipeocr.pipeline import Pipeline

            self._bundle = verifying.result()
            self._pipeline = loader.submit(
                Pipeline, self._bundle, threads=self._threads, provider=settings.provider
            )
        finally:
            loader.shutdown(wait=False)
        profile = self._bundle.profile
        self.limits = DEFAULT_LIMITS.replaced_by(profile.limits).replaced_by(settings.limits)
        self._options = profile.options.replaced_by(settings.options)

    def wait(self) -> None:
        """Return once both sessions exist, or raise why they do not."""
        self._pipeline.result()

    def options_for(self, request: Options) -> Options:
        options = self._options.replaced_by(request)
        if options.language is not None:
            self._bundle.require_language(options.language)
        return options

    def read(self, page: "Page", options: Options, guard: Guard) -> Result:
        return self._pipeline.result().read(page, options, guard)

    def warm(self) -> Info:
        """Run both sessions once, and describe them."""
        pipeline = self._pipeline.result()
        pipeline.warm()
        libraries = {"numpy": "numpy", "onnxruntime": "onnxruntime", "opencv": "cv2", "pillow": "PIL"}
        return Info(
            version=__version__,
            protocol=PROTOCOL_VERSION,
            libraries={"python": sys.version.split()[0]}
            | {name: import_module(module).__version__ for name, module in libraries.items()},
            bundle=self._bundle.name,
            detector=pipeline.detector_info,
            recogniser=pipeline.recogniser_info,
            threads=self._threads,
            languages=tuple(self._bundle.languages),
            limits=msgspec.structs.asdict(self.limits),
        )

    def close(self) -> None:
        self._pipeline.result().close()
