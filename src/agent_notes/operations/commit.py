"""Carries out a planned change, under the lock, and says what happened."""

from collections.abc import Callable

from msgspec import Struct, field, structs

from agent_notes.base import paths
from agent_notes.base.errors import Error, Refused
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import encodable, printable
from agent_notes.check.report import Violation, violations
from agent_notes.check.runner import open_project, order
from agent_notes.edits import journal
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot

Plan = Callable[[Snapshot], Change]


class Move(Struct, frozen=True):
    source: str = field(name="from")
    destination: str = field(name="to")


class Outcome(Struct, frozen=True):
    """What a writing operation did or, in a dry run, would do."""

    title: str
    created: list[str]
    changed: list[str]
    """Files edited in place. One that also moved is listed under `moved` alone."""
    moved: list[Move]
    deleted: list[str]
    review: list[Violation]
    """What still needs an author."""
    kept: list[str]
    """Files that were left as they were, though the operation is about them."""
    advice: list[str]
    diff: str | None = None
    """The change as a patch, in a dry run."""
    snippet: str | None = None
    """Text for the user to paste somewhere."""

    @property
    def ok(self) -> bool:
        """Whether `review` is free of errors."""
        return all(it.severity != "error" for it in self.review)


def write(root: StrPath | None, request: object, plan: Plan, *, dry_run: bool) -> Outcome:
    """`request` is any value that is the same when the same command is run again.

    It is None for a command that is safe to repeat, and so needs no way to know a retry.
    """
    root = paths.checked_root(root)
    if dry_run:
        snapshot = open_project(root)
        if snapshot.layout.entry(journal.PATH):
            raise Refused("a change was interrupted; run a writing command without --dry-run to complete it")
        change = _planned(snapshot, plan)
        return structs.replace(outcome(change), diff=change.diff())
    with journal.locked(root):
        recovered = journal.recover(root)
        notice = [f"First completed an interrupted change: {recovered.title}."] if recovered else []
        if recovered and request is not None and recovered.request == ascii(request):
            return outcome(recovered.change(), ["This change had been interrupted, and is now complete."])
        try:
            change = _planned(open_project(root), plan)
            if change.files or change.folders:
                journal.apply(root, change, ascii(request))
        except Error as error:
            error.args = ("\n".join([str(error), *notice]),)
            raise
    return outcome(change, notice)


def _planned(snapshot: Snapshot, plan: Plan) -> Change:
    try:
        return plan(snapshot)
    finally:
        snapshot.disk.cache.save()


def outcome(change: Change, advice: list[str] | None = None) -> Outcome:
    files = [(encodable(it.old_path or ""), encodable(it.new_path or "")) for it in change.files]
    return Outcome(
        title=printable(change.title),
        created=[new for old, new in files if new and not old],
        changed=[new for old, new in files if new and old == new],
        moved=[Move(old, new) for old, new in files if old and new and old != new],
        deleted=[old for old, new in files if old and not new],
        review=violations(sorted(change.review, key=order)),
        kept=list(change.kept),
        advice=[*(advice or ()), *change.advice],
        snippet=change.snippet,
    )
