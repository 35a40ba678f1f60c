"""The OCR worker: requests on stdin, replies on stdout. Start it with `python -B ocr_worker.py`."""

import gc
import os
import sys


def claim_streams() -> tuple[int, int]:
    """Move stdin and stdout to private descriptors, where no library can read or write them.

    On Windows this also lets NumPy load while a thread waits for a request: its runtime inspects
    descriptor 0, which would block behind that thread's read.
    """
    # This fills any of the three standard descriptors that the host left closed.
    while (nothing := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    os.close(nothing)
    return requests, replies


if __name__ == "__main__":
    if sys.stdout is None:
        sys.exit("ocr_worker: stdout is closed")
    streams = claim_streams()
    gc.disable()  # until the request loop starts: imports make many objects, and next to no garbage

    # A plain copy of the repository keeps the protocol's packages beside this folder.
    here = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    if os.path.isdir(os.path.join(here, "pipeocr")):  # noqa: PTH112, PTH118
        sys.path[:0] = [here, os.path.join(here, os.pardir, "host_protocol")]  # noqa: PTH118

    try:
        from pipeocr.worker import main
    except ImportError as error:
        sys.exit(f"ocr_worker: this Python lacks the module {error.name}; install requirements.txt into it")

    main(*streams)
