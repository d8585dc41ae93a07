"""Cases whose answers come from a repository's own history, so that nobody has to label them."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.files import git_changes
from agent_notes.files.git_changes import Commit, DiffEntry
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.source import files

_MOST_NOTES = 2
_MOST_NEW_FILES = 8
_MOST_CHANGED_FILES = 40


class FileCase(NamedTuple):
    """A file, and the notes that were added in the same commit."""

    commit: str
    path: str
    expected: frozenset[str]


class ChangeCase(NamedTuple):
    """A commit's changes to the code, and the earlier notes that it went on to edit."""

    commit: str
    parent: str
    changed: list[str]
    expected: frozenset[str]


Case = TypeVar("Case", FileCase, ChangeCase)


def commits(snapshot: Snapshot) -> Iterator[tuple[Commit, list[DiffEntry]]]:
    found = git_changes.first_parents(snapshot.root)
    entries = git_changes.in_commits(snapshot.root, found, lambda _: False)
    return ((commit, entries[commit.id]) for commit in found)


def of_files(snapshot: Snapshot, commit: Commit, entries: list[DiffEntry]) -> Iterator[FileCase]:
    """Notes are known by their file names, which a move keeps."""
    active = {
        paths.name(path)
        for path, place in places.notes(snapshot).items()
        if place.lifecycle is not Lifecycle.ARCHIVED
    }
    added = [entry.new_path or "" for entry in entries if not entry.old_path]
    notes = frozenset(paths.name(path) for path in added if places.would_be_note(snapshot, path))
    code = [path for path in added if _is_code(snapshot, path)]
    if notes & active and len(notes) <= _MOST_NOTES and len(code) <= _MOST_NEW_FILES:
        yield from (FileCase(commit.id, path, notes) for path in code if snapshot.exists(path))


def of_change(snapshot: Snapshot, commit: Commit, entries: list[DiffEntry]) -> Iterator[ChangeCase]:
    edited = (entry.new_path or "" for entry in entries if entry.old_path == entry.new_path)
    notes = frozenset(paths.name(path) for path in edited if places.would_be_note(snapshot, path))
    code = sorted({path for entry in entries for path in entry[:2] if path and _is_code(snapshot, path)})
    if 0 < len(notes) <= _MOST_NOTES and 0 < len(code) <= _MOST_CHANGED_FILES:
        yield ChangeCase(commit.id, commit.parent, code, notes)


def _is_code(snapshot: Snapshot, path: str) -> bool:
    return files.is_code(snapshot, path) and not files.is_generated(path)


def half(cases: list[Case], *, for_tuning: bool) -> list[Case]:
    """The cases are parted by commit. Tune on one half, and publish only the figures of the other."""
    return [case for case in cases if bool(zlib.crc32(case.commit.encode()) % 2) is for_tuning]
