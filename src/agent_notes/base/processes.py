"""Asks about other processes."""

import os
import sys

_SYNCHRONIZE, _STILL_WAITING = 0x100000, 0x102


def is_running(pid: int) -> bool:
    if sys.platform == "win32":  # There, `os.kill` ends the process whatever the signal.
        import ctypes

        kernel = ctypes.windll.kernel32
        handle = kernel.OpenProcess(_SYNCHRONIZE, False, pid)
        try:
            return bool(handle) and kernel.WaitForSingleObject(handle, 0) == _STILL_WAITING
        finally:
            kernel.CloseHandle(handle)
    try:
        os.kill(pid, 0)  # Sends nothing, and only asks whether the process exists.
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        return True
    return True
