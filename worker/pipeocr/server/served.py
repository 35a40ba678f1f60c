"""The bundles that were named at the start, each with its pool of warm workers."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from pipeocr import __version__
from pipeocr.bundles import languages
from pipeocr_host import Pool
from pipeocr_protocol import OcrError

from . import temporary
from .messages import BundleHealth, Health


class ServedBundle(NamedTuple):
    # The manifest's own name, so that no response or metric holds a path.
    name: str
    pool: Pool


class ServedBundles:
    def __init__(self, pools: Mapping[str, Pool]) -> None:
        """`pools` is keyed by what the owner gave as each bundle. The first is the default."""
        self._bundles = {bundle: ServedBundle(pool.info().bundle, pool) for bundle, pool in pools.items()}
        self.default = next(iter(self))
        self.limits = self.default.pool.config.effective_limits
        self.choose = lru_cache(maxsize=256)(self._choose)

    def __iter__(self) -> Iterator[ServedBundle]:
        return iter(self._bundles.values())

    @property
    def free_places(self) -> int:
        """On workers and in queues, for all the bundles together."""
        loads = ((pool, pool.status()) for _, pool in self)
        return sum(pool.workers + pool.queue - load.running - load.waiting for pool, load in loads)

    def health(self) -> Health:
        bundles = []
        for name, pool in self:
            status = pool.status()
            bundles.append(BundleHealth(name, pool.workers, status.ready, status.running, status.waiting))
        problem = next((f"{bundle.name} has no warm worker" for bundle in bundles if not bundle.ready), None)
        if fault := temporary.fault():
            problem = fault.failure.message
        return Health(
            "unavailable" if problem else "ok",
            not problem,
            __version__,
            self.default.name,
            tuple(bundles),
            problem,
        )

    def _choose(self, language: str | None) -> ServedBundle:
        try:
            return self._bundles[languages.choose(language, self._bundles)]
        except OcrError:
            able = languages.choose(language)  # raises if no bundle at all can write it
        message = f"no loaded bundle can read this language; start the server with --bundle {able} as well"
        raise OcrError.of("unsupported_language", "request", message)
