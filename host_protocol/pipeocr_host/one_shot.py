"""Calls that start their own workers, and leave no process or file behind."""

from collections.abc import Iterable
from typing import Unpack

from msgspec.structs import replace

from pipeocr_protocol import ExportFormat, Options, Result

from .call import awaited, cleaning_up
from .config import WorkerConfig
from .exports import ExportedFile
from .operations import Admitted, Operations
from .pool import Pool
from .settings import CallSettings, ExportSettings, ReadSettings, timeout_limit
from .sources import Source
from .worker_set import WorkerSet


def read(
    image: Source,
    options: Options | None = None,
    *,
    config: WorkerConfig | None = None,
    **settings: Unpack[ReadSettings],
) -> Result:
    """Read one image with a worker of its own. No process or file is left when it returns or raises."""
    return _one_shot(image, options, config, settings).work()


async def aread(
    image: Source,
    options: Options | None = None,
    *,
    config: WorkerConfig | None = None,
    **settings: Unpack[ReadSettings],
) -> Result:
    return await awaited(*_one_shot(image, options, config, settings))


def convert(
    image: Source,
    format: ExportFormat,
    options: Options | None = None,
    *,
    pages: Iterable[int] | None = None,
    config: WorkerConfig | None = None,
    **settings: Unpack[ExportSettings],
) -> ExportedFile:
    """`Pool.convert`, with a pool of its own."""
    with Pool(_allowing_timeout(config, settings)) as pool:
        return pool.convert(image, format, options, pages=pages, **settings)


def _one_shot(
    image: Source, options: Options | None, config: WorkerConfig | None, settings: ReadSettings
) -> Admitted[Result]:
    config = _allowing_timeout(config, settings)
    worker_set = WorkerSet(config, size=1, queue=0)
    call, work = Operations(config, worker_set, one_shot=True).read(image, options, settings)

    def work_and_close() -> Result:
        with cleaning_up(worker_set.close):
            return work()

    return Admitted(call, work_and_close)


def _allowing_timeout(config: WorkerConfig | None, settings: CallSettings) -> WorkerConfig:
    """The workers are this call's own, so its timeout may be longer than the default."""
    config = config or WorkerConfig()
    if (timeout := settings.get("timeout")) is None or config.limits.timeout_ms is not None:
        return config
    return replace(config, limits=config.limits.replaced_by(timeout_limit(timeout)))
