"""This module fills a large project's caches in a background process, so that no hook waits for that."""

import contextlib
import subprocess
import sys
import time
from typing import TypeVar

from agent_notes.base.steps import Steps, finish, unless_long
from agent_notes.files.cache import CacheFile
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.objections import ideas, statements
from agent_notes.retrieval import census, profiles, ranking

T = TypeVar("T")

_MAX_UNREAD = 60
"""A hook reads this many new files itself, in about the time that it takes to start."""
_BUSY_SECONDS = 120


def run_if_quick(root: str, steps: Steps[T]) -> T | None:
    """Return the result of `steps`. If much is unread, return None and fill the caches in the background."""
    if (result := unless_long(steps, _MAX_UNREAD)) is None:
        _start_background_warming(root)
    return result


def _start_background_warming(root: str) -> None:
    """Start a process that runs `warm`, unless one has started lately and has not finished."""
    started = CacheFile(root, "warming", "2", float)
    if time.time() - (started.read() or 0) < _BUSY_SECONDS:
        return
    started.write(time.time())
    if started.read():  # With no cache to fill, the work would be lost.
        # -P keeps the project's own files from being imported.
        command, nothing = [sys.executable, "-P", "-m", __name__, root], subprocess.DEVNULL
        with contextlib.suppress(OSError):
            subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def read_indexes(snapshot: Snapshot) -> Steps[object]:
    """Read the active notes' profiles and the code's word counts, which fills their caches."""
    yield from profiles.load_profiles(snapshot, ranking.ACTIVE, fork=False)
    yield from census.load_declarers(snapshot, fork=False)
    return (yield from census.load_census(snapshot, fork=False))


def warm(root: str) -> None:
    """Fill every cache that the hooks use for the project at `root`."""
    from agent_notes.check.runner import Checker, reading  # It takes 20 ms to import, which a read saves.

    with reading(root) as snapshot:
        finish(read_indexes(snapshot))
        in_force = guard.notes_in_force(snapshot)
        in_english = [profiles.english_edition(snapshot, path) for path in in_force]
        finish(ideas.STORE.entries(snapshot, in_english, fork=False))
        finish(statements.STORE.entries(snapshot, in_force, fork=False))
        Checker(snapshot).check_all()
    CacheFile(root, "warming", "2", float).write(0)


if __name__ == "__main__":
    warm(sys.argv[1])
