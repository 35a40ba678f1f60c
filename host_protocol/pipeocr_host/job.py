"""A Windows Job Object that kills its processes when its last handle closes."""

import sys

assert sys.platform == "win32"

import ctypes  # noqa: E402
import time  # noqa: E402
from ctypes import wintypes  # noqa: E402

CREATE_SUSPENDED = 0x4

_PROCESS_ALL_ACCESS = 0x1FFFFF
_DUPLICATE_SAME_ACCESS = 0x2
_KILL_ON_JOB_CLOSE = 0x2000
_BASIC_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_EMPTY_WITHIN_S = 2

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with the fields that stay zero run together."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total", wintypes.DWORD),
        ("active", wintypes.DWORD),
        ("terminated", wintypes.DWORD),
    )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    def __init__(self, suspended_pid: int) -> None:
        """Put a suspended process in a new job, and let it run."""
        self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        self._root = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_ALL_ACCESS, False, suspended_pid))
        self._shared = wintypes.HANDLE()
        limits = _ExtendedLimits(flags=_KILL_ON_JOB_CLOSE)
        try:
            size = ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
            _checked(_kernel.AssignProcessToJobObject(self._job, self._root))
            # Popen has closed the thread's handle, so ResumeThread is out of reach.
            _checked(ctypes.WinDLL("ntdll").NtResumeProcess(self._root) == 0)
        except OSError:
            self.close()
            raise

    def share(self) -> None:
        """Give the root process a handle too. If the host dies, the job then lasts until the root exits."""
        if not self._shared:
            this_process, shared = wintypes.HANDLE(-1), ctypes.byref(self._shared)
            _kernel.DuplicateHandle(
                this_process, self._job, self._root, shared, 0, False, _DUPLICATE_SAME_ACCESS
            )

    def terminate(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)

    def wait_until_empty(self) -> None:
        """Termination is asynchronous, and a file cannot be deleted while a dying process holds it."""
        counts = _Accounting()
        give_up = time.monotonic() + _EMPTY_WITHIN_S
        arguments = (self._job, _BASIC_ACCOUNTING, ctypes.byref(counts), ctypes.sizeof(counts), None)
        while _kernel.QueryInformationJobObject(*arguments) and counts.active and time.monotonic() < give_up:
            time.sleep(0.005)

    def close(self) -> None:
        _kernel.CloseHandle(self._root)
        _kernel.CloseHandle(self._job)
