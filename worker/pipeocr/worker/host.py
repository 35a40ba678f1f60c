"""Ends the worker, and removes what its host spooled, when the host dies."""

import os
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 0.05
_DYING_SECONDS = 5
_PF_EXITING = 0x4  # in the flags of /proc/PID/stat
_QUERY_LIMITED_INFORMATION = 0x1000


class HostWatch:
    def __init__(self, pid: int, folder: Path | None) -> None:
        self._pid, self._folder = pid, folder
        self._thread = threading.Thread(target=self._watch, args=(_waiter(pid),), daemon=True)
        self._thread.start()

    def linger(self) -> None:
        """Call before exiting: a dying host's pipes close a moment before its death shows."""
        if self._folder is not None and self._folder.exists():
            dying = _is_dying(self._pid)
            if dying is not False:
                self._thread.join(_DYING_SECONDS if dying else 2 * _POLL_SECONDS)

    def _watch(self, wait: Callable[[], object]) -> None:
        wait()
        try:
            if self._folder is not None:
                _remove(self._folder)
        finally:
            os._exit(1)


def _waiter(pid: int) -> Callable[[], object]:
    """A function that returns when the process has ended. Where it can, it holds the process, not its id."""
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            return lambda: _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        return lambda: None
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):  # gone already, or an old kernel or a sandbox
            descriptor = os.pidfd_open(pid)
            return lambda: select.select([descriptor], [], [])
    was_parent = os.getppid() == pid
    return lambda: _poll(pid, was_parent)


def _poll(pid: int, was_parent: bool) -> None:
    # A dead process keeps its id until it is reaped, but its children get a new parent at once.
    with suppress(ProcessLookupError):
        while not was_parent or os.getppid() == pid:
            with suppress(PermissionError):
                os.kill(pid, 0)
            time.sleep(_POLL_SECONDS)


def _is_dying(pid: int) -> bool | None:
    """None where the system does not say. Windows and Linux mark a process before they close its pipes."""
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):
            handle = _winapi.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid)
            return _winapi.GetExitCodeProcess(handle) != _winapi.STILL_ACTIVE
    if sys.platform == "linux" and Path("/proc/self").exists():
        try:
            flags = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[6]
        except OSError:
            return True
        return bool(int(flags) & _PF_EXITING)
    return None


def _remove(folder: Path) -> None:
    import shutil

    # Windows cannot delete a file while a decoder, here or in another of the host's workers, has it open.
    for _ in range(40):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(_POLL_SECONDS)
