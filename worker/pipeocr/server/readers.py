"""The bundles that were named at the start, each with its pool of warm workers."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from pipeocr import __version__
from pipeocr.bundles import languages
from pipeocr_host import Pool
from pipeocr_protocol import OcrError

from .messages import BundleHealth, Health


class Reader(NamedTuple):
    # The manifest's own name, so that no response or metric holds a path.
    name: str
    pool: Pool


class Readers:
    def __init__(self, pools: Mapping[str, Pool]) -> None:
        """`pools` is keyed by what the owner gave as each bundle. The first is the default."""
        self._readers = {bundle: Reader(pool.info().bundle, pool) for bundle, pool in pools.items()}
        self.default = next(iter(self))
        self.choose = lru_cache(maxsize=256)(self._choose)

    def __iter__(self) -> Iterator[Reader]:
        return iter(self._readers.values())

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
        ready = all(bundle.ready for bundle in bundles)
        return Health("ok" if ready else "unavailable", ready, __version__, self.default.name, tuple(bundles))

    def _choose(self, language: str | None) -> Reader:
        try:
            return self._readers[languages.choose(language, self._readers)]
        except OcrError:
            able = languages.choose(language)  # raises if no bundle at all can write it
        message = f"no loaded bundle can read this language; start the server with --bundle {able} as well"
        raise OcrError.of("unsupported_language", "request", message)
