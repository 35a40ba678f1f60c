"""A real Dask cluster on this machine."""

import json
import os
from contextlib import ExitStack, contextmanager

from .commands import eventually, running
from .toolchains import SCRIPTS


@contextmanager
def dask_cluster(folder, workers):
    """A scheduler and single-threaded workers on loopback, as an address, a process and processes."""
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    folder.mkdir(exist_ok=True)
    note = folder / "scheduler.json"
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("wb"))
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder), "TMPDIR": str(folder)}

        def start(*arguments):
            command = [SCRIPTS / "dask", *arguments, *private, "--scheduler-file", note]
            return stack.enter_context(running(*command, stdout=log, stderr=log, cwd=folder, env=environment))

        scheduler = start("scheduler", "--port", "0")
        members = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        eventually(lambda: (folder / "log").read_text().count("Registered to:") == workers and note.exists())
        yield json.loads(note.read_text())["address"], scheduler, members
