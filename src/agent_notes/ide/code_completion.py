"""The names and the paths of the code, as they are typed in a note."""

import heapq
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import tails
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide.subject import Subject
from agent_notes.source import files
from agent_notes.source.vocabulary import Names

_MOST_FILES = 400
"""Of those that hold a match, only the nearest are looked into, since one letter matches in all."""


class Match(NamedTuple):
    rank: tuple[int, ...]
    text: str
    path: str


def names_for(known: Names, subject: Subject, typed: str, most: int) -> list[Match]:
    """Return the names that hold `typed`. First come those that start so, in the note's own files."""
    folded = typed.lower()
    holders = [path for path, own in known.items() if folded in own.lower()]
    nearness = {path: subject.nearness(path) for path in holders}
    starting = (path for path in holders if typed or nearness[path])
    best: dict[str, Match] = {}
    for path in heapq.nsmallest(
        _MOST_FILES,
        starting,
        key=lambda path: (f" {folded}" not in f" {known[path].lower()}", -nearness[path]),
    ):
        for name in known[path].split():
            if folded in name.lower():
                rank = (
                    not name.lower().startswith(folded),
                    -nearness[path],
                    not name.startswith(typed),
                    len(name),
                )
                best[name] = min(Match(rank, name, path), best.get(name, Match(rank, name, path)))
    return heapq.nsmallest(most, best.values())


def paths_for(snapshot: Snapshot, subject: Subject, typed: str, most: int) -> list[Match]:
    """Return the files and folders whose name holds the last part of `typed`, below what stands before it."""
    folder, _, last = typed.removeprefix("./").rpartition("/")
    found = []
    for path in _named(snapshot, last) if last or folder else _at_first(snapshot, subject):
        if not folder or f"/{paths.parent(path)}".endswith(f"/{folder}"):
            is_later = not paths.name(path).lower().startswith(last.lower())
            rank = (is_later, -subject.nearness(path), paths.parent(path) != folder, len(path))
            found.append(Match(rank, path, path))
    best = heapq.nsmallest(most, found)
    return [one._replace(text=f"{one.path}/") if snapshot.is_folder(one.path) else one for one in best]


def _at_first(snapshot: Snapshot, subject: Subject) -> set[str]:
    """An editor closes a menu that starts empty and does not ask again, so the top folders are in it too."""
    tops = {path.partition("/")[0] for path in files.code_files(snapshot) if path[0] != "."}
    return tops.union(filter(snapshot.exists, subject.paths))


def _named(snapshot: Snapshot, part: str) -> Iterator[str]:
    folded = part.lower()
    for name, namesakes in tails.by_name(snapshot).items():
        if folded in name.lower():
            yield from (path for path in namesakes if path and "`" not in path)


def files_for(snapshot: Snapshot, subject: Subject, typed: str, most: int) -> list[str]:
    """Return the source files whose paths hold every word of a link's destination."""
    words = [word for word in re.split(r"[\s/]+", typed.casefold()) if word.strip(".")]
    found = files.code_files(snapshot) if words else [path for path in subject.paths if snapshot.exists(path)]
    for word in words:
        found = [path for path in found if word in path.casefold()]
    last = words[-1] if words else ""
    return heapq.nsmallest(
        most,
        found,
        key=lambda path: (last not in paths.name(path).casefold(), -subject.nearness(path), len(path), path),
    )
