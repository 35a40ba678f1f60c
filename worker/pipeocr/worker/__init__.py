"""The worker process: what `ocr_worker.py` runs once it has claimed the streams."""

import os
from typing import NoReturn

from . import flags
from .channel import Channel
from .loop import serve


def main(requests: int, replies: int) -> NoReturn:
    os.environ.update(OPENBLAS_NUM_THREADS="1")
    given = flags.parse()
    channel = Channel(open(requests, "rb"), open(replies, "wb"))  # noqa: SIM115
    os._exit(serve(channel, given.settings))
