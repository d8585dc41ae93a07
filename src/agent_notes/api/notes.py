"""The public operations that change notes.

A note is named by the path of any of its files, or by a part of its name that only it has. Paths
are absolute or relative to the root. With `dry_run`, nothing is written and the outcome has a diff.
"""

import datetime
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath, as_list
from agent_notes.edits.outcome import Outcome
from agent_notes.operations import notes as operations
from agent_notes.operations.commit import perform
from agent_notes.operations.fix import Fix
from agent_notes.operations.new_note import New


def new(
    root: StrPath | None,
    title: str,
    note_class: str = "",
    *,
    lifecycle: Literal["proposed", "implemented"] = "proposed",
    slug: str | None = None,
    sections: Mapping[str, str] | None = None,
    supersedes: StrPath | None = None,
    date: datetime.date | None = None,
    dry_run: bool = False,
    workers: bool = False,
) -> Outcome:
    """Start a note, dated today, with the text of any `sections`. The advice quotes earlier rejections."""
    superseded = os.fspath(supersedes) if supersedes else None
    operation = New(title, note_class, lifecycle, slug, dict(sections or {}), superseded)
    return perform(root, operation, dry_run=dry_run, now=date, workers=workers)


def promote(root: StrPath | None, notes: Iterable[StrPath], *, dry_run: bool = False) -> Outcome:
    """Turn proposals into implemented notes: the status, the sections, the folder and every link."""
    return perform(root, operations.Promote(*_first_and_rest(notes)), dry_run=dry_run)


def reject(
    root: StrPath | None, note: StrPath | Iterable[StrPath], reason: str, *, dry_run: bool = False
) -> Outcome:
    """Move one proposal or several to `rejected/`, with the reason on the status line."""
    first, rest = _first_and_rest(note)
    return perform(root, operations.Reject(first, reason, rest), dry_run=dry_run)


def reopen(root: StrPath | None, note: StrPath, *, dry_run: bool = False) -> Outcome:
    """Make a rejection a proposal again. It keeps the reason why it was rejected."""
    return perform(root, operations.Reopen(os.fspath(note)), dry_run=dry_run)


def supersede(
    root: StrPath | None, note: StrPath, by: StrPath, *, partial: bool = False, dry_run: bool = False
) -> Outcome:
    """Record that the decision `by` replaces that of `note`, or a part of it."""
    return perform(root, operations.Supersede(os.fspath(note), os.fspath(by), partial), dry_run=dry_run)


def withdraw(
    root: StrPath | None, note: StrPath, *, by: StrPath | None = None, dry_run: bool = False
) -> Outcome:
    """Take back the supersessions of `note`, or only that `by` one note."""
    return perform(root, operations.Withdraw(os.fspath(note), os.fspath(by) if by else None), dry_run=dry_run)


def archive(
    root: StrPath | None,
    notes: Iterable[StrPath],
    *,
    date: datetime.date | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Move implemented notes to `archived/` and seal them. They can never be edited again."""
    return perform(root, operations.Archive(*_first_and_rest(notes)), dry_run=dry_run, now=date)


def move(
    root: StrPath | None, source: StrPath, destination: StrPath, *, start: StrPath = "", dry_run: bool = False
) -> Outcome:
    """Move a note, file or folder, and repair the links. Relative paths start from the folder `start`."""
    operation = operations.MoveFromFolder(os.fspath(source), os.fspath(destination), os.fspath(start))
    return perform(root, operation, dry_run=dry_run)


def reclassify(root: StrPath | None, note: StrPath, note_class: str, *, dry_run: bool = False) -> Outcome:
    """Move a note to another class, and repair the links."""
    return perform(root, operations.Reclassify(os.fspath(note), note_class), dry_run=dry_run)


def delete(
    root: StrPath | None,
    note: StrPath,
    *,
    into: StrPath | None = None,
    yes: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Remove a note with its companions. Refused while anything links to it, unless merged `into` one.

    Text that git has never seen is deleted only with `yes`.
    """
    operation = operations.Delete(os.fspath(note), None if into is None else os.fspath(into))
    return perform(root, operation, yes=yes, dry_run=dry_run)


def fix(
    root: StrPath | None = None,
    paths: Iterable[StrPath] = (),
    *,
    select: Collection[str] = (),
    tracked: bool = False,
    dry_run: bool = False,
    workers: bool = False,
) -> Outcome:
    """Apply the fixes that change no meaning. The outcome's `review` holds the findings that remain."""
    return perform(root, Fix(tuple(as_list(paths)), tuple(select), tracked), dry_run=dry_run, workers=workers)


def seal(root: StrPath | None = None, *, dry_run: bool = False) -> Outcome:
    """Seal the files that are already in the archive, and resolve a merge conflict in its manifest."""
    return perform(root, operations.Seal(), dry_run=dry_run)


def amend_seal(
    root: StrPath | None,
    file: StrPath,
    reason: str,
    *,
    date: datetime.date | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Renew one edited file's seal and record why, so that `verify` accepts it against any base."""
    return perform(root, operations.AmendSeal(os.fspath(file), reason), dry_run=dry_run, now=date)


def pair(root: StrPath | None, files: Iterable[StrPath], *, dry_run: bool = False) -> Outcome:
    """Record translation pairs as in sync."""
    return perform(root, operations.Pair(*_first_and_rest(files)), dry_run=dry_run)


def _first_and_rest(notes: StrPath | Iterable[StrPath]) -> tuple[str, tuple[str, ...]]:
    """Return the first of one or more names and the others, as a declaration's `note` and `also`."""
    if not (names := as_list(notes)):
        raise CannotRun("name at least one note")
    return names[0], tuple(names[1:])
