"""Finds that a change undoes the commit with which a note came, whatever words the two use."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from agent_notes.base import paths
from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.git_changes import Commit, Entry
from agent_notes.markdown.text import searchable
from agent_notes.objections import code, phrases
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta

_MOST_NOTES = 3
"""A commit that brings more notes than this files old decisions, and carries none out."""
_FEWEST_LINES = 3
_SHORTEST_LINE = 10
_LONGEST_TELLING = 60
_REMOVED_SHARE, _RESTORED_SHARE = 0.3, 0.2
_LEAST_OF_ALL = 0.1
"""Of all the lines that it brought, since those in files that have moved are not seen to stand."""
_REWORDED_SHARE = 0.8
_REMEMBERED_TIPS = 5

Places = dict[str, tuple[Delta, Line]]
"""Changed lines by their text."""


class Undoing(NamedTuple):
    note: str
    delta: Delta
    line: int
    reason: str
    text: str
    """The most telling of those lines in that file."""
    restores: bool


class _Births(Struct):
    tips: list[str] = []
    """The commits whose whole history has been read."""
    notes: dict[bytes, tuple[int, str, str]] = {}
    """By a note's file name: the time, id and parent of the first commit that has it as implemented."""


def undone(root: str, base: str, folder: str, notes: Collection[str], changes: Changes) -> Iterator[Undoing]:
    """Yield those of `notes` whose commit is undone. `folder` holds the implemented notes."""
    removed, added = _removed(changes), _added(changes)
    # A partial clone would have to fetch what each of those commits touched.
    if not notes or max(len(removed), len(added)) < _FEWEST_LINES or git_objects.promisor(root):
        return
    born = _births(root, base, folder)
    births = {note: born.get(os.fsencode(paths.name(note))) for note in notes}
    commits = {note: Commit(*birth[1:]) for note, birth in births.items() if birth and birth[1]}
    if not commits:
        return
    entries = git_changes.in_commits(root, list(dict.fromkeys(commits.values())), lambda _: False)
    # A file may have moved since, so it is known by its name. Those files alone rule most commits out.
    names = {paths.name(delta.edit.old_path or delta.path) for delta in changes.deltas}
    in_code = {
        commit: [one for one in own if code.is_code_path(_path(one))] for commit, own in entries.items()
    }
    shared = {
        commit: [one for one in own if paths.name(_path(one)) in names] for commit, own in in_code.items()
    }
    lines = _lines(root, [blob for own in shared.values() for entry in own for blob in entry[2:] if blob])
    for note, commit in commits.items():
        taken, restored = set[str](), set[str]()
        for entry in shared[commit.id]:
            before, after = (lines.get(blob or "", frozenset()) for blob in entry[2:])
            taken |= (after - before) & removed.keys()
            restored |= (before - after) & added.keys()
        if max(len(taken), len(restored)) < _FEWEST_LINES:
            continue
        came, surviving, went = _extent(root, base, in_code[commit.id])
        standing = len(taken | surviving)
        then = f"that came with the note, in commit {commit.id[:10]}"
        if len(taken) >= max(_FEWEST_LINES, _REMOVED_SHARE * standing, _LEAST_OF_ALL * came):
            yield _undoing(
                note,
                f"removes {len(taken):,} of the {standing:,} lines {then}",
                taken,
                removed,
                restores=False,
            )
        elif len(restored) >= max(_FEWEST_LINES, _RESTORED_SHARE * went):
            reason = (
                f"restores {len(restored):,} lines that went when the note came, in commit {commit.id[:10]}"
            )
            yield _undoing(note, reason, restored, added, restores=True)


def _removed(changes: Changes) -> Places:
    """Return the lines that go. One that moves, or whose words mostly stay where it stood, does not."""
    found: Places = {}
    for delta in changes.deltas:
        for hunk in delta.hunks:
            staying = set(phrases.phrase("\n".join(line.text for line in hunk.added)).split())
            for line in hunk.removed:
                if len(line.text) >= _SHORTEST_LINE and line.text not in changes.added_lines:
                    tokens = phrases.phrase(line.text).split()
                    if sum(token in staying for token in tokens) < _REWORDED_SHARE * len(tokens):
                        found.setdefault(line.text, (delta, line))
    return found


def _added(changes: Changes) -> Places:
    return {
        line.text: (delta, line)
        for delta in changes.deltas
        for line in delta.added
        if len(line.text) >= _SHORTEST_LINE and line.text not in changes.removed_lines
    }


def _extent(root: str, base: str, entries: list[Entry]) -> tuple[int, set[str], int]:
    """Return how many lines a commit brought, those of them that `base` still has, and how many it took."""
    brought: dict[str, set[str]] = {}
    went = set[str]()
    texts = git_objects.texts(root, [blob for entry in entries for blob in entry[2:] if blob])
    for entry in entries:
        before, after = (_code(_path(entry), next(texts) if blob else b"") for blob in entry[2:])
        went |= before - after
        if after - before:
            brought[_path(entry)] = after - before
    now = git_objects.files_at(root, base, list(brought))
    standing = {line for path, data in now.items() for line in brought[path] & _code(path, data)}
    came = set[str]().union(*brought.values())
    return len(came - went), standing, len(went - came)


def _undoing(note: str, reason: str, lines: set[str], places: Places, *, restores: bool) -> Undoing:
    """It stands at the first of the lines, in the file that has most of them."""
    found = [place for text, place in places.items() if text in lines]
    [(most, _)] = Counter(delta for delta, _ in found).most_common(1)
    own = [line for delta, line in found if delta is most]
    telling = max(own, key=lambda line: len(line.text) if len(line.text) <= _LONGEST_TELLING else 0)
    return Undoing(note, most, min(line.number for line in own), reason, telling.text, restores)


def _code(path: str, data: bytes) -> set[str]:
    return {line.text for line in code.code_lines(path, data) if len(line.text) >= _SHORTEST_LINE}


def _path(entry: Entry) -> str:
    return entry.new_path or entry.old_path or ""


def _lines(root: str, blobs: Sequence[str]) -> dict[str, frozenset[str]]:
    distinct = list(dict.fromkeys(blobs))
    texts = (searchable(data) for data in git_objects.texts(root, distinct))
    return {
        blob: frozenset(map(str.strip, text.split("\n"))) for blob, text in zip(distinct, texts, strict=True)
    }


def _births(root: str, base: str, folder: str) -> dict[bytes, tuple[int, str, str]]:
    """A commit never changes, so only those that are new since the last run are read."""
    file = CacheFile(root, "births", source_digest(os.path.dirname(__file__)))
    stored = file.read()
    known = msgspec.msgpack.decode(stored, type=dict[str, _Births]) if stored else {}
    births = known.setdefault(folder, _Births())
    if base in births.tips:
        return births.notes
    for seconds, commit, files in git_changes.arrivals(root, base, births.tips, folder):
        names = {paths.name(path) for path in files if paths.is_markdown(path)}
        is_bulk = len({name.partition(".")[0] for name in names}) > _MOST_NOTES
        birth = (seconds, "", "") if is_bulk or not commit.parent else (seconds, *commit)
        for name in map(os.fsencode, names):
            if name not in births.notes or seconds < births.notes[name][0]:
                births.notes[name] = birth
    # A shallow clone's history may yet grow at its far end.
    if not git.is_shallow(root):
        births.tips = [base, *births.tips][:_REMEMBERED_TIPS]
        file.write(msgspec.msgpack.encode(known))
    return births.notes
