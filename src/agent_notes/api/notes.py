"""The public operations that change notes.

A note is named by the path of any of its files, or by a part of its name that only it has. Paths
are absolute or relative to the root. With `dry_run`, nothing is written and the outcome has a diff.
"""

import datetime
import os
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import structs

from agent_notes.base.paths import StrPath, from_root, listed
from agent_notes.check.report import narrowed, require_use
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import sealing
from agent_notes.operations import display, plans
from agent_notes.operations.commit import Outcome, write


def new(
    root: StrPath | None,
    title: str,
    note_class: str = "",
    *,
    lifecycle: Literal["proposed", "implemented"] = "proposed",
    slug: str | None = None,
    date: datetime.date | None = None,
    dry_run: bool = False,
    workers: bool = False,
) -> Outcome:
    """Start a note from its lifecycle's skeleton, dated today. The advice quotes the nearest rejections."""
    from agent_notes.api import searches

    day = date or datetime.date.today()

    def plan(snapshot: Snapshot) -> Change:
        change = plans.new(snapshot, title, note_class, lifecycle, slug, day)
        nearest = list(map(display.result, searches.rejections(snapshot, title, 3, workers=workers)))
        return structs.replace(
            change, advice=("The nearest earlier rejections:", *nearest) if nearest else ()
        )

    return write(root, ("new", title, note_class, lifecycle, slug), plan, dry_run=dry_run)


def promote(root: StrPath | None, notes: Iterable[StrPath], *, dry_run: bool = False) -> Outcome:
    """Turn proposals into implemented notes: the status, the sections, the folder and every link."""
    names = listed(notes)
    return write(root, ("promote", _names(names)), lambda it: plans.promote(it, names), dry_run=dry_run)


def reject(root: StrPath | None, note: StrPath, reason: str, *, dry_run: bool = False) -> Outcome:
    """Move a proposal to `rejected/`, with the reason on its status line."""
    name = os.fspath(note)
    return write(
        root, ("reject", _names([name]), reason), lambda it: plans.reject(it, name, reason), dry_run=dry_run
    )


def archive(
    root: StrPath | None,
    notes: Iterable[StrPath],
    *,
    date: datetime.date | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Move implemented notes to `archived/` and seal them. They can never be edited again."""
    names, day = listed(notes), date or datetime.date.today()
    return write(root, ("archive", _names(names)), lambda it: plans.archive(it, names, day), dry_run=dry_run)


def move(root: StrPath | None, source: StrPath, destination: StrPath, *, dry_run: bool = False) -> Outcome:
    """Rename or reclassify a note, or move any other file or folder, and repair the links."""
    old, new = os.fspath(source), os.fspath(destination)
    return write(root, ("move", _names([old]), new), lambda it: plans.move(it, old, new), dry_run=dry_run)


def delete(root: StrPath | None, note: StrPath, *, dry_run: bool = False) -> Outcome:
    """Remove a note with its companions. Refused while anything links to it."""
    name = os.fspath(note)
    return write(root, ("delete", _names([name])), lambda it: plans.delete(it, name), dry_run=dry_run)


def fix(
    root: StrPath | None = None,
    paths: Iterable[StrPath] = (),
    *,
    select: Collection[str] = (),
    dry_run: bool = False,
    workers: bool = False,
) -> Outcome:
    """Apply the fixes that change no meaning. The outcome's `review` holds the findings that remain."""

    def plan(snapshot: Snapshot) -> Change:
        require_use(snapshot)
        return plans.fix(snapshot, narrowed(snapshot, paths), select, workers=workers)

    return write(root, None, plan, dry_run=dry_run)


def seal(root: StrPath | None = None, *, dry_run: bool = False) -> Outcome:
    """Seal the files that are already in the archive."""
    return write(root, "seal", sealing.seal, dry_run=dry_run)


def amend_seal(
    root: StrPath | None,
    file: StrPath,
    reason: str,
    *,
    date: datetime.date | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Renew one edited file's seal and record why, so that `verify` accepts it against any base."""

    def plan(snapshot: Snapshot) -> Change:
        return sealing.amend(snapshot, from_root(snapshot.root, file), reason, date or datetime.date.today())

    return write(root, ("amend", os.fspath(file), reason), plan, dry_run=dry_run)


def pair(root: StrPath | None, files: Iterable[StrPath], *, dry_run: bool = False) -> Outcome:
    """Record translation pairs as in sync."""
    names = listed(files)
    return write(root, None, lambda it: plans.pair(it, names), dry_run=dry_run)


def _names(notes: list[str]) -> list[str]:
    """A retry may name a note that has already moved, so only its file name identifies the request."""
    return [os.path.basename(it) for it in notes]
