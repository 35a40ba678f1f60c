"""The worker process: what `ocr_worker.py` runs once it has claimed the streams."""

import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import NoReturn

from pipeocr_system import usable_cpus

from . import flags
from .channel import Channel
from .host import HostWatch
from .loop import serve


def main(requests: int, replies: int) -> NoReturn:
    _leave_no_trace()
    settings, host_pid, host_folder, warm_with_page = flags.parse()
    watch = HostWatch(host_pid, host_folder) if host_pid else None
    # NumPy and OpenCV each bring a BLAS that would start a thread a core, for matrices of 3 x 3.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM=str(settings.threads or usable_cpus()))
    for descriptor in (requests, replies):
        with suppress(AttributeError, OSError):
            os.set_blocking(descriptor, True)
    status = serve(Channel(open(requests, "rb"), open(replies, "wb")), settings, warm_with_page)  # noqa: SIM115
    if watch:
        watch.linger()
    os._exit(status)  # every reply is flushed, and tearing down the sessions would only keep the host waiting


def _leave_no_trace() -> None:
    """No traceback or warning, which name paths, and no core file, which holds the pixels."""
    warnings.simplefilter("ignore")
    sys.excepthook = lambda kind, *_: print(f"ocr_worker: unexpected {kind.__name__}", file=sys.stderr)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
