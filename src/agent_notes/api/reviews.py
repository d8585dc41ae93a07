"""The public functions that hold the notes against the code. `progress` hears how far long work has come."""

from agent_notes.base.paths import StrPath
from agent_notes.base.steps import Progress
from agent_notes.drift.report import Review
from agent_notes.drift.upkeep import IDLE_DAYS, Staleness
from agent_notes.edits.outcome import Outcome
from agent_notes.objections import judge as judges
from agent_notes.operations import commit
from agent_notes.operations.asking import ask
from agent_notes.operations.reviews import FixStale, JudgeChange, Stale


def review(
    root: StrPath | None = None,
    *,
    base: str | None = None,
    nearby: bool = True,
    candidates: bool = False,
    judge: str | None = None,
    judge_calls: int = judges.MAX_CALLS,
    judge_timeout: float = judges.TIMEOUT_SECONDS,
    workers: bool = False,
    progress: Progress | None = None,
) -> Review:
    """Review what the work tree does to the decisions since it left `base`, or the default branch.

    Without `nearby`, `related` is left empty, which is faster. `judge` is a command that is sent the change.
    """
    named = judges.parse_command(judge, judge_calls, judge_timeout) if judge else None
    return ask(root, JudgeChange(base, nearby, candidates, named), workers=workers, progress=progress)


def stale(
    root: StrPath | None = None,
    *,
    idle_days: int = IDLE_DAYS,
    workers: bool = False,
    progress: Progress | None = None,
) -> Staleness:
    """Return the paths and names in notes that the code has lost, and the idle proposals."""
    return ask(root, Stale(idle_days), workers=workers, progress=progress)


def fix_stale(
    root: StrPath | None = None, *, dry_run: bool = False, progress: Progress | None = None
) -> Outcome:
    """Rewrite the stale paths whose files were renamed."""
    return commit.perform(root, FixStale(), dry_run=dry_run, progress=progress)
