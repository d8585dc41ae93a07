"""The public functions on guards."""

import os
from collections.abc import Iterable

from agent_notes.base.paths import StrPath, as_list
from agent_notes.edits.outcome import Outcome
from agent_notes.guards.listing import Guard
from agent_notes.operations import commit
from agent_notes.operations.asking import ask
from agent_notes.operations.guards import AddGuard, ListGuards


def add_guard(
    root: StrPath | None,
    note: StrPath,
    *,
    forbid: str | None = None,
    require: str | None = None,
    forbid_path: Iterable[str] = (),
    scope: Iterable[str] = (),
    exceptions: Iterable[str] = (),
    freeze: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Write a guard into a note. `scope` and `exceptions` are its `in` and `except`."""
    forbid_path, scope, exceptions = (tuple(as_list(globs)) for globs in (forbid_path, scope, exceptions))
    operation = AddGuard(os.fspath(note), forbid, require, forbid_path, scope, exceptions, freeze)
    return commit.perform(root, operation, dry_run=dry_run)


def list_guards(root: StrPath | None = None) -> list[Guard]:
    """Return the guards in force, each with its numbers of files, breaches, frozen breaches and allows."""
    return ask(root, ListGuards())
