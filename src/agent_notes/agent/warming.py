"""Keeps the first reading of a large project off a hook's path, by leaving it to a process of its own."""

import contextlib
import subprocess
import sys
import time
from typing import TypeVar

from agent_notes.base.steps import Steps, finish, unless_long
from agent_notes.check.runner import Checker, reading
from agent_notes.files.cache import CacheFile
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.objections import ideas, statements
from agent_notes.retrieval import census, profiles, ranking

T = TypeVar("T")

_MOST_UNREAD = 60
"""A hook reads this many new files itself, in about the time that it takes to start."""
_BUSY_SECONDS = 120


def if_quick(root: str, steps: Steps[T]) -> T | None:
    """None where much is still unread. That is then read in the background, for the next time."""
    if (result := unless_long(steps, _MOST_UNREAD)) is None:
        _start(root)
    return result


def _start(root: str) -> None:
    started = CacheFile(root, "warming", "1")
    if time.time() - float(started.read() or 0) < _BUSY_SECONDS:
        return
    started.write(str(time.time()).encode())
    if started.read():  # With no cache to fill, the work would be lost.
        # -P keeps the project's own files from being imported.
        command, nothing = [sys.executable, "-P", "-m", __name__, root], subprocess.DEVNULL
        with contextlib.suppress(OSError):
            subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def reading_all(snapshot: Snapshot) -> Steps[object]:
    yield from profiles.of(snapshot, ranking.ACTIVE, fork=False)
    return (yield from census.of(snapshot, fork=False))


def warm(root: str) -> None:
    with reading(root) as snapshot:
        finish(reading_all(snapshot))
        in_force = guard.notes_in_force(snapshot)
        finish(
            ideas.STORE.entries(snapshot, [profiles.edition(snapshot, path) for path in in_force], fork=False)
        )
        finish(statements.STORE.entries(snapshot, in_force, fork=False))
        Checker(snapshot).everything()
    CacheFile(root, "warming", "1").write(b"0")


if __name__ == "__main__":
    warm(sys.argv[1])
