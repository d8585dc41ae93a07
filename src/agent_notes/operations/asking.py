"""Every shell's query takes the path through `ask`. It is apart from `commit.py`, which imports far more."""

from typing import TypeVar

from agent_notes.base import paths
from agent_notes.base.paths import StrPath
from agent_notes.base.steps import Progress
from agent_notes.check.runner import open_project
from agent_notes.files.snapshot import Snapshot
from agent_notes.operations.declaration import Context, Query

R = TypeVar("R")


def ask(
    root: StrPath | None,
    query: Query[R],
    *,
    cache: bool = True,
    workers: bool = False,
    progress: Progress | None = None,
) -> R:
    """Run a query on the project at `root`, and keep what it parsed in the cache for the next."""
    root = paths.checked_root(root)
    snapshot = open_home(root, query.home(root), cache=cache)
    try:
        return query.run(Context(root, snapshot, workers=workers, progress=progress))
    finally:
        snapshot.disk.cache.save()


def open_home(root: str, home: str, *, cache: bool = True) -> Snapshot:
    """Return a snapshot of the folder that an operation works in. Only a project's own root is cached."""
    return open_project(root, cache=cache) if home == root else Snapshot.open(home, cache=False)
