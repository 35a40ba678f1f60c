"""A child process that can be killed with all its descendants, and whose pipes can be waited on."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any


def _spawn(command: list[str], **settings: Any) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **settings)


if sys.platform == "win32":
    from .job import CREATE_SUSPENDED, Job

    class ProcessTree:
        """A Job Object. Nothing can leave it, so killing it closes every pipe and blocking I/O is safe."""

        def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
            # Suspended, or a virtual environment's launcher could start the real Python outside the job.
            flags = CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
            self.root = _spawn(command, env=environment, creationflags=flags)
            try:
                self._job = Job(self.root.pid)
            except OSError:
                self.root.kill()
                self.root.communicate()
                raise

        def outlive_host(self) -> None:
            self._job.share()

        def kill(self) -> None:
            self._job.terminate()

        def expect_broken_pipe(self) -> None:
            pass

        def ready(self, descriptor: int, *, writing: bool = False) -> bool:
            return True

        def hang_up(self) -> None:
            self._job.wait_until_empty()

        def close(self) -> None:
            self._job.close()

else:
    import select
    import signal

    class ProcessTree:
        """A process group. A descendant can leave it and hold a pipe, so every wait can be called off."""

        def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
            self._hung_up, self._hang_up = os.pipe()
            try:
                # Not a new session, to which Linux gives its own share of the CPU, whatever `nice` says.
                self.root = _spawn(command, env=environment, process_group=0)
            except BaseException:
                self.close()
                raise
            assert self.root.stdin
            os.set_blocking(self.root.stdin.fileno(), False)

        def outlive_host(self) -> None:
            """Let the worker see its host die and remove the host's folder. Here it always does."""

        def kill(self) -> None:
            # macOS answers EPERM for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.root.pid, signal.SIGKILL)

        def expect_broken_pipe(self) -> None:
            """Make it an error in this thread, even in a program that has let SIGPIPE be fatal."""
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])

        def ready(self, descriptor: int, *, writing: bool = False) -> bool:
            """Wait until a pipe can be used. False if it cannot and the tree is dead."""
            poll = select.poll()
            poll.register(descriptor, select.POLLOUT if writing else select.POLLIN)
            poll.register(self._hung_up, select.POLLIN)
            return descriptor in dict(poll.poll())

        def hang_up(self) -> None:
            """Call once the tree has been killed: it ends every wait in `ready`."""
            os.write(self._hang_up, b"!")

        def close(self) -> None:
            os.close(self._hung_up)
            os.close(self._hang_up)
