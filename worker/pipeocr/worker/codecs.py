"""Keeps other people's decoders in check, in ways that only the owner of a process may."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Limits, OcrError, Stage

_GRACE_SECONDS = 3  # enough for any honest image to reach its next checkpoint


def limit_pillow(limits: Limits) -> None:
    """GIF and WebP allocate as they open, behind Pillow's own limit. It refuses at twice this value."""
    from PIL import Image as Pillow

    assert limits.max_pixels
    Pillow.MAX_IMAGE_PIXELS = max(Pillow.MAX_IMAGE_PIXELS or 0, limits.max_pixels // 2 + 1)


@contextmanager
def confined(guard: Guard, stage: Stage, reply: Callable[[OcrError], None]) -> Iterator[None]:
    """Discard what native code prints, since it quotes the file. If it overruns, reply and exit."""

    def give_up() -> None:
        try:
            reply(
                OcrError.of(
                    "deadline_exceeded", stage, "a decoder ran past the deadline; the worker is exiting"
                )
            )
        finally:
            os._exit(1)

    assert guard.limits.timeout_ms
    seconds = min(guard.limits.timeout_ms / 1000 + _GRACE_SECONDS, threading.TIMEOUT_MAX)
    (watchdog := threading.Timer(seconds, give_up)).start()
    stderr = os.dup(2)
    try:
        # The launcher left descriptor 0 on the null device, open for writing too.
        os.dup2(0, 1)
        os.dup2(0, 2)
        yield
    finally:
        watchdog.cancel()
        watchdog.join()
        os.dup2(stderr, 1)
        os.dup2(stderr, 2)
        os.close(stderr)
