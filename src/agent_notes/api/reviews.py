"""The public functions that hold the notes against the code. `progress` hears how far long work has come."""

from agent_notes.base.paths import StrPath
from agent_notes.base.steps import Progress
from agent_notes.drift.report import Review
from agent_notes.drift.upkeep import IDLE_DAYS, Staleness
from agent_notes.edits.outcome import Outcome
from agent_notes.operations import commit
from agent_notes.operations.reviews import FixStale, ReviewChange, Stale


def review(
    root: StrPath | None = None,
    *,
    base: str | None = None,
    workers: bool = False,
    progress: Progress | None = None,
) -> Review:
    """What the work tree does to the decisions since its merge base with `base`, or the default branch."""
    return commit.ask(root, ReviewChange(base), workers=workers, progress=progress)


def stale(
    root: StrPath | None = None, *, idle_days: int = IDLE_DAYS, progress: Progress | None = None
) -> Staleness:
    """The paths and names in notes that the code has lost, and the idle proposals."""
    return commit.ask(root, Stale(idle_days), progress=progress)


def fix_stale(
    root: StrPath | None = None, *, dry_run: bool = False, progress: Progress | None = None
) -> Outcome:
    """Rewrite the stale paths whose files were renamed."""
    return commit.perform(root, FixStale(), dry_run=dry_run, progress=progress)
