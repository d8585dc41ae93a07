"""The public functions that show the project as a whole."""

import datetime

from agent_notes.base.paths import StrPath
from agent_notes.base.steps import Progress, finish
from agent_notes.check.runner import reading
from agent_notes.edits.outcome import Outcome
from agent_notes.operations.asking import ask
from agent_notes.operations.status import ShowStatus, Status


def status(root: StrPath | None = None, *, workers: bool = False, progress: Progress | None = None) -> Status:
    """Return the counts, the open proposals, the recent and the most cited decisions, and what needs care."""
    return ask(root, ShowStatus(), workers=workers, progress=progress)


def build_site(
    root: StrPath | None = None,
    out: StrPath | None = None,
    *,
    dry_run: bool = False,
    workers: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Write the notes as static pages, by default in `notes-site`. The outcome's paths start there."""
    from agent_notes.site import building  # It takes 50 ms to import, which `status` saves.

    with reading(root) as snapshot:
        steps = building.build(snapshot, out, datetime.date.today(), dry_run=dry_run, fork=workers)
        return finish(steps, progress)
