"""This module completes the code's names and paths as they are typed in a note."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import tails
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide import directory
from agent_notes.ide.subject import Subject
from agent_notes.source import files
from agent_notes.source.vocabulary import Names

_MAX_FILES = 400
"""Only this many of the files with a match are searched, the nearest first, as one letter matches in all."""


class Match(NamedTuple):
    rank: tuple[int, ...]
    text: str
    path: str


def names_for(known: Names, subject: Subject, typed: str, limit: int) -> list[Match]:
    """Return the names that contain `typed`, first those that start with it and are in the note's files."""
    folded = typed.lower()
    holders = [path for path, declared in known.items() if folded in declared.lower()]
    nearness = {path: subject.nearness(path) for path in holders}
    candidates = (path for path in holders if typed or nearness[path])
    ranks = {path: (f" {folded}" not in f" {known[path].lower()}", -nearness[path]) for path in candidates}
    best: dict[str, Match] = {}
    for path in heapq.nsmallest(_MAX_FILES, ranks, key=lambda path: ranks[path]):
        for name in known[path].split():
            if folded in name.lower():
                is_later = not name.lower().startswith(folded)
                match = Match((is_later, -nearness[path], not name.startswith(typed), len(name)), name, path)
                best[name] = min(match, best.get(name, match))
    return heapq.nsmallest(limit, best.values())


def paths_for(snapshot: Snapshot, subject: Subject, typed: str, limit: int) -> list[Match]:
    """Return the files and folders whose name contains the last part of `typed`, in the folder before it."""
    folder, _, last = typed.removeprefix("./").rpartition("/")
    found = []
    candidates = _paths_named_like(snapshot, last) if last or folder else _initial_paths(snapshot, subject)
    for path in candidates:
        if not folder or f"/{paths.parent(path)}".endswith(f"/{folder}"):
            is_later = not paths.name(path).lower().startswith(last.lower())
            rank = (is_later, -subject.nearness(path), paths.parent(path) != folder, len(path))
            found.append((rank, path))
    best = heapq.nsmallest(limit, found)
    return [Match(rank, f"{path}/" if snapshot.is_folder(path) else path, path) for rank, path in best]


def _initial_paths(snapshot: Snapshot, subject: Subject) -> set[str]:
    """Return the paths to offer before anything is typed: those that the note names, and the top level."""
    # An editor closes a menu that starts empty, and does not ask again.
    tops = {path.partition("/")[0] for path in files.code_files(snapshot) if path[0] != "."}
    return tops.union(filter(snapshot.exists, subject.paths))


def _paths_named_like(snapshot: Snapshot, part: str) -> Iterator[str]:
    folded = part.lower()
    for name, namesakes in tails.by_name(snapshot).items():
        if folded in name.lower():
            yield from (path for path in namesakes if path and "`" not in path)


def files_for(snapshot: Snapshot, subject: Subject, typed: str, limit: int) -> list[str]:
    """Return the source files whose paths contain every word of `typed`, a link's destination so far."""
    words = directory.query_words(typed)
    found = files.code_files(snapshot) if words else [path for path in subject.paths if snapshot.exists(path)]
    for word in words:
        found = [path for path in found if word in path.casefold()]
    last = words[-1] if words else ""
    return heapq.nsmallest(
        limit,
        found,
        key=lambda path: (last not in paths.name(path).casefold(), -subject.nearness(path), len(path), path),
    )
