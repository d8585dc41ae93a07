"""Every shell's request to write takes the path through `perform`."""

import contextlib
import datetime
import os
from typing import Any, TypeVar

from agent_notes.base import paths
from agent_notes.base.errors import Error, Refused, Unconfirmed
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import option
from agent_notes.base.steps import Progress
from agent_notes.base.wording import printable
from agent_notes.check import consequences
from agent_notes.edits import journal
from agent_notes.edits.change import Change
from agent_notes.edits.outcome import build_outcome
from agent_notes.operations.asking import open_home
from agent_notes.operations.declaration import Context
from agent_notes.operations.writing import Writing

R = TypeVar("R")


def plan_and_check(operation: Writing[Any], context: Context) -> Change:
    """Return an operation's change with all that follows from it, or refuse it if it would add errors."""
    change = operation.plan(context)
    return consequences.check_change(context.snapshot, change, may_add_errors=operation.may_add_errors)


def perform(
    root: StrPath | None,
    operation: Writing[R],
    *,
    dry_run: bool = False,
    yes: bool = False,
    now: datetime.date | None = None,
    workers: bool = False,
    progress: Progress | None = None,
) -> R:
    """Plan an operation and apply it, under the lock and once any interrupted change is complete.

    `yes` agrees to deleting text that git has never seen, and `now` stands in for the clock.
    """
    root = paths.checked_root(root)
    home, identity = operation.home(root), operation.identity()

    def plan() -> Change:
        context = Context(root, open_home(root, home), _as_time(now), workers, progress)
        try:
            return plan_and_check(operation, context)
        finally:
            context.snapshot.disk.cache.save()

    if dry_run or operation.only_previews:
        if journal.is_unfinished(home):
            remedy = f"run a writing command without {option('--dry-run')} to complete it"
            raise Refused(f"a change was interrupted; {remedy}")
        change = plan()
        return operation.result(build_outcome(change, with_diff=True), change)
    if not os.path.isdir(home):
        plan()  # What is refused is refused before a folder is made.
        os.makedirs(home, exist_ok=True)
    with contextlib.ExitStack() as locks:
        locks.enter_context(journal.locked(home))
        recovered = journal.recover(home)
        if recovered and recovered.request == identity:
            change = recovered.as_change()
            notice = ["This change had been interrupted, and is now complete."]
            return operation.result(build_outcome(change, notice), change)
        notice = [f"First completed an interrupted change: {recovered.title}."] if recovered else []
        try:
            if (second := operation.second_home(root)) and second != home and os.path.isdir(second):
                locks.enter_context(journal.locked(second))
                journal.recover(second)
            change = plan()
            if change.remarks.losses and not yes:
                raise Unconfirmed(" ".join(change.remarks.losses))
            if change.files or change.folders:
                with operation.foreign_lock(change):
                    journal.apply(home, change, identity or "")
            elif change.elsewhere and second:
                # The other folder's journal follows the steps taken here, so with none it must stand alone.
                with operation.foreign_lock(change):
                    journal.apply(second, change.elsewhere, "")
        except Error as error:
            error.args = ("\n".join([str(error), *map(printable, notice)]),)
            raise
    return operation.result(build_outcome(change, notice), change)


def _as_time(now: datetime.date | None) -> datetime.datetime:
    """Return a time as it is, a day as its midnight, and None as the present."""
    now = now or datetime.datetime.now().astimezone()
    return now if isinstance(now, datetime.datetime) else datetime.datetime.combine(now, datetime.time())
