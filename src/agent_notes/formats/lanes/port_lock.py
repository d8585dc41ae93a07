"""This module takes the Codex port's lock on a lane: an exclusive `<file>.lock` with a pid and a time."""

import contextlib
import os
import time
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.edits.change import Change
from agent_notes.files import confinement
from agent_notes.files.disk import read_file

_WAIT_SECONDS = 5
_STALE_SECONDS = 30


@contextlib.contextmanager
def lock_lanes(change: Change) -> Iterator[None]:
    """Hold the lock on each lane that `change` writes."""
    with contextlib.ExitStack() as locks:
        for file in change.files:
            if change.result and file.new_path and paths.name(paths.parent(file.new_path)) in paths.LANES:
                lane = confinement.checked_write_path(change.result.root, file.new_path)
                locks.enter_context(_hold_lock(lane))
        yield


@contextlib.contextmanager
def _hold_lock(file: str) -> Iterator[None]:
    """Hold `<file>.lock`. Take over an abandoned lock, and refuse if a held one is not freed in time."""
    lock, deadline = f"{file}.lock", time.monotonic() + _WAIT_SECONDS
    os.makedirs(os.path.dirname(file), exist_ok=True)
    while True:
        try:
            with open(lock, "x", encoding="ascii") as handle:
                handle.write(f"{os.getpid()}\n{time.time_ns() // 1_000_000}\n")
            break
        except FileExistsError:
            if _is_abandoned(lock):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(lock)
            elif time.monotonic() > deadline:
                raise Refused(f"another program holds {lock}; try again") from None
            else:
                time.sleep(0.02)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(lock)


def _is_abandoned(lock: str) -> bool:
    """Return whether the process that made a lock has ended, or the lock is too old."""
    import psutil  # It takes 10 ms to import, and a lock is seldom found held.

    data, status = read_file(lock)
    pid = data.partition(b"\n")[0] if isinstance(data, bytes) else b""
    if pid.isdigit() and len(pid) < 10 and not psutil.pid_exists(int(pid)):
        return True
    return bool(status and time.time() - status.st_mtime > _STALE_SECONDS)
